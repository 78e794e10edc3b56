"""What moved from one frame to the next, whatever the camera and the light did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.camera_motion.borders import BlackBorders
from gwr_ros.vision.camera_motion.estimate import STILL, CameraMotion, Pyramid, estimate_camera_motion
from gwr_ros.vision.camera_motion.parallax import Detected, stabilise
from gwr_ros.vision.frame_pair import FramePair
from gwr_ros.vision.motion.change import fit_exposure, measure_change
from gwr_ros.vision.motion.unrest import Unrest
from gwr_ros.vision.steadying.steadier import Steadier

_SEARCH_AREA = 160 * 120
_MIN_SIDE = 16

# A pixel has changed beyond a multiple of the noise and a share of the contrast, and fully after a further share.
_NOISE_MARGIN, _CONTRAST_FLOOR, _CONTRAST_RANGE = 3.0, 0.05, 0.2
# Pixels by which an edge may seem to shift: always, after a warp, and for each unit of change in exposure.
_SLACK, _MOVED_SLACK, _RELIT_SLACK = 0.25, 0.3, 5.0
_GRAINY = 0.12
_DRIVE_NOISE, _DRIVE_SLACK = 1.5, 0.5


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


class MotionSensor:
    """Follows one stream from its first picture on."""

    def __init__(self, first: Pixels) -> None:
        height, width = first.shape
        self.scale = min(1.0, math.sqrt(_SEARCH_AREA / (height * width)))
        self.size = (max(round(width * self.scale), _MIN_SIDE), max(round(height * self.scale), _MIN_SIDE))
        self._grey, self._previous = first, Pyramid(self._shrink(first))
        self._steadier, self._borders = Steadier(height), BlackBorders(*self.size)
        self._unrest = Unrest()

    def sense(self, grey: Pixels, steps: float, moving: Sequence[Bounds], detected: Sequence[Detected]) -> Motion:
        """`steps` is the time since the frame before, in frame periods. What is `moving` is not aligned on."""
        before, grey = self._steadier.steady(self._grey, grey)
        previous = self._previous if before is self._grey else Pyramid(self._shrink(before))
        current = Pyramid(self._shrink(grey))
        self._grey, self._previous = grey, current
        picture, brightening = current[0], (current.mean + 1) / (previous.mean + 1)
        ignored = self._ignored(moving, self._borders.find(picture))
        camera = estimate_camera_motion(previous, current, ignored, brightening, self._unrest.usual_noise or 2.0)
        aligned, back = self._align(previous[0], picture, camera, brightening)
        gain, offset, noise, contrast = fit_exposure(aligned, picture)
        self._unrest.see_alignment(camera, noise, contrast)
        pair = FramePair(before, grey, back, gain, offset, noise, steps)
        # Edges seem to shift when their bright side goes in or out of saturation.
        slack = _SLACK + _MOVED_SLACK * camera.moved + camera.slack + _RELIT_SLACK * abs(gain - 1)
        drifts: list[float] = []
        if detected and self._unrest.driving:
            before, drifts = stabilise(pair, aligned, picture, detected)
            pair = FramePair(before, grey, STILL, 1.0, 0.0, min(noise, _DRIVE_NOISE), steps)
            aligned, slack = self._shrink(before), _DRIVE_SLACK
        floor = max(_NOISE_MARGIN * pair.noise, _CONTRAST_FLOOR * contrast, 1.5)
        span = max(_CONTRAST_RANGE * contrast, floor, 2.0)
        change = measure_change(aligned, picture, pair.gain, pair.offset, span, floor, slack)
        self._unrest.see_change(camera, pair.noise, change, aligned, picture)
        grainy = pair.noise > _GRAINY * contrast
        return Motion(picture, aligned, change, camera, pair, floor, slack, grainy, self._unrest.unsettled, drifts)

    def _align(self, previous: Pixels, picture: Pixels, camera: CameraMotion, gain: float) -> tuple[Pixels, Array]:
        """The previous picture as the camera would see it now, and the way back to it in the frames' own pixels."""
        if not camera.moved:
            return previous, STILL
        # What has just come into view is taken as unchanged.
        unchanged = cv2.convertScaleAbs(picture, alpha=1 / gain)
        aligned = cv2.warpAffine(previous, camera.warp, self.size, unchanged.copy(), borderMode=cv2.BORDER_TRANSPARENT)
        self._borders.cover(aligned, unchanged, camera.warp)
        back = cv2.invertAffineTransform(camera.warp)
        back[:, 2] = back[:, 2] / self.scale + (STILL - back)[:, :2].sum(axis=1) * (0.5 / self.scale - 0.5)
        return aligned, back

    def _ignored(self, people: Sequence[Bounds], borders: Sequence[Bounds]) -> Array:
        """Where people are, unless that would leave too little of the view to align."""
        view = Bounds(0, 0, *self.size)
        if not people and self._unrest.rising:
            # If somebody near is what spoils the fit, they are most likely in the middle.
            people = [Bounds.around(view.x, view.y, 0.6 * view.width, 0.85 * view.height)]
        covered = sum(view.shared_area(one) for one in people)
        return np.array([*borders, *(people if covered < 0.8 * view.area else ())], float).reshape(-1, 4)

    def _shrink(self, grey: Pixels) -> Pixels:
        return cv2.GaussianBlur(cv2.resize(grey, self.size, interpolation=cv2.INTER_LINEAR), (3, 3), 0)
