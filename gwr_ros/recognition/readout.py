"""A linear discriminant, kept as running sums, so that neither the order of lessons nor time makes it forget."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from gwr_ros.arrays import Array, Floats, State

_RIDGE = 0.1
"""Added to the scatter, as a sum over all dimensions; a pattern has length 1."""
_FACING_COST = 0.0
_STALE_SHARE = 0.15
_STALE_LESSONS = (10, 300)


@dataclass(frozen=True)
class Solution:
    """The scatter with some more lessons in it, and what follows from that."""

    basis: Floats
    lessons: int
    scatter: Floats
    factors: list[Floats]


class Readout:
    """Splits a pattern into the half that a mirror keeps and the half whose sign it flips.

    A label's mean of the second half is taken facing one way, and fits either way: more readily the way it was taught.
    """

    def __init__(self, mirror: Array) -> None:
        self._left = np.flatnonzero(np.arange(len(mirror)) < mirror)
        self._right = mirror[self._left]
        self._clear()

    @property
    def lessons(self) -> Array:
        """The number of frames taught of each label."""
        return np.asarray(self._facings.sum(axis=1))

    @property
    def stale(self) -> bool:
        return len(self._residuals) >= min(max(_STALE_SHARE * self._count, _STALE_LESSONS[0]), _STALE_LESSONS[1])

    def fold(self, pattern: Floats) -> Floats:
        left, right = pattern[self._left], pattern[self._right]
        return np.stack([left + right, left - right]) / np.float32(np.sqrt(2 * (pattern @ pattern) + 1e-12))

    def learn(self, halves: Floats, label: int) -> None:
        if label >= len(self._means):
            self._means, self._directions, self._facings = (
                np.concatenate([array, np.zeros((1, *array.shape[1:]), array.dtype)])
                for array in (self._means, self._directions, self._facings)
            )
        mean = self._means[label]
        flipped = bool(halves[1] @ mean[1] < 0)
        self._facings[label, int(flipped)] += 1
        count = int(self._facings[label].sum())
        residual = halves * np.array([[1], [-1 if flipped else 1]], np.float32) - mean
        mean += residual / np.float32(count)
        self._residuals.append(residual * np.float32(np.sqrt(1 - 1 / count)))
        # A mean of many frames hardly moves with one more.
        if count % min(1 + count // 10, 10) == 0:
            self._aim(label)

    def scores(self, halves: Floats) -> Floats:
        """Each label's log likelihood, but for a term and a factor that all share."""
        kept, flipping = 2 * np.einsum("lhj,hj->hl", self._directions, halves)
        own = np.einsum("lhj,lhj->l", self._directions, self._means)
        rarity = 1 - (self._facings + 1) / (self._facings.max(axis=1, keepdims=True, initial=0) + 1)
        self.debug = (kept - own, flipping, rarity)
        as_taught, mirrored = flipping - _FACING_COST * rarity[:, 0], -flipping - _FACING_COST * rarity[:, 1]
        return np.asarray(kept - own + np.maximum(as_taught, mirrored), np.float32)

    def solve(self) -> Solution:
        """The slow part, which changes nothing and so needs no lock."""
        basis, residuals = self._scatter, np.array(self._residuals[:], np.float32).reshape(-1, 2, len(self._left))
        scatter = basis + np.stack([half.T @ half for half in map(np.ascontiguousarray, residuals.swapaxes(0, 1))])
        return Solution(basis, len(residuals), scatter, _factorise(scatter, self._count + len(residuals)))

    def adopt(self, solution: Solution) -> None:
        if solution.basis is self._scatter:
            self._scatter, self._factors = solution.scatter, solution.factors
            self._count += solution.lessons
            del self._residuals[: solution.lessons]
            self._aim(slice(None))

    def forget(self, label: int) -> None:
        self._means[label], self._directions[label], self._facings[label] = 0, 0, 0
        if not self._facings.any():
            self._clear()

    def state(self) -> State:
        return {
            "means": self._means.copy(),
            "directions": self._directions.copy(),
            "facings": self._facings.copy(),
            "scatter": self._scatter.copy(),
            "count": np.array(self._count),
            "residuals": np.array(self._residuals, np.float32).reshape(-1, 2, len(self._left)),
        }

    def restore(self, state: State) -> None:
        self._means, self._directions = state["means"].copy(), state["directions"].copy()
        self._facings, self._residuals = state["facings"].copy(), list(state["residuals"].copy())
        self._scatter, self._count = state["scatter"].copy(), int(state["count"])
        self._factors = _factorise(self._scatter, self._count)

    def _clear(self) -> None:
        width = len(self._left)
        self._means: Floats = np.zeros((0, 2, width), np.float32)
        self._directions: Floats = self._means.copy()
        self._facings: Array = np.zeros((0, 2), np.int64)
        self._residuals: list[Floats] = []
        self._scatter: Floats = np.zeros((2, width, width), np.float32)
        self._count = 0
        self._factors = _factorise(self._scatter, 0)

    def _aim(self, labels: int | slice) -> None:
        for half, factor in enumerate(self._factors):
            self._directions[labels, half] = cho_solve(
                (factor, False), self._means[labels, half].T, check_finite=False
            ).T


def _factorise(scatter: Floats, count: int) -> list[Floats]:
    width = scatter.shape[1]
    factors = []
    for half in scatter:
        covariance = half * np.float32(2 * width / max(count, 1))
        covariance.flat[:: width + 1] += _RIDGE
        factors.append(cho_factor(covariance.T, overwrite_a=True, check_finite=False)[0])
    return factors
