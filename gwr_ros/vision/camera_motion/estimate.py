"""How the camera moved between two pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.vision.camera_motion.alignment import X, pick_points, refine
from gwr_ros.vision.camera_motion.rest import background_rests

STILL: Array = np.eye(2, 3)
LEVELS = 4
_SPACINGS = (5, 4, 2, 1)
"""Pixels from one point to the next, at each level of the pyramid."""
_STILL_PIXELS = 0.1
_ASTRAY_PIXELS = 0.7
_MIN_SPREAD = 0.17
"""Of the view's width. Points all over the view spread by 0.29, those on a person by about 0.1."""
_LOST_SHARE = 0.3
_PLAIN_MAJORITY = 6


class Pyramid:
    """A picture and its halvings, which are made only when asked for: a camera at rest needs none."""

    def __init__(self, picture: Pixels) -> None:
        self._levels = [picture]
        self.mean = cv2.mean(picture)[0]

    def __getitem__(self, level: int) -> Pixels:
        while len(self._levels) <= level:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        return self._levels[level]


@dataclass(frozen=True)
class CameraMotion:
    warp: Array
    """The 2x3 map from the previous picture's pixels to the current one's."""
    slack: float = 0.0
    """Pixels by which the background may still be out of line after the warp, as through parallax."""
    lost: bool = False
    """Whether no warp lines the background up, as at a cut or on a fast drive."""

    @property
    def moved(self) -> bool:
        return self.warp is not STILL


def estimate_camera_motion(
    previous: Pyramid, current: Pyramid, ignore: Array, gain: float, noise: float
) -> CameraMotion:
    """Align two pyramids on their edges outside the boxes `ignore` (rows of left, top, right, bottom).

    `gain` and `noise` are first guesses.
    """
    height, width = previous[0].shape
    faint = 1.5 + 2 * noise
    points = pick_points(previous[0], _SPACINGS[0], ignore, faint)
    fit = np.array([0, 0, 0, 0, gain, 0.0])
    unmoved = refine(points, current[0], fit, 1, 0.4, 0.4)
    if _shows_rest(fit, unmoved, width):
        return CameraMotion(STILL)
    fit[:4] = 0
    for level in range(LEVELS - 1, 0, -1):
        coarse = pick_points(previous[level], _SPACINGS[level], ignore / 2**level, faint)
        refine(coarse, current[level], fit, 5, 2.0 if level == LEVELS - 1 else 1.0, 0.5)
        fit[2:4] *= 2
    errors = refine(points, current[0], fit, 4, 0.8, 0.4)
    # Someone who comes in changes the picture's mean, and a fit that only mends that guess of the gain is no motion.
    if _shows_rest(fit, errors, width):
        return CameraMotion(STILL)
    helped, harmed = errors < unmoved - 0.15, errors > unmoved + 0.15
    # A near person can draw the fit along, but then it harms what did not move.
    if helped.sum() < _PLAIN_MAJORITY * harmed.sum() and background_rests(previous[0], current[0]):
        return CameraMotion(STILL)
    # On a plain background the only edges are the actor's, which must not pass for the camera's motion.
    if helped.sum() < 1.5 * harmed.sum() or not _all_over(points[helped], 0.03 * len(points), width):
        return CameraMotion(STILL, lost=_all_over(points[unmoved > _ASTRAY_PIXELS], _LOST_SHARE * len(points), width))
    turn = np.array([[1 + fit[0], -fit[1]], [fit[1], 1 + fit[0]]])
    centre = np.array([width / 2, height / 2])
    return CameraMotion(
        np.column_stack([turn, centre + fit[2:4] - turn @ centre]),
        float(np.partition(errors, len(errors) * 2 // 3)[len(errors) * 2 // 3]),
        _all_over(points[errors > _ASTRAY_PIXELS], _LOST_SHARE * len(points), width),
    )


def _shows_rest(fit: Array, errors: Array, width: int) -> bool:
    zoom, roll, across, down = map(abs, fit[:4].tolist())
    shift = max(zoom * width / 2, roll * width / 2, across, down)
    return bool(shift < _STILL_PIXELS / 2 and np.count_nonzero(errors > _ASTRAY_PIXELS) < 0.15 * len(errors))


def _all_over(points: Array, least: float, width: int) -> bool:
    return len(points) > least and bool(points[:, X].std() > _MIN_SPREAD * width)
