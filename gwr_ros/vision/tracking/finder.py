"""Finds the actor in a stream of frames, whatever the camera and the light do."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.frames import FRAME_PERIOD, Frame
from gwr_ros.vision.camera_motion.estimate import LEVELS, STILL, CameraMotion, estimate_camera_motion
from gwr_ros.vision.tracking.attention import Attention
from gwr_ros.vision.tracking.change import fit_exposure, measure_change

_SEARCH_AREA = 160 * 120
_MIN_SIDE = 16
_BOX_SPREADS = 3.6
"""The side of the attended square, in standard deviations of where the actor moved."""
_MIN_BOX = 4.0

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
    """Whether attention has only just come to this actor, or the actor has turned back."""
    warp: Array
    """From the previous frame's pixels to this one's."""
    gain: float
    offset: float
    noise: float
    clearness: float
    """From 1 down to 0, as the actor leaves the view or is hidden."""
    steps: float


class ActorFinder:
    """Follows one stream from its first frame on."""

    def __init__(self, first: Frame) -> None:
        height, width = first.grey.shape
        self._scale = min(1.0, math.sqrt(_SEARCH_AREA / (height * width)))
        self._size = (max(round(width * self._scale), _MIN_SIDE), max(round(height * self._scale), _MIN_SIDE))
        self._attention = Attention(*self._size[::-1])
        self._previous, self._stamp = self._shrink(first), first.stamp
        self._usual_noise: float | None = None
        self._unrest = 0.0

    def find(self, frame: Frame) -> Sighting | None:
        previous, current = self._previous, self._shrink(frame)
        steps = min(max((frame.stamp - self._stamp) / FRAME_PERIOD, 0.3), 10.0)
        self._previous, self._stamp = current, frame.stamp
        before = self._attention.actor
        brightening = (cv2.mean(current[-1])[0] + 1) / (cv2.mean(previous[-1])[0] + 1)
        camera = estimate_camera_motion(previous, current, self._ignored(), brightening, self._usual_noise or 2.0)
        aligned = previous[0]
        if camera.moved:
            # What has just come into view is taken as unchanged.
            backdrop = cv2.convertScaleAbs(current[0], alpha=1 / brightening)
            aligned = cv2.warpAffine(aligned, camera.warp, self._size, backdrop, borderMode=cv2.BORDER_TRANSPARENT)
        gain, offset, noise, contrast = fit_exposure(aligned, current[0])
        floor = max(_NOISE_MARGIN * noise, _CONTRAST_FLOOR * contrast, 1.5)
        exposure = np.array([gain, offset, max(_CONTRAST_RANGE * contrast, floor, 2.0)])
        # Edges seem to shift when their bright side goes in or out of saturation.
        slack = _SLACK + _MOVED_SLACK * camera.moved + camera.slack + _RELIT_SLACK * abs(gain - 1)
        change = measure_change(aligned, current[0], exposure, floor, slack)
        if self._is_unsettled(camera, change, noise, contrast):
            self._attention = Attention(*self._size[::-1])
            return None
        self._attention.update(change, camera.warp, steps, grainy=noise > _GRAINY * contrast)
        actor = self._attention.actor
        if actor is None:
            return None
        side = max(_BOX_SPREADS * actor.size, _MIN_BOX)
        scale, shift = self._scale, 0.5 / self._scale - 0.5
        warp = camera.warp.copy()
        warp[:, 2] = warp[:, 2] / scale + (STILL - warp)[:, :2] @ (shift, shift)
        return Sighting(
            x=actor.x / scale + shift,
            y=actor.y / scale + shift,
            side=side / scale,
            speed=actor.speed / scale,
            moving=actor.still_for == 0,
            fresh=actor is not before or actor.turned,
            clearness=self._attention.clearness(side / 2),
            warp=warp,
            gain=gain,
            offset=offset,
            noise=noise,
            steps=steps,
        )

    def _ignored(self) -> Array:
        """The actor's bounds, unless they would leave too little of the view to align."""
        if self._attention.actor is None:
            return np.zeros(4)
        bounds = self._attention.actor.bounds()
        width, height = np.minimum(bounds[2:], self._size) - np.maximum(bounds[:2], 0)
        return bounds if width * height < 0.8 * self._size[0] * self._size[1] else np.zeros(4)

    def _is_unsettled(self, camera: CameraMotion, change: Floats, noise: float, contrast: float) -> bool:
        """Whether this is a cut, or the background has lately moved in ways that cannot be cancelled."""
        usual = noise if self._usual_noise is None else self._usual_noise
        cut = noise > max(_CUT_RISE * usual, _CUT_FLOOR * contrast) and (camera.moved or camera.lost)
        self._usual_noise = min(usual + (0.5 if noise > usual else 0.1) * (noise - usual), _MAX_NOISE)
        adrift = camera.lost or noise > _MAX_NOISE or _fills_the_view(change, camera.moved)
        self._unrest = 0.8 * self._unrest + adrift
        return bool(cut or self._unrest > _MAX_UNREST)

    def _shrink(self, frame: Frame) -> list[Pixels]:
        pyramid = [cv2.GaussianBlur(cv2.resize(frame.grey, self._size, interpolation=cv2.INTER_LINEAR), (3, 3), 0)]
        while len(pyramid) < LEVELS:
            pyramid.append(cv2.pyrDown(pyramid[-1]))
        return pyramid


def _fills_the_view(change: Floats, moved: bool) -> bool:
    """Whether change is on both sides and all over, as walls are to a driving camera. A near actor's stays together."""
    columns = np.nonzero(cv2.resize(change[1::2, 1::2], (8, 6), interpolation=cv2.INTER_AREA) > 0.02)[1]
    return len(columns) / 48 > (_COVER_MOVED if moved else _COVER_STILL) and bool(columns.std() / 8 > _COVER_SPREAD)
