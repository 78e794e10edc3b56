"""Kernels for steps 8 to 13 of Algorithm 1 in Parisi et al. (2017), and the loops that drive them."""

from typing import NamedTuple

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import inlined, kernel
from gwr_ros.networks.gwr_edges import age, connect, disconnect
from gwr_ros.networks.gwr_matching import NO_NEURON, advance, distance, nearest, scan
from gwr_ros.networks.gwr_neurons import ALIVE, CLOCK, SIZE, Neurons
from gwr_ros.networks.vocabulary import UNLABELLED


class Rule(NamedTuple):
    """The settings that the kernels read."""

    growth_distance: np.float32
    beta: np.float32
    firing_threshold: np.float32
    tau_best: np.float32
    tau_neighbour: np.float32
    kappa: np.float32
    epsilon_best: np.float32
    epsilon_neighbour: np.float32
    delta_plus: np.float32
    delta_minus: np.float32
    max_age: int
    recycle: bool
    grow_on_error: bool
    grow_on_sample: bool
    prune: bool
    protect_labelled: bool
    context_from_input: bool
    equation9: bool


@inlined
def _move(neurons: Neurons, neuron: int, origin: int, sample: Floats, rate: np.float32) -> None:
    """Put a neuron a share of the way from the neuron `origin` to the sample."""
    weights = neurons.weights
    for j in range(len(sample)):
        weights[neuron, j] = weights[origin, j] + rate * (sample[j] - weights[origin, j])
    for j in range(len(neurons.columns)):
        neurons.columns[j, neuron] = weights[neuron, j]


@inlined
def _vote(neurons: Neurons, rule: Rule, neuron: int, label: int) -> None:
    votes, owner = neurons.votes, label
    votes[neuron, label] += rule.delta_plus
    for other in range(len(neurons.shown)):
        if other != label and neurons.shown[other]:
            votes[neuron, other] -= rule.delta_minus
            if votes[neuron, other] > votes[neuron, owner]:
                owner = other
    neurons.owners[neuron] = owner


@inlined
def _remove(neurons: Neurons, neuron: int) -> None:
    while neurons.degrees[neuron] > 0:
        disconnect(neurons, neuron, neurons.neighbours[neuron, 0])
    for label in range(len(neurons.shown)):
        neurons.votes[neuron, label] = 0
    neurons.owners[neuron] = UNLABELLED
    neurons.vacancy[neuron] = np.inf
    neurons.counters[ALIVE] -= 1


@inlined
def _least_useful(neurons: Neurons, label: int) -> int:
    """The neuron that a sample with this label may replace in a full network, if any.

    First comes the unlabelled one with the fewest wins for its age. Without any, a labelled sample takes from
    the label that has the most neurons, until it has as many itself; so none loses its last neuron.
    """
    tally = neurons.tally
    for other in range(len(tally)):
        tally[other] = 0
    for neuron in range(len(neurons.owners)):
        tally[neurons.owners[neuron] + 1] += 1
    donor = UNLABELLED
    if label != UNLABELLED and tally[0] == 0:
        most = tally[label + 1] + 1
        for other in range(len(neurons.shown)):
            if tally[other + 1] > most:
                donor, most = other, tally[other + 1]
    victim, least = NO_NEURON, np.inf
    for neuron in range(len(neurons.owners)):
        if neurons.owners[neuron] == donor:
            wins, born = neurons.wins[neuron], neurons.born[neuron]
            # A lesson is worth no less for being old, so ties are scattered evenly over the times of birth.
            scattered = wins + (born * 40503 & 0xFFFF) / 0x10000
            usefulness = (wins + 1) / (neurons.counters[CLOCK] - born + 1) if donor == UNLABELLED else scattered
            if usefulness < least:
                victim, least = neuron, usefulness
    return victim


@inlined
def _bequeath(neurons: Neurons, victim: int) -> None:
    """Average a labelled neuron into its label's nearest other one, so that old labels grow coarser, not poorer."""
    heir, least = NO_NEURON, np.float32(np.inf)
    for neuron in range(len(neurons.owners)):
        if neuron != victim and neurons.owners[neuron] == neurons.owners[victim]:
            gap = distance(neurons, neuron, neurons.weights[victim])
            if gap < least:
                heir, least = neuron, gap
    if heir != NO_NEURON:
        neurons.wins[heir] += neurons.wins[victim] + 1
        share = np.float32((neurons.wins[victim] + 1) / (neurons.wins[heir] + 1))
        _move(neurons, heir, heir, neurons.weights[victim], share)
        # Edges age by their ends' wins, and inherited wins should not count.
        for slot in range(neurons.degrees[heir]):
            connect(neurons, heir, neurons.neighbours[heir, slot])


@inlined
def _grow(neurons: Neurons, rule: Rule, sample: Floats, label: int, best: int, second: int) -> int:
    """Step 9. Returns the new neuron, or `NO_NEURON` if the budget allows none."""
    counters = neurons.counters
    new = counters[SIZE]
    if counters[ALIVE] == len(neurons.weights):
        new = _least_useful(neurons, label) if rule.recycle else NO_NEURON
        if new == NO_NEURON:
            return NO_NEURON
        if neurons.owners[new] != UNLABELLED:
            _bequeath(neurons, new)
        _remove(neurons, new)
    elif counters[ALIVE] < counters[SIZE]:
        new = 0
        while neurons.vacancy[new] == 0:
            new += 1
    else:
        counters[SIZE] += 1
    origin = best
    if rule.grow_on_sample or second == NO_NEURON:
        origin = new
        for j in range(len(sample)):
            neurons.weights[new, j] = sample[j]
    _move(neurons, new, origin, sample, np.float32(0.5))
    counters[ALIVE] += 1
    neurons.vacancy[new], neurons.firing[new], neurons.wins[new], neurons.born[new] = 0, 1, 0, counters[CLOCK]
    if label != UNLABELLED:
        neurons.votes[new, label], neurons.owners[new] = 1, label
    if second != NO_NEURON:
        disconnect(neurons, best, second)
        for end in (best, second):
            if end != new:
                connect(neurons, new, end)
    return int(new)


@inlined
def learn(neurons: Neurons, rule: Rule, sample: Floats, label: int, best: int) -> int:
    """One step for the sample whose distances stand in `neurons`. Returns the neuron added, else `best`."""
    gap, neurons.distances[best] = neurons.distances[best], np.inf
    second = nearest(neurons)
    firing, owners = neurons.firing, neurons.owners
    neurons.counters[CLOCK] += 1
    if label != UNLABELLED:
        neurons.shown[label] = True
    new, owner = NO_NEURON, UNLABELLED if best == NO_NEURON else owners[best]
    # The first two samples stand in for the paper's two random neurons.
    starting = second == NO_NEURON
    novel = (
        not starting and gap > rule.growth_distance and (rule.grow_on_sample or firing[best] < rule.firing_threshold)
    )
    # A twin of the winner could never win, so a repeated sample corrects the label by its vote instead.
    mistaken = rule.grow_on_error and label != UNLABELLED and owner != UNLABELLED and owner != label and gap > 0
    if starting or novel or mistaken:
        new = _grow(neurons, rule, sample, label, best, second)
    if starting and (new != NO_NEURON or best == NO_NEURON):
        return new
    if new == NO_NEURON and mistaken and rule.protect_labelled:
        # Without room for a correction, the label's own nearest neuron learns, and the winner keeps its label.
        for neuron in range(neurons.counters[SIZE]):
            neurons.distances[neuron] = neurons.distances[neuron] if owners[neuron] == label else np.inf
        own = nearest(neurons)
        if own != NO_NEURON:
            best, second = own, best
    if new == NO_NEURON:
        if second != NO_NEURON:
            connect(neurons, best, second)
        if label != UNLABELLED:
            _vote(neurons, rule, best, label)
    neurons.wins[best] += 1
    # The winner comes last, after its neighbours from the end of its list, where removals disturb nothing.
    for slot in range(neurons.degrees[best] - 1, -2, -1):
        neuron = best if slot < 0 else neurons.neighbours[best, slot]
        epsilon = rule.epsilon_best if slot < 0 else rule.epsilon_neighbour
        tau = rule.tau_best if slot < 0 else rule.tau_neighbour
        protected = rule.protect_labelled and owners[neuron] != UNLABELLED
        if not protected or owners[neuron] == label:
            if new == NO_NEURON and epsilon > 0:
                _move(neurons, neuron, neuron, sample, epsilon * firing[neuron])
            firing[neuron] += tau * rule.kappa * (np.float32(1) - firing[neuron]) - tau
        if slot >= 0 and age(neurons, best, slot) > rule.max_age:
            disconnect(neurons, best, neuron)
            if rule.prune and not protected and neurons.degrees[neuron] == 0:
                _remove(neurons, neuron)
    return best if new == NO_NEURON else new


@kernel
def learn_samples(neurons: Neurons, rule: Rule, samples: Floats, labels: Array, known: Floats, winners: Array) -> None:
    """Learn ready-made samples in turn. `known` is empty, or holds their distances from before the first."""
    distances = neurons.distances
    for i in range(len(samples)):
        sample = samples[i]
        if len(known) == 0:
            scan(neurons, sample, distances)
        else:
            for neuron in range(known.shape[1]):
                distances[neuron] = known[i, neuron] + neurons.vacancy[neuron]
            for earlier in range(i):
                distances[winners[earlier]] = distance(neurons, winners[earlier], sample)
        winners[i] = learn(neurons, rule, sample, labels[i], nearest(neurons))


@kernel
def run_sequence(neurons: Neurons, rule: Rule, sample: Floats, inputs: Floats, labels: Array, learning: bool) -> None:
    """Take the inputs in turn, with their context in `sample`.

    Learning reads `labels`. Predicting writes there the label of the nearest neuron that has one.
    """
    distances, dimension = neurons.distances, inputs.shape[1]
    for i in range(len(inputs)):
        for j in range(dimension):
            sample[j] = inputs[i, j]
        scan(neurons, sample, distances)
        best = nearest(neurons)
        if learning:
            starting = neurons.counters[ALIVE] < 2
            new = learn(neurons, rule, sample, labels[i], best)
            best = new if starting else best
        else:
            for neuron in range(neurons.counters[SIZE]):
                distances[neuron] = np.inf if neurons.owners[neuron] == UNLABELLED else distances[neuron]
            labelled = nearest(neurons)
            labels[i] = UNLABELLED if labelled == NO_NEURON else neurons.owners[labelled]
        source = sample if rule.context_from_input or best == NO_NEURON else neurons.weights[best]
        advance(sample, source, dimension, rule.beta, rule.equation9)


@kernel
def remove_all(neurons: Neurons, rows: Array) -> None:
    for i in range(len(rows)):
        _remove(neurons, rows[i])
