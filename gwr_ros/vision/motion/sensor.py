"""What moved from one frame to the next, whatever the camera and the light did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.kernel import kernel
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.camera_motion.borders import BlackBorders
from gwr_ros.vision.camera_motion.estimate import STILL, CameraMotion, Pyramid, estimate_camera_motion
from gwr_ros.vision.camera_motion.parallax import measure_layers, restore
from gwr_ros.vision.camera_motion.rest import background_rests
from gwr_ros.vision.descriptors.crop import FramePair
from gwr_ros.vision.motion.change import fit_exposure, measure_change
from gwr_ros.vision.steadying.dots import without_dots
from gwr_ros.vision.steadying.flicker import FlickerFilter

_SEARCH_AREA = 160 * 120
_MIN_SIDE = 16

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
_DRIFT_SMOOTHING = 0.25
_MAX_DRIFT = 0.025
"""Body lengths a frame period. Whoever goes faster against the background is walking, which must not be cancelled."""
_PARALLAX_SLACK, _DRIVING_FRAMES = 0.15, 5
"""A camera that leaves this much out of line counts as driving, and for so long after."""
_DRIVE_NOISE, _DRIVE_SLACK = 1.5, 0.5


class Detected(NamedTuple):
    """Somebody whose box is known, and so can be followed on a drive."""

    bounds: Bounds
    drift: float
    """Their usual sideways speed against the background, a frame period."""
    walks: bool
    reach: float
    """How far beyond the bounds they may be."""


@dataclass(frozen=True)
class Motion:
    """Lengths are in the pixels of the small picture in which people are searched for."""

    picture: Pixels
    aligned: Pixels
    """The previous picture, as the camera would see it now."""
    change: Floats
    """From 0 to 1 a pixel."""
    camera: CameraMotion
    pair: FramePair
    """The frames at their own size."""
    floor: float
    """The grey levels by which a pixel must differ to have changed."""
    slack: float
    """The pixels by which an edge may seem to shift without having moved."""
    grainy: bool
    unsettled: bool
    """Whether this is a cut, or the background has lately moved in ways that cannot be cancelled."""
    drifts: Sequence[float] = ()
    """The new `drift` of each detected person, if the camera drives."""


def is_parallax(drift: float, bounds: Bounds) -> bool:
    return abs(drift) < _MAX_DRIFT * bounds.size


class MotionSensor:
    """Follows one stream from its first picture on."""

    def __init__(self, first: Pixels) -> None:
        height, width = first.shape
        self.scale = min(1.0, math.sqrt(_SEARCH_AREA / (height * width)))
        self.size = (max(round(width * self.scale), _MIN_SIDE), max(round(height * self.scale), _MIN_SIDE))
        self._grey, self._previous = first, Pyramid(self._shrink(first))
        self._flicker, self._borders = FlickerFilter(first), BlackBorders(*self.size)
        self._usual_noise: float | None = None
        self._unrest = 0.0
        self._driving_for = 0

    def sense(self, grey: Pixels, steps: float, moving: Sequence[Bounds], detected: Sequence[Detected]) -> Motion:
        """`steps` is the time since the frame before, in frame periods. What is `moving` is not aligned on."""
        before, grey = without_dots(self._grey, self._flicker.steady(grey))
        previous = self._previous if before is self._grey else Pyramid(self._shrink(before))
        current = Pyramid(self._shrink(grey))
        self._grey, self._previous = grey, current
        picture, brightening = current[0], (current.mean + 1) / (previous.mean + 1)
        ignored = self._ignored(moving, self._borders.find(picture))
        camera = estimate_camera_motion(previous, current, ignored, brightening, self._usual_noise or 2.0)
        aligned, back = previous[0], STILL
        if camera.moved:
            # What has just come into view is taken as unchanged.
            backdrop = cv2.convertScaleAbs(picture, alpha=1 / brightening)
            aligned = cv2.warpAffine(
                aligned, camera.warp, self.size, backdrop.copy(), borderMode=cv2.BORDER_TRANSPARENT
            )
            self._borders.cover(aligned, backdrop, camera.warp)
            back = cv2.invertAffineTransform(camera.warp)
            back[:, 2] = back[:, 2] / self.scale + (STILL - back)[:, :2].sum(axis=1) * (0.5 / self.scale - 0.5)
        gain, offset, noise, contrast = fit_exposure(aligned, picture)
        cut = self._is_cut(camera, noise, contrast)
        # Edges seem to shift when their bright side goes in or out of saturation.
        slack = _SLACK + _MOVED_SLACK * camera.moved + camera.slack + _RELIT_SLACK * abs(gain - 1)
        drifts: list[float] = []
        parallax = camera.lost or camera.slack > _PARALLAX_SLACK or self._unrest > _MAX_UNREST / 2
        self._driving_for = _DRIVING_FRAMES if parallax else max(self._driving_for - 1, 0)
        if detected and self._driving_for:
            before, drifts = self._stabilise(
                cv2.convertScaleAbs(before, alpha=gain, beta=offset), grey, back, aligned, detected, steps
            )
            aligned, back, gain, offset = self._shrink(before), STILL, 1.0, 0.0
            noise, slack = min(noise, _DRIVE_NOISE), _DRIVE_SLACK
        floor = max(_NOISE_MARGIN * noise, _CONTRAST_FLOOR * contrast, 1.5)
        change = measure_change(
            aligned, picture, gain, offset, max(_CONTRAST_RANGE * contrast, floor, 2.0), floor, slack
        )
        astray = camera.lost or noise > _MAX_NOISE
        astray = astray or (_fills_the_view(change, camera.moved) and not background_rests(aligned, picture))
        self._unrest = 0.8 * self._unrest + astray
        pair = FramePair(before, grey, back, gain, offset, noise, steps)
        unsettled = cut or self._unrest > _MAX_UNREST
        return Motion(
            picture, aligned, change, camera, pair, floor, slack, noise > _GRAINY * contrast, unsettled, drifts
        )

    def _is_cut(self, camera: CameraMotion, noise: float, contrast: float) -> bool:
        usual = noise if self._usual_noise is None else self._usual_noise
        self._usual_noise = min(usual + (0.5 if noise > usual else 0.1) * (noise - usual), _MAX_NOISE)
        return noise > max(_CUT_RISE * usual, _CUT_FLOOR * contrast) and (camera.moved or camera.lost)

    def _stabilise(
        self, before: Pixels, grey: Pixels, back: Array, aligned: Pixels, detected: Sequence[Detected], steps: float
    ) -> tuple[Pixels, list[float]]:
        """A previous frame that differs from this one only where a detected person moved; and each one's drift."""
        stabilised, drifts = grey.copy(), []
        people = [person.bounds.shifted(person.drift * steps) for person in detected]
        for bounds, person, layers in zip(
            people, detected, measure_layers(aligned, self._previous[0], people), strict=True
        ):
            drift = person.drift
            if layers.body is not None:
                drift += _DRIFT_SMOOTHING * (float(layers.body[0]) / steps - drift)
            drifts.append(drift)
            own, shifts = np.array([drift * steps, 0]), [np.zeros(2), *layers.backdrop]
            if is_parallax(drift, bounds) and not person.walks:
                shifts.insert(0, own)
            else:
                # A walker's limbs reach into the zones beside them.
                shifts = [shift for shift in shifts if abs(shift[0]) < 0.7 * _MAX_DRIFT * bounds.size * steps]
            area = bounds.grown(person.reach).scaled(1 / self.scale)
            restore(stabilised, before, grey, back, area, [shift / self.scale for shift in shifts])
        return stabilised, drifts

    def _ignored(self, people: Sequence[Bounds], borders: Sequence[Bounds]) -> Array:
        """Where people are, unless that would leave too little of the view to align."""
        view = Bounds(0, 0, *self.size)
        if not people and self._unrest > _MAX_UNREST / 2:
            # If somebody near is what spoils the fit, they are most likely in the middle.
            people = [Bounds.around(view.x, view.y, 0.6 * view.width, 0.85 * view.height)]
        covered = sum(view.shared_area(one) for one in people)
        return np.array([*borders, *(people if covered < 0.8 * view.area else ())], float).reshape(-1, 4)

    def _shrink(self, grey: Pixels) -> Pixels:
        return cv2.GaussianBlur(cv2.resize(grey, self.size, interpolation=cv2.INTER_LINEAR), (3, 3), 0)




@kernel
def _fills_the_view(change: Floats, moved: bool) -> bool:
    """Whether change is on both sides and all over, as walls are to a driving camera. A near actor's stays together."""
    height, width = change.shape
    count = total = squares = 0
    for row in range(6):
        for column in range(8):
            block = change[
                row * height // 6 : (row + 1) * height // 6 : 2, column * width // 8 : (column + 1) * width // 8 : 2
            ]
            if block.sum() > 0.02 * block.size:
                count, total, squares = count + 1, total + column, squares + column * column
    filled = count / 48 > (_COVER_MOVED if moved else _COVER_STILL)
    return filled and math.sqrt(squares / count - (total / count) ** 2) / 8 > _COVER_SPREAD
