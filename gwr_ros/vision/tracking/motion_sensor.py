"""What moved from one frame to the next, whatever the camera and the light did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.vision.camera_motion.estimate import STILL, CameraMotion, Pyramid, estimate_camera_motion
from gwr_ros.vision.camera_motion.rest import background_rests
from gwr_ros.vision.tracking.bounds import Bounds
from gwr_ros.vision.tracking.change import fit_exposure, measure_change

_SEARCH_AREA = 160 * 120
_MIN_SIDE = 16
_BLACK = 24

# A pixel has changed beyond a multiple of the noise and a share of the contrast, and fully after a further share.
_NOISE_MARGIN, _CONTRAST_FLOOR, _CONTRAST_RANGE = 3.0, 0.05, 0.2
# Pixels by which an edge may seem to shift: always, after a warp, and for each unit of change in exposure.
_SLACK, _MOVED_SLACK, _RELIT_SLACK = 0.25, 0.3, 5.0
# At a cut, what alignment leaves over rises by this factor, and to this share of the contrast.
_CUT_RISE, _CUT_FLOOR = 1.6, 0.05
_GRAINY = 0.12
_MAX_NOISE = 12.0
_MAX_UNREST = 1.1
"""Passed by two frames in a few whose background could not be lined up."""
# Change fills the view at this share of it (with the camera moving, or still) and this spread across it.
_COVER_MOVED, _COVER_STILL, _COVER_SPREAD = 0.35, 0.6, 0.215


@dataclass(frozen=True)
class Motion:
    """Lengths are in the pixels of the small picture in which people are searched for."""

    picture: Pixels
    aligned: Pixels
    """The previous picture, as the camera would see it now."""
    change: Floats
    """From 0 to 1 a pixel."""
    camera: CameraMotion
    gain: float
    offset: float
    noise: float
    floor: float
    """The grey levels by which a pixel must differ to have changed."""
    slack: float
    """The pixels by which an edge may seem to shift without having moved."""
    steps: float
    """The time since the previous picture, in frame periods."""
    grainy: bool
    cut: bool
    adrift: bool
    """Whether the background has lately moved in ways that cannot be cancelled, as on a drive."""


class MotionSensor:
    """Follows one stream from its first picture on."""

    def __init__(self, first: Pixels) -> None:
        height, width = first.shape
        self.scale = min(1.0, math.sqrt(_SEARCH_AREA / (height * width)))
        self.size = (max(round(width * self.scale), _MIN_SIDE), max(round(height * self.scale), _MIN_SIDE))
        self._previous = self._shrink(first)
        self._usual_noise: float | None = None
        self._unrest = 0.0
        self._lit = Bounds.around(self.size[0] / 2, self.size[1] / 2, 0, 0)

    def sense(self, grey: Pixels, steps: float, people: Sequence[Bounds]) -> Motion:
        previous, current = self._previous, self._shrink(grey)
        self._previous = current
        brightening = (current.mean + 1) / (previous.mean + 1)
        borders = self._black_borders(current[0])
        ignored = self._ignored(people, borders)
        camera = estimate_camera_motion(previous, current, ignored, brightening, self._usual_noise or 2.0)
        aligned, picture = previous[0], current[0]
        if camera.moved:
            # What has just come into view is taken as unchanged.
            backdrop = cv2.convertScaleAbs(picture, alpha=1 / brightening)
            aligned = cv2.warpAffine(aligned, camera.warp, self.size, backdrop, borderMode=cv2.BORDER_TRANSPARENT)
        gain, offset, noise, contrast = fit_exposure(aligned, picture)
        floor = max(_NOISE_MARGIN * noise, _CONTRAST_FLOOR * contrast, 1.5)
        exposure = np.array([gain, offset, max(_CONTRAST_RANGE * contrast, floor, 2.0)])
        # Edges seem to shift when their bright side goes in or out of saturation.
        slack = _SLACK + _MOVED_SLACK * camera.moved + camera.slack + _RELIT_SLACK * abs(gain - 1)
        change = measure_change(aligned, picture, exposure, floor, slack)
        if camera.moved:
            reach = 1 + math.ceil(np.abs((camera.warp - STILL) @ ((0, self.size[0]), (0, self.size[1]), (1, 1))).max())
            for border in borders:
                left, top, right, bottom = (max(int(side), 0) for side in border.grown(reach))
                change[top:bottom, left:right], aligned[top:bottom, left:right] = 0, picture[top:bottom, left:right]
        usual = noise if self._usual_noise is None else self._usual_noise
        cut = noise > max(_CUT_RISE * usual, _CUT_FLOOR * contrast) and (camera.moved or camera.lost)
        self._usual_noise = min(usual + (0.5 if noise > usual else 0.1) * (noise - usual), _MAX_NOISE)
        astray = (
            camera.lost
            or noise > _MAX_NOISE
            or (_fills_the_view(change, camera.moved) and not background_rests(previous[0], picture))
        )
        self._unrest = 0.8 * self._unrest + astray
        grainy, adrift = noise > _GRAINY * contrast, self._unrest > _MAX_UNREST
        return Motion(picture, aligned, change, camera, gain, offset, noise, floor, slack, steps, grainy, cut, adrift)

    def _ignored(self, people: Sequence[Bounds], borders: Sequence[Bounds]) -> Array:
        """Where people are, unless that would leave too little of the view to align."""
        view = Bounds(0, 0, *self.size)
        covered = sum(view.shared_area(one) for one in people)
        return np.array([*borders, *(people if covered < 0.8 * view.area else ())], float).reshape(-1, 4)

    def _black_borders(self, picture: Pixels) -> list[Bounds]:
        """The bars of a letterboxed or rectified picture, whose edges do not move with the scene."""
        (width, height), lit = self.size, self._lit
        if lit.area < width * height:
            left, top, lit_width, lit_height = cv2.boundingRect(cv2.threshold(picture, _BLACK, 1, cv2.THRESH_BINARY)[1])
            lit = self._lit = lit.union(Bounds(left, top, left + lit_width, top + lit_height))
        bars = (
            (0, 0, lit.left, height),
            (0, 0, width, lit.top),
            (lit.right, 0, width, height),
            (0, lit.bottom, width, height),
        )
        return [
            Bounds(*bar).grown(2)
            for bar in bars
            if bar[2] > bar[0] and bar[3] > bar[1] and lit.area > width * height / 4
        ]

    def _shrink(self, grey: Pixels) -> Pyramid:
        return Pyramid(cv2.GaussianBlur(cv2.resize(grey, self.size, interpolation=cv2.INTER_LINEAR), (3, 3), 0))


def _fills_the_view(change: Floats, moved: bool) -> bool:
    """Whether change is on both sides and all over, as walls are to a driving camera. A near actor's stays together."""
    columns = np.nonzero(cv2.resize(change[1::2, 1::2], (8, 6), interpolation=cv2.INTER_AREA) > 0.02)[1]
    return len(columns) / 48 > (_COVER_MOVED if moved else _COVER_STILL) and bool(columns.std() / 8 > _COVER_SPREAD)
