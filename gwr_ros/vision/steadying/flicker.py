"""The bands that a flickering lamp draws across a rolling shutter's rows."""

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.kernel import kernel

_STRIPS = 8
_MIN_DEPTH = 0.008
"""Standard deviation of the rows' gains."""
_MAX_DISAGREEMENT, _MAX_ROUGHNESS = 0.3, 0.4
"""Of that depth: among the strips of a row, and from one row to the next."""
_MIN_BANDED_ROWS = 0.45
"""The share of the rows that are off by half that depth. Under a sine it is 0.77."""
_FORGETTING = 0.1
_LASTING_FRAMES = 10
_BLOWN_OUT = 250


class FlickerFilter:
    """Gives each row the brightness that it had in the picture before."""

    def __init__(self, rows: int) -> None:
        self._quiet_for = _LASTING_FRAMES
        self._mean_gains = np.zeros(rows, np.float32)

    def steady(self, previous: Pixels, grey: Pixels) -> Pixels:
        """Returns `grey` itself if it has no bands."""
        active = self._quiet_for < _LASTING_FRAMES
        # Every fourth row is enough to see that there are none.
        if not (active or _has_bands(*_row_gains(previous, grey, 4), 4)):
            return grey
        gains, disagreement = _row_gains(previous, grey, 1)
        banded = _has_bands(gains, disagreement, 1)
        self._quiet_for = 0 if banded else self._quiet_for + 1
        if not (banded or (active and disagreement < _MIN_DEPTH)):
            return grey
        gains = np.asarray(cv2.blur(gains - gains.mean(), (1, 3)), np.float32).ravel()
        # The bands of the first picture would otherwise stay for ever.
        self._mean_gains += _FORGETTING * (gains - self._mean_gains)
        return _relit(grey, previous, np.exp(_FORGETTING * self._mean_gains - gains))


@kernel
def _has_bands(gains: Floats, disagreement: float, stride: int) -> bool:
    """A tilt changes rows too, but only the few at the scene's edges: sharply, and differently along each row."""
    depth = gains.std()
    if len(gains) < 8 or depth < _MIN_DEPTH:
        return False
    if (np.abs(gains - gains.mean()) > depth / 2).sum() < _MIN_BANDED_ROWS * len(gains):
        return False
    roughness = (gains[2:] - 2 * gains[1:-1] + gains[:-2]).std() / stride
    return bool(disagreement < _MAX_DISAGREEMENT * depth and roughness < _MAX_ROUGHNESS * depth)


@kernel
def _row_gains(previous: Pixels, current: Pixels, stride: int) -> tuple[Floats, float]:
    """The logarithm of each row's gain, as the median over its strips; and how far the strips typically differ."""
    rows, width = len(current) // stride, current.shape[1] // _STRIPS
    gains, ratios, disagreement = np.zeros(rows, np.float32), np.empty(_STRIPS, np.float32), 0.0
    for row in range(rows):
        count = 0
        for strip in range(_STRIPS):
            old, new = previous[row * stride, strip * width :], current[row * stride, strip * width :]
            before = after = np.int32(0)
            for x in range(width):
                usable = np.int32(max(old[x], new[x]) < _BLOWN_OUT)
                before, after = np.int32(before + usable * old[x]), np.int32(after + usable * new[x])
            if min(before, after) > 8 * width:
                place = count
                while place and ratios[place - 1] > after / before:
                    ratios[place] = ratios[place - 1]
                    place -= 1
                ratios[place], count = after / before, count + 1
        if count > 2:
            gains[row] = np.log((ratios[count // 2] + ratios[(count - 1) // 2]) / 2)
            disagreement += min(ratios[count // 2 + 1] - ratios[(count - 1) // 2 - 1], 0.1) / 2 / rows
    return gains, disagreement


@kernel
def _relit(picture: Pixels, previous: Pixels, gains: Array) -> Pixels:
    relit = np.empty_like(picture)
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            value = min(picture[y, x] * np.float32(gains[y]) + np.float32(0.5), np.float32(255))
            # What a bright band blew out was at least this bright, and most likely as before.
            relit[y, x] = max(value, np.float32(previous[y, x])) if picture[y, x] >= _BLOWN_OUT else value
    return relit
