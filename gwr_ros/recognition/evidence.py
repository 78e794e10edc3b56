"""Weighs what G2, STS and the read-out say into one probability a label, and a novelty."""

import math

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel
from gwr_ros.labels import MAX_LABELS
from gwr_ros.recognition.ablations import VOICES
from gwr_ros.recognition.contract import Verdict
from gwr_ros.recognition.readout import LESSONS, SCORE, SPREAD, TURNED, UNLIKENESS

MEMORY = 0.915
"""The share of the past that is kept at each frame: a mean age of about one window."""
POSE, MOTION, STS = range(3)
_FAR = 2.0
"""The squared distance between two samples that have nothing in common."""
_WEIGHTS = (1.0, 0.3, 0.35, 0.1)
"""Of the read-out, the pose parts, the motion parts and STS."""
_FULL_LEAD = 0.09
_SAME_POSTURE = 0.1
_SHARPNESS, _HALF_SHARP_LESSONS = 85.0, 400
"""Scores become log odds by a factor that grows with all that was taught."""


class Evidence:
    """The recent mean distance to each label's nearest neuron, in G2's two pathways and in STS."""

    def __init__(self, ablation: str | None) -> None:
        self._weights = np.multiply(_WEIGHTS, VOICES.get(ablation or "", 1))
        self._now = np.zeros((3, MAX_LABELS))
        self._distances, self._strengths = self._now.copy(), np.zeros(MAX_LABELS)

    def reset(self) -> None:
        self._distances[:], self._strengths[:] = 0, 0

    def forget(self, label: int) -> None:
        self._distances[:, label], self._strengths[label] = 0, 0

    def gather(self, voice: int, distances: Floats, owners: Array, labels: int) -> None:
        """Take in a layer's distances for this frame: two of a pathway's four corners, or both facings in STS."""
        _gather(distances, owners, voice == STS, self._now[voice, :labels])

    def add(self, strength: float, labels: int) -> None:
        """End the frame. It counts by how much there was to see in it."""
        _add(self._now, self._distances, self._strengths, strength + 1e-9, labels)

    def weigh(self, reading: Array, variety: Array) -> Verdict:
        lessons = reading[LESSONS]
        if not lessons.any():
            return Verdict(np.zeros(len(lessons)), 1.0)
        distances = self._distances[:, : len(lessons)]
        scores = self._weights[0] * reading[SCORE] - self._weights[1:] @ distances
        scores[lessons == 0] = -np.inf
        best, total = int(scores.argmax()), lessons.sum()
        # A label's mirror twin is no real rival.
        leads = scores[best] - scores + _FULL_LEAD * np.maximum(reading[TURNED] - reading[TURNED, best], 0)
        odds = np.exp(-_SHARPNESS * total / (total + _HALF_SHARP_LESSONS) * leads)
        leads[best] = np.inf
        novelty = _novelty(
            distances[:, best].tolist(), reading[:, best].tolist(), float(leads.min()), int(variety[best])
        )
        posture_odds = (float(distances[POSE, best]) / _SAME_POSTURE) ** 4
        return Verdict(odds / odds.sum(), novelty if self._strengths[best] else 1.0, posture_odds / (1 + posture_odds))


def _novelty(distances: list[float], reading: list[float], lead: float, variety: int) -> float:
    """A logistic fit of "untaught" to how far the best label is, for how much it varies and how often it was shown.

    An untaught action also tends to fall between two labels, and so gives the best one a small lead.
    """
    log_odds = (
        0.8 * math.log(distances[POSE] + 0.01)
        + 1.6 * math.log(distances[STS] + 0.01)
        + 1.8 * math.log(reading[UNLIKENESS] + 0.005)
        - 4.5 * math.log(min(reading[SPREAD], 0.25) + 0.03 + 0.375 / max(variety, 25))
        + math.log(variety / (variety + 170))
        - math.log(min(lead, _FULL_LEAD) + 0.005)
        - 1.4
    )
    return 1 / (1 + math.exp(-log_odds))


@kernel
def _gather(distances: Floats, owners: Array, either: bool, now: Array) -> None:
    nearest = np.empty((2, len(now)), np.float32)
    for side in range(2):
        for label in range(len(now)):
            nearest[side, label] = _FAR
        for neuron in range(len(owners)):
            if 0 <= owners[neuron] < len(now):
                nearest[side, owners[neuron]] = min(nearest[side, owners[neuron]], distances[side, neuron])
    for label in range(len(now)):
        left, right = nearest[0, label], nearest[1, label]
        now[label] += min(left, right) if either else (left + right) / 4


@kernel
def _add(now: Array, distances: Array, strengths: Array, strength: float, labels: int) -> None:
    for label in range(labels):
        strengths[label] = MEMORY * strengths[label] + strength
        for voice in range(3):
            distances[voice, label] += (now[voice, label] - distances[voice, label]) * strength / strengths[label]
            now[voice, label] = 0
