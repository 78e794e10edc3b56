"""STS: whole actions, from both pathways' parts over about a second."""

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.recognition.layer import Layer

MEMORY = 0.9
"""The share of the past that is kept at each frame: a mean age of one window."""
_GROWTH = 0.08
_PRESENT = 0.4
_RATE = 0.5


class StsLayer(Layer):
    def __init__(self, side_width: int, budget: int, frozen: bool = False) -> None:
        super().__init__(2 * side_width, 1, budget, _GROWTH, frozen, beta=MEMORY, epsilon_best=_RATE)

    def sample(self, sides: Floats) -> Floats:
        """From the left and the mirrored right side's parts: the sample as seen, and its mirror image."""
        seen = self._sample(sides, 0.0, _PRESENT).reshape(2, 2, -1)
        return np.stack([seen, seen[:, ::-1]]).reshape(2, 2, -1)

    def learn(self, samples: Floats, distances: Floats, label: str | None) -> None:
        """Learns the facing that it knows better, so that an action needs its neurons only once."""
        facing = int(distances.min(axis=1).argmin()) if distances.size else 0
        self.network.learn_samples(samples[facing : facing + 1], label, distances[facing : facing + 1])
