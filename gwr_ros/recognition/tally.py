"""G2's readings of one track's present movement, and whether they say that another has begun."""

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.kernel import kernel
from gwr_ros.recognition.labelled_layer import SCORE

MEAN_FRAMES, LATELY_FRAMES = 14, 2
FADED, RISEN = 0.3, 2.0
"""The action has changed when the leading label's score has lately fallen to this share of its mean, or when another
label's has risen to this many times both its own mean and the leader's score."""
TELLING_SCORE = 0.12
"""Lower scores come and go by chance."""


class Tally:
    def __init__(self) -> None:
        self.reading: Floats = np.zeros((3, 0), np.float32)
        """The mean over the movement, or over its last second and a half."""
        self.revision = -1
        self.changed = False
        self._lately, self._frames = self.reading[SCORE], 0

    def add(self, reading: Floats, age: int, revision: int) -> None:
        """What G2 said at another `revision` is no longer what it would say."""
        if revision != self.revision or reading.shape != self.reading.shape:
            self.reading, self._lately, self._frames, self.revision = reading.copy(), reading[SCORE].copy(), 0, revision
        self._frames = min(self._frames + 1, age, MEAN_FRAMES)
        self.changed = _add(reading, self.reading, self._lately, self._frames)

    def restart(self) -> None:
        self._frames = 0


@kernel
def _add(reading: Floats, mean: Floats, lately: Floats, frames: int) -> bool:
    leader = 0
    for label in range(len(lately)):
        for row in range(len(reading)):
            mean[row, label] += (reading[row, label] - mean[row, label]) / frames
        lately[label] += (reading[SCORE, label] - lately[label]) / min(frames, LATELY_FRAMES)
        leader = label if mean[SCORE, label] > mean[SCORE, leader] else leader
    for label in range(len(lately)):
        rival = 0.0 if label == leader else lately[leader]
        if lately[label] > RISEN * max(mean[SCORE, label], rival, TELLING_SCORE):
            return True
    return bool(mean[SCORE, leader] > TELLING_SCORE and lately[leader] < FADED * mean[SCORE, leader])
