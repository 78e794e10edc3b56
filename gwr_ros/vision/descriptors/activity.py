"""How much a body moves."""

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.kernel import kernel
from gwr_ros.vision.descriptors.crop import SIDE

MOVING = 0.15
"""The activity above which someone moves, rather than sways."""
_LIMB_AREA = 0.008
"""In squared body lengths: about a hand at two moments."""
_BINS, _BINS_A_PIXEL = 256, 20


def measure_activity(flow: Floats, figure: Floats, body_length: float) -> float:
    """The mean speed of the fastest limb's worth of a crop, in body lengths a second.

    A sway moves much of the body slowly and a gesture little of it fast, so a mean over all would confuse them.
    """
    return _fastest_mean(flow, figure, max(_LIMB_AREA * body_length**2, 1.0)) / body_length / FRAME_PERIOD


@kernel
def _fastest_mean(flow: Floats, figure: Floats, pixels: float) -> float:
    counts = np.zeros(_BINS)
    for y in range(SIDE):
        for x in range(SIDE):
            if figure[y, x] > 0:
                speed = np.sqrt(flow[y, x, 0] ** 2 + flow[y, x, 1] ** 2)
                counts[min(int(speed * _BINS_A_PIXEL + 0.5), _BINS - 1)] += figure[y, x]
    total, wanted = 0.0, pixels
    for index in range(_BINS - 1, 0, -1):
        taken = min(counts[index], wanted)
        total += taken * index / _BINS_A_PIXEL
        wanted -= taken
    return total / pixels
