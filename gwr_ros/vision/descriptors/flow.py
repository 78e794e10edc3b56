"""The optical flow within a crop, as (rows, columns, 2), in the crop's pixels a frame period."""

import cv2
import numpy as np

from gwr_ros.arrays import Floats, Pixels
from gwr_ros.kernel import kernel
from gwr_ros.vision.descriptors.crop import SIDE, Crop

ROUNDS = (3, 2)
"""Of Lucas-Kanade, at a quarter and at half of the crop's size."""
DAMPING = 320.0


def optical_flow(crop: Crop) -> Floats:
    """A tenth of the cost of OpenCV's quickest dense flow at this size, and the cells tell actions apart as well."""
    return _forward(np.asarray(cv2.resize(_lucas_kanade(crop.picture, _followed(crop)), (SIDE, SIDE))), crop)


def _followed(crop: Crop) -> Pixels:
    """A runner moves too far for the flow to find, so it is left only the limbs' own motion."""
    if not crop.speed:
        return crop.before
    shift = np.array([[1, 0, crop.speed * crop.steps], [0, 1, 0]])
    return cv2.warpAffine(crop.before, shift, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)


def _forward(backward: Floats, crop: Crop) -> Floats:
    backward *= np.float32(-1 / crop.steps)
    if crop.speed:
        backward[..., 0] += crop.speed
    return backward


@kernel
def _lucas_kanade(picture: Pixels, before: Pixels) -> Floats:
    """Where each block of 4 by 4 pixels was before."""
    half, half_before = _halve(picture.astype(np.float32)), _halve(before.astype(np.float32))
    coarse, fine = np.zeros((SIDE // 8, SIDE // 8, 2), np.float32), np.empty((SIDE // 4, SIDE // 4, 2), np.float32)
    _refine(_halve(half), _halve(half_before), coarse, ROUNDS[0])
    for row in range(len(fine)):
        for column in range(len(fine)):
            for axis in range(2):
                fine[row, column, axis] = 2 * coarse[row // 2, column // 2, axis]
    _refine(half, half_before, fine, ROUNDS[1])
    return fine * np.float32(2)


@kernel
def _halve(picture: Floats) -> Floats:
    half = np.empty((len(picture) // 2, len(picture) // 2), np.float32)
    for y in range(len(half)):
        for x in range(len(half)):
            upper, lower = picture[2 * y], picture[2 * y + 1]
            half[y, x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) / np.float32(4)
    return half


@kernel
def _refine(picture: Floats, before: Floats, shifts: Floats, rounds: int) -> None:
    """Improve the shift of each block of 2 by 2 pixels, by least squares over it and the blocks around."""
    size, blocks = len(picture), len(shifts)
    terms = np.zeros((blocks + 2, blocks + 2, 5), np.float32)
    for _ in range(rounds):
        for row in range(blocks):
            for column in range(blocks):
                u, v = shifts[row, column, 0], shifts[row, column, 1]
                across, down = int(np.floor(u)), int(np.floor(v))
                right, low = np.float32(u - across), np.float32(v - down)
                xx = xy = yy = xe = ye = np.float32(0)
                for y in range(max(2 * row, 1, -down), min(2 * row + 2, size - 1, size - 1 - down)):
                    for x in range(max(2 * column, 1, -across), min(2 * column + 2, size - 1, size - 1 - across)):
                        a, b = before[y + down, x + across], before[y + down, x + across + 1]
                        c, d = before[y + down + 1, x + across], before[y + down + 1, x + across + 1]
                        upper, lower = a + right * (b - a), c + right * (d - c)
                        error = upper + low * (lower - upper) - picture[y, x]
                        slope_x = (picture[y, x + 1] - picture[y, x - 1] + b - a + d - c) / np.float32(4)
                        slope_y = (
                            picture[y + 1, x] - picture[y - 1, x] + np.float32(2) * (lower - upper)
                        ) / np.float32(4)
                        xx, xy, yy = xx + slope_x * slope_x, xy + slope_x * slope_y, yy + slope_y * slope_y
                        xe, ye = xe + slope_x * error, ye + slope_y * error
                own = terms[row + 1, column + 1]
                own[0], own[1], own[2], own[3], own[4] = xx, xy, yy, xx * u + xy * v - xe, xy * u + yy * v - ye
        _solve(terms, shifts)


@kernel
def _solve(terms: Floats, shifts: Floats) -> None:
    for row in range(len(shifts)):
        for column in range(len(shifts)):
            xx, xy, yy = np.float32(DAMPING), np.float32(0), np.float32(DAMPING)
            xe, ye = xx * shifts[row, column, 0], yy * shifts[row, column, 1]
            for y in range(3):
                for x in range(3):
                    weight, near = np.float32((1 + y % 2) * (1 + x % 2)), terms[row + y, column + x]
                    xx, xy, yy = xx + weight * near[0], xy + weight * near[1], yy + weight * near[2]
                    xe, ye = xe + weight * near[3], ye + weight * near[4]
            determinant = xx * yy - xy * xy
            shifts[row, column, 0] = (yy * xe - xy * ye) / determinant
            shifts[row, column, 1] = (xx * ye - xy * xe) / determinant
