"""How much variety each label was taught with."""

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.labels import MAX_LABELS

_TAKE_FRAMES = 25
_CROWDING, _FEW, _MANY = 0.06, 20, 500
"""A label's nearest neuron comes closer by this power of its variety, between these bounds."""


def crowding(variety: Array) -> Array:
    """The factor on each label's distance that takes back what it gained from having been shown more than others."""
    return np.asarray(np.minimum(np.maximum(variety, _FEW), _MANY) ** _CROWDING)


class EffectiveSamples:
    """Counts only the first frames of each lesson: a long one shows little of how others would act."""

    def __init__(self) -> None:
        self.frames: Array = np.zeros(MAX_LABELS, np.int64)
        self._lengths: dict[str, int] = {}

    def count(self, label: int, lesson_id: str) -> None:
        """One more frame of this lesson."""
        self._lengths[lesson_id] = length = self._lengths.pop(lesson_id, 0) + 1
        self.frames[label] += length <= _TAKE_FRAMES or not self.frames[label]
        if len(self._lengths) > 2:  # the one being given, and one being learnt again
            del self._lengths[next(iter(self._lengths))]
