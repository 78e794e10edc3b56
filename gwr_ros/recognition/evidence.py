"""Weighs what G2, STS and the read-out say into one probability a label, and a novelty."""

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.recognition.layer import FAR
from gwr_ros.recognition.contract import Verdict

MEMORY = 0.9
"""The share of the past that is kept at each frame: a mean age of one window."""
_SILENCED = {
    "g2_bypassed": (1, 0, 0, 1),
    "sts_bypassed": (1, 1, 1, 0),
    "all_bypassed": (1, 0, 0, 0),
    "label_matrix": (0, 0, 0, 1),
    "no_readout": (0, 1, 1, 1),
}
_WEIGHTS = (40.0, 24.0, 24.0, 12.0)
"""Of the read-out, G2's pose and motion parts, and STS."""


class Evidence:
    def __init__(self, ablation: str | None) -> None:
        self._weights = np.multiply(_WEIGHTS, _SILENCED.get(ablation or "", 1))
        self.reset()

    def reset(self) -> None:
        self._distances: Array = np.zeros((3, 0))
        """For the pose parts, the motion parts and STS: the recent mean distance to each label's nearest neuron."""
        self._strengths: Array = np.zeros(0)

    def add(self, nearest: Floats, strength: float) -> None:
        """One frame's distances as (layer, side, label); frames with more in them count more."""
        self._widen(nearest.shape[2])
        now = np.vstack([nearest[:-1].reshape(2, 4, -1).mean(axis=1), nearest[-1].min(axis=0)]) if nearest.size else 0
        self._strengths = MEMORY * self._strengths + strength + 1e-9
        self._distances += (now - self._distances) * (strength + 1e-9) / self._strengths

    def forget(self, label: int) -> None:
        self._strengths[label : label + 1], self._distances[:, label : label + 1] = 0, FAR

    def weigh(self, linear: Floats, lessons: Array) -> Verdict:
        self._widen(len(lessons))
        known = lessons > 0
        if not known.any():
            return Verdict(np.zeros(len(lessons)), 1.0)
        distances = self._distances[:, : len(lessons)]
        self.debug = (linear, distances.copy(), lessons)
        scores = np.where(known, self._weights @ np.vstack([linear, -distances]), -np.inf)
        odds = np.exp(scores - scores.max())
        gap = distances[:2, scores.argmax()].mean()
        return Verdict(odds / odds.sum(), float(min(gap, 1.0)))

    def _widen(self, labels: int) -> None:
        extra = labels - len(self._strengths)
        if extra > 0:
            self._strengths = np.pad(self._strengths, (0, extra))
            self._distances = np.pad(self._distances, ((0, 0), (0, extra)), constant_values=FAR)
