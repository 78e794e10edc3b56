"""One person, followed through a stream."""

import math
from collections import deque

from gwr_ros.arrays import Array
from gwr_ros.vision.camera_motion.estimate import CameraMotion
from gwr_ros.vision.tracking.blobs import MASS
from gwr_ros.vision.tracking.bounds import Bounds
from gwr_ros.vision.tracking.box_filter import BoxFilter
from gwr_ros.vision.tracking.trail import Trail

SETTLED = 6
"""Sightings after which a track's extent and speed can be trusted."""
# Standard errors of a box's middle and size, and of a speed, in body lengths.
_OUTLINE_ERRORS, _DETECTOR_ERRORS = (0.015, 0.03), (0.03, 0.05)
_TRAVEL_ERROR, _RESTING_ERROR = 0.005, 0.02
_WIDENING, _NARROWING = 0.4, 0.06
"""The share of the way to the body's box that a side of the framing goes in a frame, outward and inward."""
_PATH_FRAMES = 32
_MAX_OCCLUDED_FRAMES = 25


class Track:
    def __init__(self, bounds: Bounds, blob: Array | None = None) -> None:
        self.number = 0
        """Given when the track is first reported."""
        self.age = 0
        self.trail = None if blob is None else Trail(blob)
        self.framing = bounds
        """The space that the body has lately taken up. It holds still while the body moves within it."""
        self.mass = 0.0 if blob is None else float(blob[MASS])
        """How many pixels changed in this frame."""
        self.faded_for = self.crossing_for = self.joined_for = self.split_for = 0
        """Frames without an outline; of passing someone; of seeming one with another track; of seeming two people."""
        self.apart_for = 0
        """Frames in which it was a person's shape, clear of the others."""
        self.travelled = 0.0
        """In body lengths."""
        self.detection_id, self.detections, self.detected_at = "", 0, -math.inf
        self._filter = BoxFilter(bounds)
        self._path: deque[tuple[float, float, float]] = deque(maxlen=_PATH_FRAMES)
        """Each frame's stamp, and how far the box was carried in it."""

    @property
    def bounds(self) -> Bounds:
        return self._filter.bounds

    @property
    def speed(self) -> float:
        return self._filter.speed

    @property
    def sightings(self) -> int:
        return self.trail.sightings if self.trail else 0

    @property
    def still_for(self) -> int:
        return self.trail.still_for if self.trail else self.age

    @property
    def travels(self) -> bool:
        return abs(self.speed) > 0.015 * self.bounds.size

    @property
    def established(self) -> bool:
        """Whether this is known to be somebody, and not a limb of someone else."""
        return self.apart_for >= SETTLED + 2 or self.travelled > 0.3 or self.detections > 1

    @property
    def occluded(self) -> bool:
        """Whether it walked out of sight a moment ago, and may come out further on."""
        walked = self.trail is not None and self.travelled > 0.3
        return walked and 0 < self.faded_for <= _MAX_OCCLUDED_FRAMES

    def advance(self, camera: CameraMotion, steps: float, stamp: float) -> None:
        before = self.bounds
        if camera.moved:
            self._filter.place(before.warped(camera.warp), self.speed)
            self.framing = self.framing.warped(camera.warp)
        self._filter.predict(steps)
        self.framing = self.framing.shifted(self.speed * steps)
        self._path.append((stamp, self.bounds.x - before.x, self.bounds.y - before.y))
        if self.trail:
            self.trail.advance(camera.warp, steps)
        self.travelled += abs(self.speed) * steps / self.bounds.size if self.travels else 0.0
        self.age += 1

    def see_motion(self, blob: Array) -> None:
        self.mass = float(blob[MASS])
        if self.trail:
            self.trail.observe(blob)
        elif self.mass:
            self.trail = Trail(blob)

    def see_outline(self, bounds: Bounds) -> None:
        speed = self.trail.speed if self.trail else 0.0
        self._filter.correct(bounds, _OUTLINE_ERRORS, speed, _TRAVEL_ERROR)

    def keep_pace(self) -> None:
        """Between detections, go as fast as the motion does."""
        if self.trail and self.trail.travels:
            self._filter.correct_speed(self.trail.speed, 2 * _TRAVEL_ERROR)
        else:
            self._filter.correct_speed(0.0, _RESTING_ERROR)

    def stop(self) -> None:
        self._filter.place(self.bounds, 0.0)

    def brought_forward(self, bounds: Bounds, stamp: float) -> Bounds:
        """Where a box of this person from an earlier frame is by now."""
        since = [(across, down) for time, across, down in self._path if time > stamp + 0.05]
        return bounds.shifted(sum(step[0] for step in since), sum(step[1] for step in since))

    def see_detection(self, bounds: Bounds, stamp: float, first: bool) -> None:
        bounds = self.brought_forward(bounds, stamp)
        if first:
            self.reframe(bounds)
        else:
            self._filter.correct(bounds, _DETECTOR_ERRORS)
        self.detections, self.detected_at, self.faded_for = self.detections + 1, stamp, 0

    def reframe(self, bounds: Bounds) -> None:
        self._filter.place(bounds, self.speed)
        self.framing = bounds

    def follow_body(self) -> None:
        """Move the framing towards the box."""
        settling = 1 / (self.age + 1)
        self.framing = Bounds(
            *(
                old + (new - old) * max(_WIDENING if (new - old) * outward > 0 else _NARROWING, settling)
                for old, new, outward in zip(self.framing, self.bounds, (-1, -1, 1, 1), strict=True)
            )
        )
