"""Kernels for a Gamma-GWR's edges: a short list for each neuron, with each edge in the lists of both its ends."""

from gwr_ros.kernel import inlined
from gwr_ros.networks.gwr_neurons import Neurons


@inlined
def age(neurons: Neurons, neuron: int, slot: int) -> int:
    other = neurons.neighbours[neuron, slot]
    return int(neurons.wins[neuron] + neurons.wins[other] - neurons.stamps[neuron, slot])


@inlined
def _slot_of(neurons: Neurons, neuron: int, other: int) -> int:
    """Where `other` stands in the list, or the list's length."""
    found = int(neurons.degrees[neuron])
    for slot in range(neurons.degrees[neuron]):
        found = slot if neurons.neighbours[neuron, slot] == other else found
    return found


@inlined
def disconnect(neurons: Neurons, one: int, other: int) -> None:
    for _ in range(2):
        slot, last = _slot_of(neurons, one, other), neurons.degrees[one] - 1
        if slot <= last:
            neurons.neighbours[one, slot] = neurons.neighbours[one, last]
            neurons.stamps[one, slot] = neurons.stamps[one, last]
            neurons.degrees[one] = last
        one, other = other, one


@inlined
def connect(neurons: Neurons, one: int, other: int) -> None:
    """Create the edge, in place of the oldest one where a list is full, and set its age to 0."""
    for _ in range(2):
        slot = _slot_of(neurons, one, other)
        if slot == neurons.neighbours.shape[1]:
            oldest, greatest = 0, -1
            for candidate in range(slot):
                candidate_age = age(neurons, one, candidate)
                oldest = candidate if candidate_age > greatest else oldest
                greatest = max(greatest, candidate_age)
            disconnect(neurons, one, neurons.neighbours[one, oldest])
            slot -= 1
        neurons.neighbours[one, slot] = other
        neurons.stamps[one, slot] = neurons.wins[one] + neurons.wins[other]
        neurons.degrees[one] = max(neurons.degrees[one], slot + 1)
        one, other = other, one
