"""What the last second looked like, and how near each label's neurons were."""

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel
from gwr_ros.labels import MAX_LABELS

POSE, MOTION, STS = range(3)
"""The voices: G2's two pathways, and STS."""
_KEPT = np.array([0.915, 0.65])
"""The share of the past that is kept at each frame: a mean age of about one window, and of two frames."""
_LONG, _SHORT = range(2)
_FAR = 2.0
"""The squared distance between two samples that have nothing in common."""
_CHANGE = 0.25
"""Less than this also happens between the phases of one gesture."""


class Recent:
    """Running means over a long and a short time. When the action plainly changes, the short one replaces the long."""

    def __init__(self, width: int) -> None:
        self._now = np.zeros((3, MAX_LABELS))
        self._patterns = np.zeros((2, width), np.float32)
        self._distances, self._strengths = np.zeros((2, 3, MAX_LABELS)), np.zeros((2, MAX_LABELS))

    @property
    def pattern(self) -> Floats:
        """The sum of G1's output."""
        return np.asarray(self._patterns[_LONG])

    def distances(self, labels: int) -> Array:
        """For each voice, the mean distance to each label's nearest neuron."""
        return self._distances[_LONG, :, :labels]

    def has_seen(self, label: int) -> bool:
        return bool(self._strengths[_LONG, label])

    def reset(self) -> None:
        self._patterns[:], self._distances[:], self._strengths[:] = 0, 0, 0

    def forget(self, label: int) -> None:
        self._distances[..., label], self._strengths[:, label] = 0, 0

    def gather(self, voice: int, distances: Floats, owners: Array, labels: int) -> None:
        """Take in a layer's distances for this frame: two of a pathway's four corners, or both facings in STS."""
        _gather(distances, owners, voice == STS, self._now[voice, :labels])

    def add(self, pattern: Floats, labels: int, may_change: bool) -> None:
        """End the frame. It counts by how much there was to see in it."""
        gain = _add(pattern, self._now, self._patterns, self._distances, self._strengths, _KEPT, labels)
        if may_change and gain > _CHANGE:
            for means in (self._patterns, self._distances, self._strengths):
                means[_LONG] = means[_SHORT]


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
def _add(
    pattern: Floats, now: Array, patterns: Floats, distances: Array, strengths: Array, kept: Array, labels: int
) -> float:
    """Returns by how much the last few frames' parts prefer another label to the one that has led so far."""
    strength = 1e-9
    for j in range(len(pattern)):
        strength += pattern[j] ** 2
    for span in range(2):
        for j in range(len(pattern)):
            patterns[span, j] = kept[span] * patterns[span, j] + pattern[j]
        for label in range(labels):
            strengths[span, label] = kept[span] * strengths[span, label] + strength
            for voice in range(3):
                step = now[voice, label] - distances[span, voice, label]
                distances[span, voice, label] += step * strength / strengths[span, label]
    least_long = least_short = np.inf
    leaders_short = 0.0
    for label in range(labels):
        now[POSE, label] = now[MOTION, label] = now[STS, label] = 0
        long = distances[_LONG, POSE, label] + distances[_LONG, MOTION, label]
        short = distances[_SHORT, POSE, label] + distances[_SHORT, MOTION, label]
        least_short = min(least_short, short)
        if long < least_long:
            least_long, leaders_short = long, short
    return leaders_short - least_short
