"""G1: a dictionary of what single cells look like, shared by all cells of a pathway."""

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.kernel import kernel
from gwr_ros.networks.gamma_context import GammaContext
from gwr_ros.recognition.layer import Layer
from gwr_ros.vision.descriptors.cells import GRID

_GROWTH = 0.15
_WINNERS = 24
_LESSONS = 3
"""Cells learnt a frame: those explained worst."""
_QUIET = 0.05


class CellLayer(Layer):
    """Passes on its winners' weights rather than their numbers, so the layers above stay valid while it grows."""

    def __init__(self, channels: int, budget: int) -> None:
        super().__init__(channels, GRID * GRID, budget, _GROWTH)

    def encode(self, context: GammaContext, cells: Floats, learn: bool) -> Floats:
        """The cells as this layer's neurons can express them."""
        flat = np.ascontiguousarray(cells).reshape(GRID * GRID, -1)
        samples = self._sample(context, flat, _QUIET)
        if learn and len(self.network) < self.network.settings.max_neurons // 2:
            self.network.learn_samples(samples)
        rebuilt = np.zeros_like(flat)
        if len(self.network):
            atoms = self.network.weights[:, 0]
            atoms = atoms / np.sqrt(np.einsum("ij,ij->i", atoms, atoms) + np.float32(1e-9))[:, None]
            missed = _pursue(flat, flat @ atoms.T, atoms, atoms @ atoms.T.copy(), _WINNERS, rebuilt)
            if learn:
                self.network.learn_samples(samples[missed.argsort(kind="stable")[-_LESSONS:]])
        return rebuilt.reshape(cells.shape)


@kernel
def _pursue(cells: Floats, fits: Floats, atoms: Floats, overlaps: Floats, winners: int, rebuilt: Floats) -> Floats:
    """Let each next winner explain what those before it left. Returns the square of what is left of each cell."""
    left, bits = np.zeros(len(cells), np.float32), fits.view(np.int32)
    for cell in range(len(cells)):
        for _ in range(winners):
            # Without its sign, a float orders as its bits do, and a maximum of integers vectorises.
            most = np.int64(0)
            for neuron in range(len(atoms)):
                most = max(most, (np.int64(bits[cell, neuron] & 0x7FFFFFFF) << 32) | neuron)
            best = most & 0xFFFFFFFF
            activity = fits[cell, best]
            for neuron in range(len(atoms)):
                fits[cell, neuron] -= activity * overlaps[best, neuron]
            for j in range(cells.shape[1]):
                rebuilt[cell, j] += activity * atoms[best, j]
        for j in range(cells.shape[1]):
            left[cell] += (cells[cell, j] - rebuilt[cell, j]) ** 2
    return left
