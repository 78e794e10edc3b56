"""The preallocated arrays of a Gamma-GWR, in the form that its kernels take."""

from typing import NamedTuple

import numpy as np

from gwr_ros.arrays import Array, Floats, State
from gwr_ros.errors import InputError, ModelError
from gwr_ros.labels import MAX_LABELS
from gwr_ros.networks.vocabulary import UNLABELLED

MAX_WEIGHTS = 200_000_000
"""A full network of this many can still be saved."""
LANES = 16
"""The narrow scan runs over whole groups of this many neurons."""
NARROW = 128
"""Neurons of up to this many weights are scanned side by side, wider ones one after another."""
SIZE, ALIVE, CLOCK = range(3)
"""Places in `Neurons.counters`: rows in use (holes included), neurons, and learning steps."""
_ROWS = ("weights", "vacancy", "firing", "wins", "born", "owners", "votes", "degrees", "neighbours", "stamps")


class Neurons(NamedTuple):
    """One row a neuron. A removed neuron leaves a hole, so the others keep their rows."""

    weights: Floats
    """The weight vector followed by the context descriptors."""
    columns: Floats
    """A transposed copy of narrow weights; empty for wide ones."""
    alphas: Floats
    """What each of a neuron's weights counts in the distance."""
    vacancy: Floats
    """0 for a neuron, infinity for an empty row: where the sum of a distance starts."""
    firing: Floats
    wins: Array
    born: Array
    owners: Array
    """The label with the most votes, or `UNLABELLED`."""
    votes: Floats
    """The label matrix H."""
    shown: Array
    """Whether each column of `votes` is in use."""
    degrees: Array
    neighbours: Array
    stamps: Array
    """The wins of both ends of an edge when it was last renewed; its age is how far they have risen since."""
    counters: Array
    distances: Floats
    """Working space for a sample's distance to each row; infinite beyond the rows in use."""
    distance_bits: Array
    """The same memory as integers."""
    tally: Array
    """Working space for the number of neurons without a label, then with each."""


def allocate(alphas: Floats, dimension: int, budget: int, max_edges: int, labels: int = 0) -> Neurons:
    width = len(alphas) * dimension
    if width * budget > MAX_WEIGHTS:
        raise InputError(f"{budget} neurons of {width} weights exceed {MAX_WEIGHTS} weights; lower the neuron budget")
    # An odd number of groups keeps a neuron's column out of a single cache set.
    padded = (-(-budget // LANES) | 1) * LANES
    distances = np.full(padded, np.inf, np.float32)
    return Neurons(
        weights=np.zeros((budget, width), np.float32),
        columns=np.zeros((width if width <= NARROW else 0, padded), np.float32),
        alphas=np.repeat(alphas, dimension),
        vacancy=np.full(padded, np.inf, np.float32),
        firing=np.zeros(budget, np.float32),
        wins=np.zeros(budget, np.int64),
        born=np.zeros(budget, np.int64),
        owners=np.full(budget, UNLABELLED, np.int64),
        votes=np.zeros((budget, labels), np.float32),
        shown=np.zeros(labels, np.bool_),
        degrees=np.zeros(budget, np.int32),
        neighbours=np.zeros((budget, max_edges), np.int64),
        stamps=np.zeros((budget, max_edges), np.int64),
        counters=np.zeros(3, np.int64),
        distances=distances,
        distance_bits=distances.view(np.int32),
        tally=np.zeros(MAX_LABELS + 1, np.int32),
    )


def with_labels(neurons: Neurons, labels: int) -> Neurons:
    """The same neurons with a wider label matrix."""
    extra = labels - len(neurons.shown)
    return neurons._replace(votes=np.pad(neurons.votes, ((0, 0), (0, extra))), shown=np.pad(neurons.shown, (0, extra)))


def neurons_state(neurons: Neurons) -> State:
    size = neurons.counters[SIZE]
    state = {name: getattr(neurons, name)[:size].copy() for name in _ROWS}
    return {**state, "shown": neurons.shown.copy(), "clock": np.array(neurons.counters[CLOCK])}


def restore(neurons: Neurons, state: State) -> None:
    """Fill freshly allocated arrays. The kernels check no index, so every stored one is checked here."""
    size = len(state["weights"])
    if size > len(neurons.weights):
        raise ModelError(f"the stored network has {size} neurons, more than the budget of {len(neurons.weights)}")
    for name in _ROWS:
        getattr(neurons, name)[:size] = state[name]
    ranges = {
        "owners": (UNLABELLED, len(neurons.shown)),
        "degrees": (0, neurons.neighbours.shape[1] + 1),
        "neighbours": (0, size),
    }
    for name, (low, high) in ranges.items():
        if not np.all((low <= state[name]) & (state[name] < high)):
            raise ModelError(f"the stored network's {name} are out of range")
    neurons.shown[:] = state["shown"]
    neurons.columns[:, :size] = neurons.weights[:size, : len(neurons.columns)].T
    neurons.counters[:] = size, np.count_nonzero(neurons.vacancy == 0), state["clock"]
