"""The dots of a depth camera's projector, which is on in some pictures and off in others."""

import cv2
import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.kernel import kernel

_SPECK_LEVELS = 10
_STRIDE = 7
_MIN_SHARE = 0.0015
_ONE_SIDED = 4
"""Noise and motion make as many dark specks as bright ones."""
_TRACE_LEVELS = 3


def without_dots(previous: Pixels, current: Pixels) -> tuple[Pixels, Pixels]:
    """Both pictures, with the dots taken out of the one that alone has them."""
    brighter, darker = _count_specks(previous, current)
    if max(brighter, darker) < max(_MIN_SHARE * current.size / _STRIDE, _ONE_SIDED * min(brighter, darker), 8):
        return previous, current
    return (previous, _cleaned(current, previous)) if brighter > darker else (_cleaned(previous, current), current)


def _cleaned(dotted: Pixels, plain: Pixels) -> Pixels:
    """Specks of the difference are dots where the picture has a speck too; a thin limb is a line in both."""
    difference = cv2.subtract(dotted, plain)
    specks = cv2.subtract(difference, cv2.medianBlur(difference, 5))
    peaks = cv2.morphologyEx(dotted, cv2.MORPH_TOPHAT, np.ones((5, 5), np.uint8))
    calm = cv2.medianBlur(cv2.absdiff(dotted, plain), 5) < _SPECK_LEVELS
    specks = np.where(calm, specks, np.minimum(specks, peaks))
    return cv2.subtract(dotted, cv2.threshold(specks, _TRACE_LEVELS, 0, cv2.THRESH_TOZERO)[1])


@kernel
def _count_specks(previous: Pixels, current: Pixels) -> tuple[int, int]:
    """In a sample of the rows: the pixels that became much brighter, and darker, while those around did not."""
    brighter = darker = 0
    for y in range(2, current.shape[0] - 2, _STRIDE):
        for x in range(2, current.shape[1] - 2):
            step = np.int32(current[y, x]) - np.int32(previous[y, x])
            if abs(step) > _SPECK_LEVELS:
                around = 0
                for row, column in ((y - 2, x), (y + 2, x), (y, x - 2), (y, x + 2)):
                    beside = np.int32(current[row, column]) - np.int32(previous[row, column])
                    around += int(2 * abs(beside) > abs(step))
                brighter += int(around == 0 and step > 0)
                darker += int(around == 0 and step < 0)
    return brighter, darker
