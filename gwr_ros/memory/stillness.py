"""Spares the work of looking at a fixed camera's room ten times a second."""

import cv2
import numpy as np

from gwr_ros.arrays import Pixels

_SETTLED = 25
"""Frames without a great change after which no boundary can be pending."""
_STEP, _VISIBLE = 10, 20
"""Every tenth pixel is compared with the frame before, and has changed if it differs by so many grey levels."""
_NOTHING, _SOMEBODY = 0.01, 0.15
"""The share of pixels that may change in an empty room, and in one in which people move."""
_LOOK_EVERY = {True: 5, False: 2}


class Stillness:
    def __init__(self) -> None:
        self._pixels: Pixels = np.empty(0, np.uint8)
        self._frames = 0

    def may_skip(self, grey: Pixels, is_empty: bool) -> bool:
        pixels, before = grey[::_STEP, ::_STEP].copy(), self._pixels
        changed = np.count_nonzero(cv2.absdiff(pixels, before) > _VISIBLE) if before.shape == pixels.shape else np.inf
        is_settled = changed <= (_NOTHING if is_empty else _SOMEBODY) * pixels.size
        self._pixels, self._frames = pixels, self._frames + 1 if is_settled else 0
        return self._frames > _SETTLED and self._frames % _LOOK_EVERY[is_empty] > 0
