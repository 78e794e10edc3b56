"""Finds the frame of a screen around something that moves."""

import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.kernel import kernel

_EDGE_LEVELS = 5
_CANDIDATES = 4
_MIN_SIDE_SUPPORT, _MIN_SUPPORT = 0.55, 0.78
"""The share of each side, and of all four on average, along which there must be an edge."""
_MIN_ASPECT, _MAX_ASPECT = 1.18, 2.0
_OVERSHOOT = 4
"""Pixels by which motion may seem to reach beyond the frame."""


@kernel
def enclosing_frame(picture: Pixels, inner: Array, max_width: int) -> Array:
    """Left, top, right and bottom of the best rectangle of straight edges around `inner`; zeros if there is none."""
    height, width = picture.shape
    upright, level = np.zeros((width, height + 1), np.int32), np.zeros((height, width + 1), np.int32)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            across = abs(np.int32(picture[y, x + 1]) - np.int32(picture[y, x - 1]))
            down = abs(np.int32(picture[y + 1, x]) - np.int32(picture[y - 1, x]))
            upright[x, y + 1] = upright[x, y] + (across > _EDGE_LEVELS + down)
            level[y, x + 1] = level[y, x] + (down > _EDGE_LEVELS + across)
    left, top = min(max(int(inner[0]), 0), width - 2), min(max(int(inner[1]), 0), height - 2)
    right, bottom = min(max(int(inner[2]), left), width - 2), min(max(int(inner[3]), top), height - 2)
    best, frame = _MIN_SUPPORT, np.zeros(4)
    for x0 in _lines(upright, top, bottom, left + _OVERSHOOT, right - max_width):
        for x1 in _lines(upright, top, bottom, right - _OVERSHOOT, left + max_width):
            for y0 in _lines(level, left, right, top + _OVERSHOOT - 1, bottom - max_width):
                for y1 in _lines(level, left, right, bottom - _OVERSHOOT + 1, top + max_width):
                    if y1 - y0 < 8 or not _MIN_ASPECT * (y1 - y0) <= x1 - x0 <= min(_MAX_ASPECT * (y1 - y0), max_width):
                        continue
                    sides = (
                        (upright[x0, y1 - 1] - upright[x0, y0 + 2]) / (y1 - y0 - 3),
                        (upright[x1, y1 - 1] - upright[x1, y0 + 2]) / (y1 - y0 - 3),
                        (level[y0, x1 - 1] - level[y0, x0 + 2]) / (x1 - x0 - 3),
                        (level[y1, x1 - 1] - level[y1, x0 + 2]) / (x1 - x0 - 3),
                    )
                    support = (sides[0] + sides[1] + sides[2] + sides[3]) / 4
                    if min(sides) > _MIN_SIDE_SUPPORT and support > best:
                        best, frame[0], frame[1], frame[2], frame[3] = support, x0, y0, x1, y1
    return frame


@kernel
def _lines(sums: Array, first: int, last: int, start: int, stop: int) -> Array:
    """From `start` towards `stop`, the lines with an edge along most of the stretch from `first` to `last`."""
    lines, count = np.empty(3 * _CANDIDATES, np.int64), 0
    for line in range(start, stop, 1 if stop > start else -1):
        if (
            0 < line < len(sums) - 1
            and count < len(lines)
            and sums[line, last + 1] - sums[line, first] > 0.3 * (last + 1 - first)
        ):
            lines[count], count = line, count + 1
    return lines[:count]
