"""Evidence that the camera rests, however much of the view a near person fills."""

import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.kernel import kernel

_BLOCK = 10
_CALM_SHARE, _RESTING_SHARE = 0.18, 0.12
"""Of all lit blocks, and of those with texture. On a drive or a pan both are next to nothing."""
_BLACK = 20
_CALM_VARIANCE, _MIN_TEXTURE, _RESTING_SHIFT = 3.0, 0.5, 0.3


@kernel
def background_rests(previous: Pixels, current: Pixels) -> bool:
    """Whether a good part of the view is just as it was, including texture that would show a shift either way."""
    lit = calm = textured = resting = 0
    for top in range(1, previous.shape[0] - _BLOCK, _BLOCK):
        for left in range(1, previous.shape[1] - _BLOCK, _BLOCK):
            xx = yy = xy = residual = black = count = 0.0
            for y in range(top, top + _BLOCK, 2):
                for x in range(left, left + _BLOCK, 2):
                    across = (float(previous[y, x + 1]) - float(previous[y, x - 1])) / 2
                    down = (float(previous[y + 1, x]) - float(previous[y - 1, x])) / 2
                    xx, yy, xy = xx + across * across, yy + down * down, xy + across * down
                    residual += (float(previous[y, x]) - float(current[y, x])) ** 2
                    black += previous[y, x] < _BLACK
                    count += 1
            if black < 0.3 * count:
                texture = ((xx + yy) / 2 - np.sqrt((xx - yy) ** 2 / 4 + xy * xy)) / count
                lit += 1
                calm += residual / count < _CALM_VARIANCE
                if texture > _MIN_TEXTURE:
                    textured += 1
                    resting += residual / count < _RESTING_SHIFT**2 * texture + 0.6 * _CALM_VARIANCE
    return calm > _CALM_SHARE * lit and resting > _RESTING_SHARE * textured + 1
