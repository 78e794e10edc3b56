"""What each feature counts in a distance, so that its unit does not matter and its relevance does."""

import numpy as np

from gwr_ros.arrays import Array, State

_SETTLED = 20
"""Samples after which a variance is trusted."""
_OUTLIER_DEVIATIONS = 30
_LEAST_VARIANCE = 1e-30
_LEAST_RELEVANCE = 0.05
"""A feature whose mean is the same for all labels may still tell them apart by how it moves."""


class FeatureWeights:
    """Running moments of each feature: row 0 for all samples, under `UNLABELLED`, then a row for each label number."""

    def __init__(self, dimension: int) -> None:
        self._counts = np.zeros(1)
        self._means = np.zeros((1, dimension))
        self._squares = np.zeros((1, dimension))
        self._refresh()

    def add(self, x: Array, label: int) -> None:
        row = label + 1
        if row >= len(self._counts):
            self._counts = np.pad(self._counts, (0, row + 1 - len(self._counts)))
            extra = ((0, len(self._counts) - len(self._means)), (0, 0))
            self._means, self._squares = np.pad(self._means, extra), np.pad(self._squares, extra)
        deviation = x - self._means[row]
        if self._counts[row] >= _SETTLED:
            # One glitch of a sensor must not silence a feature for good.
            limit = np.where(self._variance > 0, _OUTLIER_DEVIATIONS * np.sqrt(self._variance), np.inf)
            deviation = np.clip(deviation, -limit, limit)
        self._counts[row] += 1
        self._means[row] += deviation / self._counts[row]
        self._squares[row] += deviation**2 * (1 - 1 / self._counts[row])
        self._refresh()

    def forget(self, label: int) -> None:
        for moments in (self._counts, self._means, self._squares):
            moments[label + 1 : label + 2] = 0
        self._refresh()

    def state(self) -> State:
        return {"counts": self._counts.copy(), "means": self._means.copy(), "squares": self._squares.copy()}

    def restore(self, state: State) -> None:
        self._counts, self._means, self._squares = (state[name].copy() for name in ("counts", "means", "squares"))
        self._refresh()

    def _taught_spread(self) -> tuple[Array, Array]:
        """The variance of the labelled samples, and the part of it that lies between labels."""
        counts, means = self._counts[1:], self._means[1:]
        total = counts.sum()
        between = counts @ (means - counts @ means / total) ** 2 / total
        return between + self._squares[1:].sum(axis=0) / total, between

    def _refresh(self) -> None:
        variance = self._squares[0] / max(self._counts[0], 1)
        relevance = np.full(len(variance), _LEAST_RELEVANCE)
        if self._counts[1:].sum() >= _SETTLED:
            # What was taught sets the scale, so that days of unlabelled input do not change what it means.
            taught, between = self._taught_spread()
            variance = np.where(taught > _LEAST_VARIANCE, taught, variance)
            relevance += between / np.maximum(taught - between + 0.1 * taught, _LEAST_VARIANCE)
        relevance[variance <= _LEAST_VARIANCE] = 0
        self._variance = variance
        self.weights = relevance / (max(relevance.sum(), _LEAST_RELEVANCE) * np.maximum(variance, _LEAST_VARIANCE))
        """With these, the mean squared distance of a sample from the mean is 1."""
