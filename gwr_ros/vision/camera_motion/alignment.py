"""Kernels that line two pictures up by a robust Gauss-Newton fit of their grey levels."""

import math

import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.kernel import inlined, kernel

X, Y, _GREY, _SLOPE_X, _SLOPE_Y, _PIXELS_A_LEVEL = range(6)
"""The columns of a point. Its place counts from the middle of the picture."""
_DAMPING = 1e-3


@kernel
def pick_points(picture: Pixels, spacing: int, ignore: Array, faint: float) -> Floats:
    """The steepest pixel of each square outside the boxes `ignore`; slopes below `faint` count for little."""
    height, width = picture.shape
    points, count = np.empty((height * width // spacing**2, 6), np.float32), 0
    stride = 1 + spacing // 4
    samples = -(-spacing // stride)
    for top in range(1, height - spacing, spacing):
        for left in range(1, width - spacing, spacing):
            ignored = False
            for i in range(len(ignore)):
                ignored |= ignore[i, 0] - spacing < left < ignore[i, 2] and ignore[i, 1] - spacing < top < ignore[i, 3]
            if ignored:
                continue
            # One number ranks a pixel by its slope and then its place, so that no branch is mispredicted.
            steepest = 0
            for down in range(samples):
                for across in range(samples):
                    place = 16 * down + across
                    slope = _slope(picture, top + stride * down, left + stride * across)
                    steepest = max(steepest, 256 * slope + 255 - place)
            place = 255 - (steepest & 255)
            x, y = left + stride * (place & 15), top + stride * (place >> 4)
            slope_x = (np.float32(picture[y, x + 1]) - picture[y, x - 1]) / 2
            slope_y = (np.float32(picture[y + 1, x]) - picture[y - 1, x]) / 2
            points[count, X], points[count, Y], points[count, _GREY] = x - width / 2, y - height / 2, picture[y, x]
            points[count, _SLOPE_X], points[count, _SLOPE_Y] = slope_x, slope_y
            points[count, _PIXELS_A_LEVEL] = 1 / math.sqrt(slope_x * slope_x + slope_y * slope_y + faint * faint)
            count += 1
    return points[:count]


@inlined
def _slope(picture: Pixels, y: int, x: int) -> int:
    row, column = np.uint64(y), np.uint64(x)
    across = np.int64(picture[row, np.uint64(x + 1)]) - np.int64(picture[row, np.uint64(x - 1)])
    down = np.int64(picture[np.uint64(y + 1), column]) - np.int64(picture[np.uint64(y - 1), column])
    return int(abs(across) + abs(down))


@kernel
def refine(points: Floats, picture: Pixels, fit: Array, rounds: int, first_reach: float, last_reach: float) -> Floats:
    """Improve `fit`: zoom, roll, two shifts, gain and offset. Points further out of line than the reach count little.

    Returns by how many pixels each point was out of line in the last round; 0 if it left the view.
    """
    height, width = picture.shape
    errors = np.zeros(len(points), np.float32)
    terms, system = np.empty((7, len(points)), np.float32), np.empty((6, 7))
    for turn in range(rounds):
        reach = first_reach + (last_reach - first_reach) * turn / max(rounds - 1, 1)
        for i in range(len(points)):
            x, y = points[i, X], points[i, Y]
            to_x = width / 2 + x + fit[0] * x - fit[1] * y + fit[2]
            to_y = height / 2 + y + fit[1] * x + fit[0] * y + fit[3]
            error = weight = 0.0
            if 0 <= to_x < width - 1 and 0 <= to_y < height - 1:
                column, row = int(to_x), int(to_y)
                right, low = to_x - column, to_y - row
                upper = (1 - right) * picture[row, column] + right * picture[row, column + 1]
                lower = (1 - right) * picture[row + 1, column] + right * picture[row + 1, column + 1]
                error = min(fit[4] * points[i, _GREY] + fit[5], 255.0) - (1 - low) * upper - low * lower
                weight = points[i, _PIXELS_A_LEVEL] / (1 + (error * points[i, _PIXELS_A_LEVEL] / reach) ** 2)
            errors[i] = abs(error) * points[i, _PIXELS_A_LEVEL]
            across, down = weight * fit[4] * points[i, _SLOPE_X], weight * fit[4] * points[i, _SLOPE_Y]
            terms[0, i], terms[1, i] = across * x + down * y, down * x - across * y
            terms[2, i], terms[3, i] = across, down
            terms[4, i], terms[5, i], terms[6, i] = -weight * points[i, _GREY], -weight, weight * error
        for j in range(6):
            for k in range(j, 7):
                total = np.float32(0)
                for i in range(len(points)):
                    total += terms[j, i] * terms[k, i]
                system[j, k] = total
            # Damping holds still whatever the picture does not pin down, such as a shift along its only edge.
            system[j, j] += _DAMPING * (system[j, j] + (len(points) + 1) * (width * width / 8 if j < 2 else 1))
        for j in range(6):
            for below in range(j + 1, 6):
                for k in range(below, 7):
                    system[below, k] -= system[j, below] / system[j, j] * system[j, k]
        for j in range(5, -1, -1):
            for k in range(j + 1, 6):
                system[j, 6] -= system[j, k] * system[k, 6]
            system[j, 6] /= system[j, j]
            fit[j] += system[j, 6]
    return errors
