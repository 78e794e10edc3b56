"""The part of a standing body that does not move at all."""

import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.kernel import kernel

_MIN_SHARE, _MIN_EDGES = 0.3, 2.0
"""The upright edges that a row needs: as a share of the figure's own, and in grey levels a pixel."""
_MAX_LEGS, _MAX_HEAD = 1.2, 0.25
"""Of the figure's height."""


@kernel
def standing_extent(picture: Pixels, left: float, top: float, right: float, bottom: float) -> tuple[float, float]:
    """The top and bottom of a figure, followed on for as long as its column has more upright edges than those beside.

    Someone who stands and gestures moves neither legs nor head, but a detector's box has both.
    """
    rows, columns = picture.shape
    height, width = bottom - top, right - left
    first, last = max(int(left), 1), min(int(right) + 1, columns - 1)
    start, end = max(int(left - width / 2), 1), min(int(right + width / 2) + 1, columns - 1)
    excess = np.zeros(rows)
    for y in range(max(int(top - _MAX_HEAD * height), 0), min(int(bottom + _MAX_LEGS * height) + 1, rows)):
        within = around = 0
        for x in range(start, end):
            slope = max(int(abs(np.int64(picture[y, x + 1]) - np.int64(picture[y, x - 1]))) - 4, 0)
            within += slope * (first <= x < last)
            around += slope
        excess[y] = within / max(last - first, 1) - (around - within) / max(end - start - last + first, 1)
    upper, lower = min(max(int(top), 0), rows - 1), min(max(int(bottom), 0), rows - 1)
    bar = max(_MIN_SHARE * excess[upper : lower + 1].mean(), _MIN_EDGES)
    return top - _reach(excess[:upper][::-1].copy(), bar), bottom + _reach(excess[lower + 1 :], bar)


@kernel
def _reach(excess: Array, bar: float) -> int:
    best, total, reach = 0.0, 0.0, 0
    for i in range(len(excess)):
        total += min(excess[i] - bar, bar)
        if total > best:
            best, reach = total, i + 1
    return reach
