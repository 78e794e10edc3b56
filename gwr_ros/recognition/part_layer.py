"""G2: the parts of actions, each a few frames of a corner of the attended square."""

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel
from gwr_ros.networks.gamma_context import GammaContext
from gwr_ros.networks.vocabulary import UNLABELLED
from gwr_ros.recognition.labelled_layer import LabelledLayer
from gwr_ros.vision.descriptors.cells import GRID

PART = 4
"""Cells a side; the four corners overlap."""
_QUIET = 0.2


class PartLayer(LabelledLayer):
    """The upper or the lower corners of one pathway.

    The right corner is seen in a mirror, so what one side learns the other knows.
    """

    def __init__(self, mirror: Array, upper: bool, budget: int, growth: float) -> None:
        cells = np.arange(GRID * GRID * len(mirror)).reshape(GRID, GRID, -1)
        band = cells[:PART] if upper else cells[-PART:]
        self._corners = np.stack([band[:, :PART], band[:, ::-1, mirror][:, :PART]]).reshape(2, -1)
        super().__init__(self._corners.shape[1], 2, budget, growth, grow_on_error=False)

    def sample(self, context: GammaContext, cells: Floats) -> Floats:
        return self._sample(context, cells.ravel()[self._corners], _QUIET)

    def learn(self, samples: Floats, distances: Floats, label: str | None) -> None:
        network = self.network
        if label is not None:
            # Actions share parts. Each keeps its own copy, or the later one would only add to the earlier's votes.
            distances = _without_others(distances, network.owners, network.vocabulary.find(label))
        super().learn(samples, distances, label)

    def pool(self, samples: Floats, distances: Floats | None) -> Floats:
        """Each corner's winner, its weights summed over 2x2 cells; without `distances`, the samples' own."""
        if distances is not None and len(self.network):
            samples = self.network.weights[distances.argmin(axis=1)]
        return _pool(samples)


@kernel
def _without_others(distances: Floats, owners: Array, label: int) -> Floats:
    own = np.empty(distances.shape, np.float32)
    for side in range(len(own)):
        for neuron in range(len(owners)):
            foreign = owners[neuron] != label and owners[neuron] != UNLABELLED
            own[side, neuron] = np.inf if foreign else distances[side, neuron]
    return own


@kernel
def _pool(samples: Floats) -> Floats:
    channels = samples.shape[2] // PART**2
    pooled = np.zeros((len(samples), (PART // 2) ** 2 * channels), np.float32)
    for side in range(len(samples)):
        for cell in range(PART**2):
            block = cell // PART // 2 * (PART // 2) + cell % PART // 2
            for channel in range(channels):
                pooled[side, block * channels + channel] += samples[side, 0, cell * channels + channel]
    return pooled
