"""Bring pictures of more than 8 bits, whose range nobody declares, into 8 bits."""

import numpy as np

from gwr_ros.arrays import Array, Pixels

_SAMPLES = 4096
_OUTLIERS = 0.005
_FARTHEST_GREY = 16


def stretch(values: Array) -> Pixels:
    """Spread the values that occur over 0..255. NaN becomes black."""
    low, high = _range(_sample(values))
    if low == high:
        return np.where(values > 0, 128, 0).astype(np.uint8)
    return _rescale(values, low, high, 0)


def depth_to_grey(depth: Array) -> Pixels:
    """Near is bright and far is dark, so that holes (0, NaN, infinity) are black and pass for background."""
    sample = _sample(depth)
    near, far = _range(sample[sample > 0])
    measured = (depth > 0) & np.isfinite(depth)
    grey = np.uint8(128) if near == far else _rescale(depth, far, near, _FARTHEST_GREY)
    return np.asarray(grey * measured, np.uint8)


def _sample(values: Array) -> Array:
    stride = max(int((values.shape[0] * values.shape[1] / _SAMPLES) ** 0.5), 1)
    sample = values[::stride, ::stride].ravel()
    return np.asarray(sample[np.isfinite(sample)])


def _range(sample: Array) -> tuple[float, float]:
    """Leaves out a few values at each end, so that one hot pixel does not make the picture flicker."""
    if not sample.size:
        return 0.0, 0.0
    ordered = np.sort(sample)
    cut = int(_OUTLIERS * ordered.size)
    if ordered[cut] == ordered[-1 - cut]:
        cut = 0
    return float(ordered[cut]), float(ordered[-1 - cut])


def _rescale(values: Array, dark: float, bright: float, floor: int) -> Pixels:
    with np.errstate(all="ignore"):
        scaled = values.astype(np.float32)
        scaled -= np.float32(dark)
        scaled *= np.float32((255 - floor) / (bright - dark))
        scaled += np.float32(floor + 0.5)
        # Unlike clip, these two also replace NaN.
        np.fmax(scaled, np.float32(floor), out=scaled)
        np.fmin(scaled, np.float32(255), out=scaled)
    return scaled.astype(np.uint8)
