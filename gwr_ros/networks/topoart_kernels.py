"""The loops of TopoART over complement-coded samples and the boxes of its categories."""

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel

ALPHA = 0.001
_CHUNK = 512


@kernel
def overhang(coded: Floats, weight: Floats, limit: float) -> float:
    """By how much the smallest box around the sample and the category misses a perfect match; gives up past `limit`."""
    total = 0.0
    for start in range(0, len(coded), _CHUNK):
        ours, theirs = coded[start : start + _CHUNK], weight[start : start + _CHUNK]
        part = np.float32(0)
        for i in range(len(ours)):
            excess = ours[i] - theirs[i]
            part += excess if excess > 0 else np.float32(0)
        total += float(part)
        if total > limit:
            break
    return total


@kernel
def find_winners(
    coded: Floats,
    weights: Floats,
    sums: Array,
    first: int,
    first_best: int,
    size: int,
    rho_best: float,
    rho_second: float,
) -> tuple[int, int]:
    """The rows of highest choice among those that match, or -1. Ties go to the newest.

    The second-best is sought from the row `first` on, the best from `first_best` on.
    """
    length = len(coded) // 2
    limit_best, limit_second = length * (1 - rho_best), length * (1 - rho_second)
    best = second = -1
    best_choice = second_choice = -1.0
    for row in range(first, size):
        missed = overhang(coded, weights[row], limit_second)
        if missed > limit_second:
            continue
        rival, choice = row, (length - missed) / (ALPHA + sums[row])
        if row >= first_best and missed <= limit_best and choice >= best_choice:
            best, rival, best_choice, choice = row, best, choice, best_choice
        if choice > second_choice or (choice == second_choice and rival > second):
            second, second_choice = rival, choice
    return best, second


@kernel
def adapt(coded: Floats, weight: Floats, beta: float) -> float:
    """Stretch a box by the share `beta` of the way to the sample. Returns the new sum of its weights."""
    keep, total = np.float32(1 - beta), 0.0
    for i in range(len(coded)):
        shared = coded[i] if coded[i] < weight[i] else weight[i]
        weight[i] = shared + keep * (weight[i] - shared)
        total += weight[i]
    return total


@kernel
def activations(coded: Floats, weights: Floats, out: Array) -> None:
    """The prediction activation of the first rows: 1 inside a box, less the farther outside, whatever its size."""
    for row in range(len(out)):
        out[row] = 1 - overhang(weights[row], coded, np.inf) / (len(coded) // 2)
