"""G2 and STS: neurons grown from lessons, beside neurons of everyday movement, and a label matrix over all of them."""

from typing import NamedTuple

import numpy as np

from gwr_ros.arrays import Array, Floats, State
from gwr_ros.errors import ModelError
from gwr_ros.kernel import inlined, kernel
from gwr_ros.networks.kernel_ridge import KernelRidge
from gwr_ros.networks.mirrored import FLIPPED, KEPT, cosines, products, unit
from gwr_ros.networks.vocabulary import UNLABELLED
from gwr_ros.recognition import neurons
from gwr_ros.recognition.neurons import FIELDS, INNATE, TAUGHT

MAX_NEURONS = 1500
"""The label matrix costs the square of a layer's size in memory and in time."""
MIRROR_ACTIVITY = 0.9
"""A neuron answers its mirror image this strongly: enough to know an action both ways, and to tell twins apart."""
NOISE = np.array([0.03, 0.3, 0.5], np.float32)
"""By kind, how loosely the label matrix fits a neuron. What a person taught counts most."""
GIVE_WAY_COSINE = 0.65
"""Everyday movement that is this like a lesson is no longer held against it."""
_STEP = np.float32(0.004)
"""A weight is a byte that counts these: a frame's time goes into fetching them from memory. None passes 0.5."""
SCORE, NEAREST, EVERYDAY = range(3)
"""The rows of a reading, which has a column for each label: its score, about 1 for what was taught and 0 for anything
else; the cosine to its nearest neuron; and the same for everyday movement."""


class LayerShape(NamedTuple):
    sharpness: float
    """A neuron's activity is exp(sharpness * (cosine - 1))."""
    growth_distance: float
    lesson_neurons: int
    """The most that one lesson may grow."""


class LabelledLayer:
    """The label matrix is fitted by ridge regression, so that neurons of like actions hold each other in check."""

    def __init__(self, shape: LayerShape, budget: int, everyday: Floats) -> None:
        self.shape, self.budget = shape, min(budget, MAX_NEURONS)
        self._capacity = self.budget + len(everyday)
        self._bytes = np.zeros((self._capacity, *everyday.shape[1:]), np.int8)
        self._start(unit(everyday), neurons.describe(len(everyday), UNLABELLED, INNATE))

    def __len__(self) -> int:
        """The neurons that were grown."""
        return int(np.count_nonzero(self.table["kind"] != INNATE))

    @property
    def weights(self) -> Floats:
        return np.multiply(self._bytes[: len(self.table)], _STEP, dtype=np.float32)

    def read(self, sample: Floats, labels: int) -> Floats:
        halves = _products(self._bytes[: len(self.table)], sample)
        reading = _nearest(halves, self._labels, labels)
        scores = _activities(halves[:, None], sample[None], self._gains, self.shape.sharpness)[0] @ self._ridge.weights
        reading[SCORE, : len(scores)] = scores[:labels]
        return reading

    def grow(self, samples: Floats, owner: int, kind: int) -> tuple[Floats, Array]:
        """Neurons for `add`, which depend on these samples alone."""
        weights, wins = neurons.grow(samples, self.shape.growth_distance, self.shape.lesson_neurons)
        return weights, neurons.describe(len(weights), owner, kind, wins)

    def add(self, weights: Floats, table: Array) -> None:
        """Take in neurons of one kind. Where a person's lesson and unlabelled movement are alike, the lesson holds."""
        kind, kinds = table["kind"][0], self.table["kind"]
        alike = cosines(products(weights, self.weights)) > GIVE_WAY_COSINE
        if kind == TAUGHT:
            self._remove(np.flatnonzero(alike.any(axis=0) & (kinds != TAUGHT)))
        else:
            unlike = ~alike[:, kinds == TAUGHT].any(axis=1)
            weights, table = weights[unlike], table[unlike]
        if len(self) + len(table) > self.budget:
            weights, table = self._make_room(weights, table)
        self._append(weights, table)

    def forget(self, owner: int) -> None:
        """With `UNLABELLED`, the everyday movement that the robot itself saw."""
        self._remove(np.flatnonzero((self.table["owner"] == owner) & (self.table["kind"] != INNATE)))
        if 0 <= owner < self._ridge.weights.shape[1]:
            self._ridge.weights[:, owner] = 0

    def state(self) -> State:
        columns = {name: self.table[name].copy() for name in FIELDS.names or ()}
        return {"weights": self._bytes[: len(self.table)].copy(), "label_matrix": self._ridge.weights.copy(), **columns}

    def restore(self, state: State) -> None:
        table = neurons.describe(len(state["weights"]), state["owner"], state["kind"], state["wins"])
        if len(table) > self._capacity or len(state["label_matrix"]) != len(table):
            raise ModelError("a stored layer's arrays do not fit together")
        self._start(state["weights"] * _STEP, table)
        self._ridge.weights = state["label_matrix"].astype(np.float32)

    def _make_room(self, weights: Floats, table: Array) -> tuple[Floats, Array]:
        """Removes the neurons that are merged. Returns what they became, with what is left of these new ones."""
        known = len(self.table)
        weights, table = np.concatenate([self.weights, weights]), np.concatenate([self.table, table])
        before = table["wins"].copy()
        left = neurons.fit_to_budget(weights, table, self.budget)
        changed = (table["wins"] != before) | (np.arange(len(table)) >= known)
        self._remove(np.flatnonzero((changed | ~left)[:known]))
        return weights[changed & left], table[changed & left]

    def _start(self, weights: Floats, table: Array) -> None:
        self._ridge, self._gains = KernelRidge(self._capacity), np.zeros(0, np.float32)
        self._describe(table[:0])
        for first in range(0, len(table), 256):
            self._append(weights[first : first + 256], table[first : first + 256])

    def _append(self, weights: Floats, table: Array) -> None:
        if not len(table):
            return
        known, labelled = len(self.table), table["kind"] == TAUGHT
        self._bytes[known : known + len(table)] = np.clip(np.rint(weights / _STEP), -127, 127)
        self._describe(np.concatenate([self.table, table]))
        every = self.weights
        weights = every[known:]
        self._gains = np.concatenate([self._gains, _gains(weights, self.shape.sharpness)])
        activities = _activities(products(weights, every), weights, self._gains, self.shape.sharpness)
        targets = np.zeros((len(table), max(self._ridge.weights.shape[1], table["owner"].max() + 1)), np.float32)
        targets[labelled, table["owner"][labelled]] = 1
        self._ridge.add(activities[:, :known], activities[:, known:] + np.diag(NOISE[table["kind"]]), targets)

    def _remove(self, rows: Array) -> None:
        if len(rows):
            order = self._ridge.remove(rows)
            moved = np.flatnonzero(order != np.arange(len(order)))
            self._bytes[moved] = self._bytes[order[moved]]
            self._describe(self.table[order])
            self._gains = self._gains[order]

    def _describe(self, table: Array) -> None:
        self.table = table
        self._labels = np.where(table["kind"] == TAUGHT, table["owner"], UNLABELLED).astype(np.int32)


@kernel
def _products(weights: Array, sample: Floats) -> Floats:
    halves = np.empty((2, len(weights)), np.float32)
    for neuron in range(len(weights)):
        for half in range(2):
            total = np.float32(0)
            for j in range(sample.shape[1]):
                total += np.float32(weights[neuron, half, j]) * sample[half, j]
            halves[half, neuron] = _STEP * total
    return halves


@inlined
def _answer(kept: np.float32, flipped: np.float32, sharpness: np.float32) -> np.float32:
    seen = np.exp(sharpness * (kept + flipped - np.float32(1)))
    return np.float32(seen + np.float32(MIRROR_ACTIVITY) * np.exp(sharpness * (kept - flipped - np.float32(1))))


@kernel
def _gains(vectors: Floats, sharpness: float) -> Floats:
    """What brings each vector's answer to itself to 1, however symmetric it is."""
    gains = np.empty(len(vectors), np.float32)
    for row in range(len(vectors)):
        kept, flipped = np.square(vectors[row, KEPT]).sum(), np.square(vectors[row, FLIPPED]).sum()
        gains[row] = _answer(kept, flipped, np.float32(sharpness)) ** -0.5
    return gains


@kernel
def _activities(halves: Floats, samples: Floats, gains: Floats, sharpness: float) -> Floats:
    """Each neuron's answer to each sample, from their `products`."""
    activities, own = np.empty(halves.shape[1:], np.float32), _gains(samples, sharpness)
    for row in range(len(samples)):
        for neuron in range(len(gains)):
            answer = _answer(halves[KEPT, row, neuron], halves[FLIPPED, row, neuron], np.float32(sharpness))
            activities[row, neuron] = own[row] * gains[neuron] * answer
    return activities


@kernel
def _nearest(halves: Floats, owners: Array, labels: int) -> Floats:
    reading, everyday = np.zeros((3, labels), np.float32), np.float32(0)
    for neuron in range(len(owners)):
        cosine, owner = halves[KEPT, neuron] + abs(halves[FLIPPED, neuron]), owners[neuron]
        if owner < 0:
            everyday = max(everyday, cosine)
        elif owner < labels:
            reading[NEAREST, owner] = max(reading[NEAREST, owner], cosine)
    for label in range(labels):
        reading[EVERYDAY, label] = everyday
    return reading
