"""One person, followed through a stream."""

import math
from collections import deque

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.camera_motion.estimate import CameraMotion
from gwr_ros.vision.camera_motion.parallax import is_parallax
from gwr_ros.vision.motion.blobs import MASS
from gwr_ros.vision.tracking.box_filter import UNMEASURED, BoxFilter
from gwr_ros.vision.tracking.trail import Trail

SETTLED = 6
"""Sightings after which a track's extent and speed can be trusted."""
# Standard errors of a box's middle (across, down) and size, and of a speed, in body lengths.
_OUTLINE_ERRORS, _DETECTOR_ERRORS = (0.015, 0.015, 0.03), (0.03, 0.03, 0.05)
_TRAVEL_ERROR, _RESTING_ERROR, _HINT_ERROR = 0.005, 0.02, 0.04
_TRAVELLING = 0.015
"""Body lengths a frame period."""
_WIDENING, _NARROWING = 0.4, 0.06
"""The share of the way to the body's box that a side of the framing goes in a frame, outward and inward."""
_WHOLE_SPREAD = 0.16
"""Of the height. The motion of a whole body spreads by about 0.27."""
_SWEPT, _SURELY_SWEPT = 0.5, 1.5
"""The share of the area that a body sweeps which must change; more for a new track that a detector placed."""
_PATH_FRAMES = 32
_APART_FRAMES = 4
_UNDER_WAY, _WALKED = 0.15, 0.4
"""Body lengths gone in one direction."""
_PACE_SMOOTHING = 0.25


class Track:
    def __init__(self, bounds: Bounds, blob: Array | None = None) -> None:
        self.number = 0
        """Given when the track is first reported."""
        self.age = 0
        self.trail = None if blob is None else Trail(blob)
        self.framing = bounds
        """The space that the body has lately taken up. It holds still while the body moves within it."""
        self.roamed = bounds
        """All the space that its outlines have taken up."""
        self.mass = 0.0 if blob is None else float(blob[MASS])
        """How many pixels changed in this frame."""
        self.faded_for = self.joined_for = 0
        """Frames without an outline; and frames of seeming one with another track."""
        self.crossing_for = self.halted_for = 0
        """Frames of passing someone; and the latest of those without motion in the box."""
        self.apart_for = 0.0
        """Frames in which it moved clear of the others. Those in which it was not a person's shape count less."""
        self.travelled = self.pace = 0.0
        """Body lengths gone in one direction; and the sideways speed over the last few steps."""
        self.has_walked = False
        self.usual_outline = 0.0
        """How many cells of outline it has lately had."""
        self.drift = 0.0
        """While the camera drives: how fast the body moves sideways against the background."""
        self.detection_id, self.detections, self.detected_at = "", 0, -math.inf
        self.detected_box = bounds
        self._unseen_for = 0
        self._filter = BoxFilter()
        self.bounds, self.speed, self.travels = bounds, 0.0, False
        self._path: deque[list[float]] = deque(maxlen=_PATH_FRAMES)
        """Each frame's stamp, and how far the box was carried across and down in it."""

    @property
    def sightings(self) -> int:
        return self.trail.sightings if self.trail else 0

    @property
    def still_for(self) -> int:
        return self.trail.still_for if self.trail else self._unseen_for

    @property
    def established(self) -> bool:
        """Whether this is known to be somebody, and not a limb of someone else."""
        detected = self.detections > 1 or (self.detections == 1 and self.sightings > 1)
        return self.apart_for >= _APART_FRAMES or self.has_walked or detected

    @property
    def moves_whole(self) -> bool:
        """Whether the motion is as tall as the body, so that its speed is the body's and not an arm's."""
        return self.trail is not None and self.trail.spread_y > _WHOLE_SPREAD * self.bounds.height

    @property
    def stride(self) -> float:
        """The body's sideways speed, by its motion."""
        trail = self.trail
        if trail is None or not trail.speed or not self.moves_whole:
            return 0.0
        # A body that goes somewhere changes the pixels that it sweeps; a limb that joins the motion only shifts it.
        share = _SURELY_SWEPT if self.detections and self.age < SETTLED else _SWEPT
        return trail.speed if trail.mass > share * abs(trail.speed) * self.bounds.height else 0.0

    def establish(self) -> None:
        self.apart_for = _APART_FRAMES

    def advance(self, camera: CameraMotion, steps: float, stamp: float, drift: float | None) -> None:
        """Move on by `steps` frame periods."""
        before, warp = self.bounds, camera.warp
        if camera.moved:
            self.detected_box = self.detected_box.warped(warp)
            self.usual_outline *= 0.7  # Outlines fade while the camera moves.
            self.bounds, self.framing, self.roamed = (one.warped(warp) for one in (before, self.framing, self.roamed))
        self.drift = self.speed if drift is None else drift
        self._set(*self._filter.predict(self.bounds, self.speed, steps))
        self._path.append([stamp, self.bounds.x - before.x, self.bounds.y - before.y])
        if self.speed:
            self.framing = self.framing.shifted(self.speed * steps)
        if drift is not None and is_parallax(max(abs(drift), abs(self.speed)), before):
            warp = warp + np.array([[0, 0, drift * steps], [0, 0, 0]])
        elif self.travels:
            self.travelled = self.travelled * (self.travelled * self.speed > 0) + self.speed * steps / before.size
            self.has_walked |= abs(self.travelled) > _WALKED and before.height > before.width
        if self.trail:
            self.trail.advance(warp, steps)
        self.age += 1

    def see_motion(self, blob: Array) -> None:
        self.mass = float(blob[MASS])
        if self.trail:
            self.trail.observe(blob)
        elif self.mass:
            self.trail, self._unseen_for = Trail(blob), 0
        else:
            self._unseen_for += 1

    def see_outline(self, bounds: Bounds) -> None:
        self._follow(bounds, _OUTLINE_ERRORS, self.stride, _TRAVEL_ERROR if self.sightings > 1 else UNMEASURED)

    def keep_pace(self, driving: bool) -> None:
        """Between detections, go where a traveller's motion goes."""
        trail, bounds = self.trail, self.bounds
        if trail and trail.travels and trail.sightings > (2 if driving else 1) and self.stride:
            errors = (_DETECTOR_ERRORS[0], UNMEASURED, UNMEASURED)
            self._follow(bounds.shifted(trail.x - bounds.x), errors, trail.speed, _TRAVEL_ERROR)
        elif self.speed or driving:
            self._correct(bounds, (UNMEASURED,) * 3, self.drift if driving else 0.0, _RESTING_ERROR)

    def coast(self, x: float | None) -> None:
        """Go on at the usual pace, since a stride's speed swings; towards `x` if there is a hint of the place."""
        pace = self.pace if abs(self.travelled) > _UNDER_WAY * min(self.age / SETTLED, 1) ** 2 else 0.0
        if x is None:
            self._correct(self.bounds, (UNMEASURED,) * 3, pace, _TRAVEL_ERROR)
        else:
            self._follow(
                self.bounds.shifted(x - self.bounds.x), (_HINT_ERROR, UNMEASURED, UNMEASURED), pace, 3 * _TRAVEL_ERROR
            )
        if self.trail:
            self.trail.speed = self.speed if self.travels else 0.0

    def stop(self) -> None:
        self._set(self.bounds, 0.0)
        self.pace = self.travelled = 0.0

    def brought_forward(self, bounds: Bounds, stamp: float) -> Bounds:
        """Where a box of this person from an earlier frame is by now."""
        since = [step for step in self._path if step[0] > stamp + 0.05]
        return bounds.shifted(sum(step[1] for step in since), sum(step[2] for step in since))

    def see_detection(self, bounds: Bounds, stamp: float, first: bool) -> None:
        now = self.brought_forward(bounds, stamp)
        if first:
            self.reframe(now)
        else:
            self._correct(now, _DETECTOR_ERRORS, 0.0, UNMEASURED)
        steps = (stamp - self.detected_at) / FRAME_PERIOD
        if not first and steps > 2 and self.crossing_for:
            # No motion tells the speed while two cross, but two detections do.
            self.pace += 0.6 * ((bounds.x - self.detected_box.x) / steps - self.pace)
            self.travelled = self.pace * steps / bounds.size
        self.detected_box = bounds
        self.detections, self.detected_at, self.faded_for = self.detections + 1, stamp, 0

    def reframe(self, bounds: Bounds) -> None:
        self.bounds = self.framing = bounds

    def settle(self) -> None:
        """Move the framing towards the box, and the pace towards the speed."""
        self.pace += max(_PACE_SMOOTHING, 1 / max(self.age - 1, 1)) * (self.speed - self.pace)
        settling = 1 / (self.age + 1)
        outward, inward = max(_WIDENING, settling), max(_NARROWING, settling)
        (left, top, right, bottom), body = self.framing, self.bounds
        self.framing = Bounds(
            left + (body.left - left) * (outward if body.left < left else inward),
            top + (body.top - top) * (outward if body.top < top else inward),
            right + (body.right - right) * (outward if body.right > right else inward),
            bottom + (body.bottom - bottom) * (outward if body.bottom > bottom else inward),
        )

    def _follow(self, bounds: Bounds, errors: tuple[float, float, float], speed: float, speed_error: float) -> None:
        before = self.bounds.x
        self._correct(bounds, errors, speed, speed_error)
        self._path[-1][1] += self.bounds.x - before

    def _correct(self, bounds: Bounds, errors: tuple[float, float, float], speed: float, speed_error: float) -> None:
        self._set(*self._filter.correct((self.bounds, self.speed), (bounds, speed), (*errors, errors[2], speed_error)))

    def _set(self, bounds: Bounds, speed: float) -> None:
        self.bounds, self.speed, self.travels = bounds, speed, abs(speed) > _TRAVELLING * bounds.size
