"""STS: whole bodies over a few frames, from both pathways' parts."""

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.networks.gamma_context import GammaContext
from gwr_ros.recognition.labelled_layer import LabelledLayer

_GROWTH = 0.08
_QUIET = 0.1


class StsLayer(LabelledLayer):
    def __init__(self, side_width: int, budget: int) -> None:
        super().__init__(2 * side_width, 1, budget, _GROWTH)

    def sample(self, context: GammaContext, sides: Floats) -> Floats:
        """From the left and the mirrored right side's parts: the sample as seen, and its mirror image."""
        seen = self._sample(context, sides, _QUIET).reshape(1, 2, 2, -1)
        return np.concatenate([seen, seen[:, :, ::-1]]).reshape(2, 2, -1)

    def learn(self, samples: Floats, distances: Floats, label: str | None) -> None:
        """Learns the facing that it knows better, so that an action needs its neurons only once."""
        facing = int(distances.min(axis=1).argmin()) if distances.size else 0
        super().learn(samples[facing : facing + 1], distances[facing : facing + 1], label)
