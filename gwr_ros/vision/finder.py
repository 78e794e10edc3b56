"""Finds the actor in a stream of frames, whatever the camera and the light do."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.vision.attention import Attention
from gwr_ros.vision.camera_motion import STILL, estimate_camera_motion
from gwr_ros.vision.change import fit_exposure, measure_change
from gwr_ros.vision.frames import FRAME_PERIOD, Frame

_SEARCH_AREA = 160 * 120
_MIN_SIDE = 16
_NOISE_MARGIN = 3.5
_CONTRAST_FLOOR = 0.1
_CONTRAST_RANGE = 0.3
_SLACK = 0.25
_CUT_SHARE = 0.25
_BOX_SPREADS = 4.4
_MIN_BOX = 4.0


@dataclass(frozen=True)
class Sighting:
    """The actor in one frame. Lengths are in the frame's pixels."""

    x: float
    y: float
    side: float
    """Of the square around it."""
    speed: float
    """Sideways, a frame."""
    moving: bool
    fresh: bool
    """Whether attention has only just turned to this actor."""
    warp: Array
    """From the previous frame's pixels to this one's."""
    gain: float
    offset: float
    noise: float
    steps: float


class ActorFinder:
    """Follows one stream from its first frame on."""

    def __init__(self, first: Frame) -> None:
        height, width = first.grey.shape
        self._scale = min(1.0, math.sqrt(_SEARCH_AREA / (height * width)))
        self._size = (max(round(width * self._scale), _MIN_SIDE), max(round(height * self._scale), _MIN_SIDE))
        self._attention = Attention(*self._size[::-1])
        self._previous, self._stamp = self._shrink(first), first.stamp

    def find(self, frame: Frame) -> Sighting | None:
        previous, current = self._previous, self._shrink(frame)
        steps = min(max((frame.stamp - self._stamp) / FRAME_PERIOD, 0.3), 10.0)
        self._previous, self._stamp = current, frame.stamp
        before = self._attention.actor
        camera = estimate_camera_motion(_lit_like(previous, current), current, before.bounds() if before else None)
        if camera.moved:
            # What has just come into view is taken as unchanged.
            previous = cv2.warpAffine(
                previous, camera.warp, self._size, dst=_lit_like(current, previous), borderMode=cv2.BORDER_TRANSPARENT
            )
        gain, offset, noise, contrast = fit_exposure(previous, current)
        floor = max(_NOISE_MARGIN * noise, _CONTRAST_FLOOR * contrast, 1.5)
        exposure = np.array([gain, offset, max(_CONTRAST_RANGE * contrast, 2.0)])
        change = measure_change(previous, current, exposure, floor, _SLACK + 2 * camera.slack)
        self.debug = (change, camera, noise, contrast)
        if noise > _CUT_SHARE * contrast + 1 and camera.slack > 1 or cv2.mean(change)[0] > _CUT_SHARE:
            self._attention = Attention(*current.shape)
            return None
        self._attention.update(change, camera.warp, steps)
        actor = self._attention.actor
        if actor is None:
            return None
        scale, shift = self._scale, 0.5 / self._scale - 0.5
        warp = camera.warp.copy()
        warp[:, 2] = warp[:, 2] / scale + (STILL - warp)[:, :2] @ (shift, shift)
        return Sighting(
            actor.x / scale + shift,
            actor.y / scale + shift,
            max(_BOX_SPREADS * actor.size, _MIN_BOX) / scale,
            actor.speed / scale,
            actor.still_for == 0,
            actor is not before,
            warp,
            gain,
            offset,
            noise,
            steps,
        )

    def _shrink(self, frame: Frame) -> Pixels:
        return cv2.GaussianBlur(cv2.resize(frame.grey, self._size, interpolation=cv2.INTER_LINEAR), (3, 3), 0)


def _lit_like(picture: Pixels, model: Pixels) -> Pixels:
    return cv2.convertScaleAbs(picture, alpha=(cv2.mean(model)[0] + 1) / (cv2.mean(picture)[0] + 1))
