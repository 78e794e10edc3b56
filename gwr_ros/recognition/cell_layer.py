"""G1: a dictionary of what single cells look like, shared by all cells of a pathway."""

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.kernel import kernel
from gwr_ros.recognition.layer import Layer
from gwr_ros.vision.cells import GRID

_GROWTH = 0.25
_WINNERS = 6
_LESSONS = 4
"""Cells learnt a frame: those explained worst."""
_QUIET = 0.05
_BETA = 0.5


class CellLayer(Layer):
    """Passes on its winners' weights rather than their numbers, so the layers above stay valid while it grows."""

    def __init__(self, channels: int, budget: int, frozen: bool = False) -> None:
        super().__init__(channels, GRID * GRID, budget, _GROWTH, frozen, beta=_BETA)

    def encode(self, cells: Floats, learn: bool) -> Floats:
        """The cells as this layer's neurons can express them."""
        samples, rebuilt, missed = self._sample(cells, _QUIET), np.zeros(cells.shape, np.float32), None
        flat = np.ascontiguousarray(cells).reshape(GRID * GRID, -1)
        if learn and len(self.network) < 2 * _WINNERS:
            self.network.learn_samples(samples)
        if len(self.network):
            weights = np.ascontiguousarray(self.network.weights[:, 0].T)
            missed = _pursue(flat, weights, _WINNERS, rebuilt.reshape(flat.shape))
            if learn:
                self.network.learn_samples(samples[np.argsort(missed, kind="stable")[-_LESSONS:]])
        return rebuilt


@kernel
def _pursue(cells: Floats, weights: Floats, winners: int, rebuilt: Floats) -> Floats:
    """Let each next winner explain what those before it left. Returns the square of what is left of each cell."""
    channels, size = weights.shape
    scales, fits, left = np.full(size, 1e-6, np.float32), np.empty(size, np.float32), np.zeros(len(cells), np.float32)
    for j in range(channels):
        for neuron in range(size):
            scales[neuron] += weights[j, neuron] ** 2
    for cell in range(len(cells)):
        for _ in range(winners):
            for neuron in range(size):
                fits[neuron] = 0
            for j in range(channels):
                rest = cells[cell, j] - rebuilt[cell, j]
                for neuron in range(size):
                    fits[neuron] += rest * weights[j, neuron]
            best, most = 0, np.float32(0)
            for neuron in range(size):
                if fits[neuron] ** 2 > most * scales[neuron]:
                    best, most = neuron, fits[neuron] ** 2 / scales[neuron]
            for j in range(channels):
                rebuilt[cell, j] += fits[best] / scales[best] * weights[j, best]
        for j in range(channels):
            left[cell] += (cells[cell, j] - rebuilt[cell, j]) ** 2
    return left
