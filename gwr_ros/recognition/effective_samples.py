"""How much variety each label was taught with."""

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.labels import MAX_LABELS

TAKE_GAP = 20
"""Frames between two lessons of a label after which they belong to different takes."""
_TAKE_FRAMES = 25
_CROWDING, _FEW, _MANY = 0.06, 20, 500
"""A label's nearest neuron comes closer by this power of its variety, between these bounds."""


def crowding(variety: Array) -> Array:
    """The factor on each label's distance that takes back what it gained from having been shown more than others."""
    return np.asarray(np.minimum(np.maximum(variety, _FEW), _MANY) ** _CROWDING)


class EffectiveSamples:
    """Counts only the first frames of each take: a long one shows little of how others would act."""

    def __init__(self) -> None:
        self.frames: Array = np.zeros(MAX_LABELS, np.int64)
        self._label, self._serial, self._length = -1, 0, 0

    def is_open(self, serial: int) -> bool:
        """Whether the frame with this serial number, or one just before it, was a lesson."""
        return self._label >= 0 and serial - self._serial < 3

    def count(self, label: int, serial: int) -> None:
        """One lesson, of the frame with this serial number."""
        if label != self._label or abs(serial - self._serial) > TAKE_GAP or not self.frames[label]:
            self._length = 0
        self._label, self._serial, self._length = label, serial, self._length + 1
        self.frames[label] += self._length <= _TAKE_FRAMES
