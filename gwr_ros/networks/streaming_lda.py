"""A linear discriminant, kept as running sums, so that neither the order of lessons nor time makes it forget."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from gwr_ros.arrays import Array, Floats, State
from gwr_ros.kernel import kernel
from gwr_ros.networks.mirror_pairs import forbidden_facings

# The rows of a reading, which has a column for each label.
SCORE = 0  # the log likelihood, but for what all labels share
UNLIKENESS = 1  # one less the cosine to the label's mean
TURNED = 2  # near 1 if it fits only facing its twin's way
SPREAD = 3  # the mean square by which its lessons differed from their mean
LESSONS = 4  # the number of frames taught
TURNING = 5  # what keeping to its own side costs it

# Variance added to the scatter, summed over all dimensions: always, and at first until there are enough lessons.
_RIDGE, _EARLY_RIDGE, _ENOUGH_LESSONS = 0.04, 0.2, 300
_STALE_SHARE, _STALE_LEAST, _STALE_MOST = 0.15, 10, 300
_BY_LABEL = ("means", "directions", "offsets", "facings", "forbidden")


@dataclass(frozen=True)
class Solution:
    """The scatter with some more lessons in it, and its Cholesky factors."""

    basis: Floats
    lessons: int
    scatter: Floats
    factors: list[Floats]


class StreamingLda:
    """Splits a pattern into the half that a mirror keeps and the half whose sign it flips.

    A label's mean of the second half is taken facing one way, and fits either way, unless it has a mirror twin.
    """

    _labels: State
    _residuals: list[Floats]
    """Lessons, less their label's mean, that are not yet in the scatter."""
    _scatter: Floats
    """The lower triangle of each half's sum of squared residuals."""
    _count: int
    _factors: list[Floats]

    def __init__(self, mirror: Array) -> None:
        self._left = np.flatnonzero(np.arange(len(mirror)) < mirror)
        self._right = mirror[self._left]
        self._triangle = np.tri(len(self._left), dtype=np.bool_)
        self._clear()

    @property
    def stale(self) -> bool:
        return len(self._residuals) >= min(max(_STALE_SHARE * self._count, _STALE_LEAST), _STALE_MOST)

    def fold(self, pattern: Floats) -> Floats:
        """The two halves, together of length 1."""
        return _fold(pattern, self._left, self._right)

    def read(self, halves: Floats) -> Array:
        return _read(halves, *(self._labels[name] for name in _BY_LABEL))

    def learn(self, halves: Floats, label: int) -> None:
        if label == len(self._labels["means"]):
            self._labels = {name: np.insert(rows, label, 0, axis=0) for name, rows in self._labels.items()}
        mean, facings = self._labels["means"][label], self._labels["facings"][label]
        residual, flipped = halves.copy(), bool(halves[1] @ mean[1] < 0)
        if flipped:
            residual[1] *= -1
        facings[int(flipped)] += 1
        count = int(facings.sum())
        residual -= mean
        mean += residual / count
        self._residuals.append(residual * (1 - 1 / count) ** 0.5)
        # A mean of many frames hardly moves with one more.
        if count % min(1 + count // 3, 25) == 0:
            self._aim(slice(label, label + 1))

    def solve(self) -> Solution:
        """The slow part. It changes nothing, so lessons may go on meanwhile."""
        basis, count, residuals = self._scatter, self._count, self._pending()
        products = [(half.T @ half)[self._triangle] for half in np.ascontiguousarray(residuals.swapaxes(0, 1))]
        scatter = basis + np.stack(products)
        return Solution(basis, len(residuals), scatter, self._factorise(scatter, count + len(residuals)))

    def adopt(self, solution: Solution) -> None:
        if solution.basis is self._scatter:
            self._scatter, self._factors = solution.scatter, solution.factors
            self._count += solution.lessons
            del self._residuals[: solution.lessons]
            self._aim(slice(None))

    def inherit(self, state: State, numbers: dict[int, int]) -> None:
        """Take in another's scatter, and its labels under new numbers."""
        for old, label in numbers.items():
            if label == len(self._labels["means"]):
                self._labels = {name: np.insert(rows, label, 0, axis=0) for name, rows in self._labels.items()}
            mean, facings = self._labels["means"][label], self._labels["facings"][label]
            facings += state["facings"][old]
            mean += (state["means"][old] - mean) * (state["facings"][old].sum() / facings.sum())
        self._scatter, self._count = self._scatter + state["scatter"], self._count + int(state["count"])
        self._factors = []
        self._aim(slice(None))

    def forget(self, label: int) -> None:
        for rows in self._labels.values():
            rows[label] = 0
        self._find_twins()
        if not self._labels["facings"].any():
            self._clear()

    def state(self) -> State:
        shared = {"scatter": self._scatter, "count": np.array(self._count), "residuals": self._pending()}
        return {name: array.copy() for name, array in (self._labels | shared).items()}

    def restore(self, state: State) -> None:
        labels = len(state["means"])
        # The kernel checks no index, so a stored array must have the shape that is expected here.
        self._labels = {
            name: state[name].astype(rows.dtype).reshape(labels, *rows.shape[1:]) for name, rows in self._labels.items()
        }
        self._residuals = list(state["residuals"].astype(np.float32))
        self._scatter, self._count = state["scatter"].astype(np.float32), int(state["count"])
        self._factors = self._factorise(self._scatter, self._count)

    def _clear(self) -> None:
        self._residuals = []
        self._labels = {
            "means": self._pending(),
            "directions": self._pending(),
            "offsets": np.zeros(0, np.float32),
            "facings": np.zeros((0, 2), np.int64),
            "forbidden": np.zeros((0, 2), np.float32),
        }
        self._scatter = np.zeros((2, self._triangle.sum()), np.float32)
        self._count = 0
        self._factors = []

    def _pending(self) -> Floats:
        return np.array(self._residuals[:], np.float32).reshape(-1, 2, len(self._left))

    def _aim(self, labels: slice) -> None:
        means, directions = self._labels["means"][labels], self._labels["directions"][labels]
        self._factors = self._factors or self._factorise(self._scatter, self._count)
        for half, factor in enumerate(self._factors):
            directions[:, half] = cho_solve((factor, False), means[:, half].T, check_finite=False).T
        self._labels["offsets"][labels] = np.einsum("lhj,lhj->l", directions, means)
        self._find_twins()

    def _find_twins(self) -> None:
        self._labels["forbidden"] = forbidden_facings(self._labels["means"], self._labels["facings"])

    def _factorise(self, scatter: Floats, count: int) -> list[Floats]:
        width, factors = len(self._left), []
        for half in scatter:
            covariance = np.zeros((width, width), np.float32)
            covariance[self._triangle] = half * (2 * width / max(count, 1))
            covariance.flat[:: width + 1] += _RIDGE + _EARLY_RIDGE / (1 + count / _ENOUGH_LESSONS)
            factors.append(cho_factor(covariance.T, overwrite_a=True, check_finite=False)[0])
        return factors


@kernel
def _fold(pattern: Floats, left: Array, right: Array) -> Floats:
    halves, square = np.empty((2, len(left)), np.float32), 1e-12
    for j in range(len(pattern)):
        square += 2 * pattern[j] ** 2
    for j in range(len(left)):
        halves[0, j] = (pattern[left[j]] + pattern[right[j]]) / np.sqrt(square)
        halves[1, j] = (pattern[left[j]] - pattern[right[j]]) / np.sqrt(square)
    return halves


@kernel
def _read(
    halves: Floats, means: Floats, directions: Floats, offsets: Floats, facings: Array, forbidden: Floats
) -> Array:
    reading, fits, overlaps = np.zeros((6, len(means))), np.zeros(2), np.zeros(2)
    for label in range(len(means)):
        square = np.float32(1e-9)
        for half in range(2):
            fit = overlap = np.float32(0)
            for j in range(halves.shape[1]):
                fit += directions[label, half, j] * halves[half, j]
                overlap += means[label, half, j] * halves[half, j]
                square += means[label, half, j] * means[label, half, j]
            fits[half], overlaps[half] = 2 * fit, overlap
        spread = max(1 - float(square), 0.0)
        # Steady actions such as gaits lie so close together that a high cost would mistake them for twins.
        cost = min(40 * spread**2, 0.6)
        as_is, mirrored = fits[1] - cost * forbidden[label, 0], -fits[1] - cost * forbidden[label, 1]
        reading[SCORE, label] = fits[0] - offsets[label] + abs(fits[1])
        reading[TURNING, label] = abs(fits[1]) - max(as_is, mirrored)
        reading[TURNED, label] = forbidden[label, 0 if as_is > mirrored else 1]
        reading[UNLIKENESS, label] = max(1 - (overlaps[0] + abs(overlaps[1])) / np.sqrt(square), 0.0)
        reading[SPREAD, label], reading[LESSONS, label] = spread, facings[label, 0] + facings[label, 1]
    return reading
