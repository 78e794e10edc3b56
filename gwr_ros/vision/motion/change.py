"""What changed between two aligned pictures, other than light and noise."""

import numpy as np

from gwr_ros.arrays import Floats, Pixels
from gwr_ros.kernel import inlined, kernel

_BLOWN_OUT = 250
_SAMPLE_STEP = 13
_BINS = 512
"""Of an eighth of a grey level each. One more takes what is blown out."""


@kernel
def fit_exposure(previous: Pixels, current: Pixels) -> tuple[float, float, float, float]:
    """Gain and offset from the previous picture to the current, the noise that is left, and the contrast."""
    before, after = previous.ravel()[::_SAMPLE_STEP].copy(), current.ravel()[::_SAMPLE_STEP].copy()
    gain, offset, noise, reach, contrast = 1.0, 0.0, 0.0, 1e3, 0.0
    black = 0
    for i in range(before.size):
        black += after[i] == 0
    histogram, bins = np.zeros(_BINS + 1, np.int32), np.empty(before.size, np.uint32)
    for _ in range(4):
        n, sum_a, sum_b, sum_aa, sum_bb = 1e-9, 0.0, 0.0, 0.0, 0.0
        for i in range(before.size):
            a, b = float(before[i]), float(after[i])
            fits = 1.0 * ((min(a, b) > 0) & (max(a, b) < _BLOWN_OUT) & (abs(b - gain * a - offset) <= reach))
            n += fits
            sum_a += fits * a
            sum_b += fits * b
            sum_aa += fits * a * a
            sum_bb += fits * b * b
        if n < black / 3 or n < 20:
            # Mostly black, as in a depth picture: what is left may be all actor.
            return 1.0, 0.0, noise, 32.0
        spread_a, spread_b = sum_aa / n - (sum_a / n) ** 2, sum_bb / n - (sum_b / n) ** 2
        gain = np.sqrt((spread_b + 4) / (spread_a + 4))
        offset = (sum_b - gain * sum_a) / n
        contrast = max(contrast, np.sqrt(max(spread_b, 0.0)))
        histogram[:] = 0
        for i in range(before.size):
            eighths = np.int32(min(8 * abs(after[i] - gain * before[i] - offset), _BINS - 1))
            bins[i] = eighths if max(before[i], after[i]) < _BLOWN_OUT else _BINS
        for i in range(before.size):
            histogram[bins[i]] += 1
        median, seen, samples = 0, histogram[0], before.size - histogram[_BINS]
        while 2 * seen < samples:
            median += 1
            seen += histogram[median]
        noise = 1.48 * (median + 0.5) / 8
        reach = 3 * noise + 2
    return gain, offset, noise, contrast


@kernel
def measure_change(
    previous: Pixels, current: Pixels, gain: float, offset: float, span: float, floor: float, slack: float
) -> Floats:
    """From 0 to 1 a pixel: how far it differs beyond `floor` and beyond what a shift by `slack` pixels explains.

    A pixel counts in full at `span` grey levels beyond that.
    """
    height, width = current.shape
    change = np.zeros((height, width), np.float32)
    factor, shift, threshold = np.float32(gain), np.float32(offset), np.float32(floor)
    share, scale = np.float32(slack / 2), np.float32(1 / span)
    ceiling = min(np.float32(255), factor * np.float32(_BLOWN_OUT) + shift)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            expected = min(factor * np.float32(previous[np.uint64(y), np.uint64(x)]) + shift, ceiling)
            relief = min(_relief(current, y, x), _relief(previous, y, x))
            excess = (
                abs(min(np.float32(current[np.uint64(y), np.uint64(x)]), ceiling) - expected)
                - share * relief
                - threshold
            )
            change[np.uint64(y), np.uint64(x)] = min(max(excess * scale, np.float32(0)), np.float32(1))
    return change


@inlined
def _relief(picture: Pixels, y: int, x: int) -> np.float32:
    """Twice the slope; unlike a central difference, it is high on a thin line too."""
    row, column, middle = np.uint64(y), np.uint64(x), np.float32(picture[np.uint64(y), np.uint64(x)])
    across = abs(picture[row, np.uint64(x - 1)] - middle) + abs(picture[row, np.uint64(x + 1)] - middle)
    return np.float32(
        across + abs(picture[np.uint64(y - 1), column] - middle) + abs(picture[np.uint64(y + 1), column] - middle)
    )
