"""Spares the work of looking at an empty room ten times a second."""

import cv2
import numpy as np

from gwr_ros.arrays import Pixels

_SETTLED = 25
"""Frames without change after which no boundary can be pending."""
_LOOK_EVERY = 5
_STEP, _VISIBLE, _FEW = 10, 20, 0.01
"""The picture has changed if more than a few of every tenth pixel differ visibly."""


class Stillness:
    def __init__(self) -> None:
        self._pixels: Pixels = np.empty(0, np.uint8)
        self._frames = 0

    def may_skip(self, image: Pixels) -> bool:
        pixels, before = image[::_STEP, ::_STEP].copy(), self._pixels
        if before.shape == pixels.shape and np.count_nonzero(cv2.absdiff(pixels, before) > _VISIBLE) <= _FEW * pixels.size:
            self._frames += 1
        else:
            self._pixels, self._frames = pixels, 0
        return self._frames > _SETTLED and self._frames % _LOOK_EVERY > 0
