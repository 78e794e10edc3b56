"""Kernel ridge regression whose samples come and go, at the cost of one pass over the inverse."""

import numpy as np

from gwr_ros.arrays import Array, Floats

_BLOCK = 128
"""Rows of the inverse that are updated at a time, so that no second matrix of its size is made."""


class KernelRidge:
    """Keeps `weights` = (K + diag(noise))⁻¹ targets. The caller holds the samples, and computes the kernel."""

    def __init__(self, capacity: int) -> None:
        self._inverse = np.zeros((capacity, capacity), np.float32)
        self.weights: Floats = np.zeros((0, 0), np.float32)
        """A row for each sample and a column for each output."""

    def __len__(self) -> int:
        return len(self.weights)

    def add(self, to_known: Floats, among_new: Floats, targets: Floats) -> None:
        """Append samples, given their kernel (new, known), and (new, new) with the noise on its diagonal.

        `targets` may have more outputs than before; the known samples' targets for these are 0.
        """
        known, size = len(self), len(self) + len(targets)
        weights = np.pad(self.weights, ((0, 0), (0, targets.shape[1] - self.weights.shape[1])))
        explained = self._inverse[:known, :known] @ to_known.T
        corner = np.linalg.inv(among_new - to_known @ explained)
        corner = (corner + corner.T) / 2
        edge, new_weights = explained @ corner, corner @ (targets - to_known @ weights)
        self._add_product(edge, explained.T)
        self._inverse[:known, known:size], self._inverse[known:size, :known] = -edge, -edge.T
        self._inverse[known:size, known:size] = corner
        self.weights = np.concatenate([weights - explained @ new_weights, new_weights])

    def remove(self, rows: Array) -> Array:
        """The last samples fill the gaps. Returns the former row of each sample that is left."""
        known, size = len(self), len(self) - len(rows)
        links = self._inverse[rows, :known]
        shares = links.T @ np.linalg.inv(links[:, rows])
        weights = self.weights - shares @ self.weights[rows]
        self._add_product(-shares, links)
        order, gaps = np.arange(size), rows[rows < size]
        order[gaps] = last = np.setdiff1d(np.arange(size, known), rows)
        self._inverse[gaps, :known] = self._inverse[last, :known]
        self._inverse[:size, gaps] = self._inverse[:size, last]
        self.weights = np.asarray(weights[order], np.float32)
        return order

    def _add_product(self, left: Floats, right: Floats) -> None:
        size = len(left)
        for first in range(0, size, _BLOCK):
            last = min(first + _BLOCK, size)
            self._inverse[first:last, :size] += left[first:last] @ right
