"""Keeps a track on everyone in one stream."""

import math

import numpy as np

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.camera_motion.parallax import Detected
from gwr_ros.vision.motion.background import Background
from gwr_ros.vision.motion.blobs import MASS, changed_cells
from gwr_ros.vision.motion.figures import Figures
from gwr_ros.vision.motion.sensor import Motion
from gwr_ros.vision.tracking import following, lifetime
from gwr_ros.vision.tracking.claims import claim, reach_on_a_drive
from gwr_ros.vision.tracking.detector_feed import DetectorRun
from gwr_ros.vision.tracking.fixtures import Fixtures
from gwr_ros.vision.tracking.joining import join_parts
from gwr_ros.vision.tracking.matching import match
from gwr_ros.vision.tracking.track import SETTLED, Track

_MAX_CANDIDATES = 24
_MIN_MASS = 3.0
_MAX_UNSETTLED_FRAMES = 15
_QUIET_PERIOD = 4
"""While nothing moves, outlines are looked at only this often."""
_MAX_FORGETTING = 0.15
_PART_COVER = 0.75
"""Detectors often give a second box for a part of someone. This much of it then lies in the first."""


class Tracker:
    """Lengths are in the pixels of the motion sensor's picture."""

    def __init__(self, width: int, height: int) -> None:
        self.view = Bounds(0.0, 0.0, float(width), float(height))
        self.tracks: list[Track] = []
        """Including those that are too new to report, and those that a detector has not confirmed."""
        self.fixtures = Fixtures(self.view)
        self.detecting = False
        """Whether a detector decides who is there."""
        self._background = Background(width, height)
        self._unsettled_for = self._quiet_for = 0
        self._latest_run = -math.inf

    @property
    def people(self) -> list[Track]:
        """The tracks to report."""
        return lifetime.confirmed(self.tracks) if self.detecting else lifetime.plain_enough(self.tracks)

    def moving_parts(self) -> list[Bounds]:
        """What must not be taken for the background when the camera's motion is measured."""
        return self.fixtures.in_view + [
            track.bounds if self._is_detected(track) or not track.trail else track.trail.bounds
            for track in self.tracks
            if track.number or track.detections
        ]

    def detected(self) -> list[Detected]:
        return [
            Detected(track.bounds, track.drift, track.travels and track.has_walked, reach_on_a_drive(track))
            for track in self.tracks
            if self._is_detected(track)
        ]

    def follow(self, motion: Motion, stamp: float) -> None:
        drifts = dict(zip(filter(self._is_detected, self.tracks), motion.drifts, strict=False))
        self._unsettled_for = self._unsettled_for + 1 if motion.unsettled else 0
        if motion.unsettled:
            self._background.forget()
            self.tracks = [track for track in self.tracks if self._outlasts_unrest(track)]
        for track in self.tracks:
            track.advance(motion.camera, motion.pair.steps, stamp, drifts.get(track))
        self.fixtures.suppress(motion, self.tracks)
        self._look(motion)
        self.tracks = [track for track in self.tracks if not self._is_over(track, motion)]
        for track in self.tracks:
            track.settle()

    def detect(self, run: DetectorRun) -> None:
        self._latest_run = max(self._latest_run, run.stamp)
        people = sorted(run.people, key=lambda person: -person[0].area)[:_MAX_CANDIDATES]
        boxes = [(box.scaled(self.view.right, self.view.bottom).shifted(-0.5, -0.5), one.id) for box, one in people]
        matches = match(self.tracks, boxes, run.stamp)
        for index, (box, name) in enumerate(boxes):
            if index not in matches:
                if not name and any(box.cover(boxes[other][0]) > _PART_COVER for other in matches):
                    continue
                matches[index] = Track(box)
                self.tracks.append(matches[index])
            track = matches[index]
            track.see_detection(box, run.stamp, first=run.stamp - track.detected_at > lifetime.MISSED_SECONDS)
            track.detection_id = name
        if len(self.tracks) > _MAX_CANDIDATES:
            self.tracks.sort(key=lambda track: (not track.number, -track.detected_at, -track.bounds.size))
            del self.tracks[_MAX_CANDIDATES:]

    def _is_detected(self, track: Track) -> bool:
        return self.detecting and track.detections > 0

    def _outlasts_unrest(self, track: Track) -> bool:
        known = track.number > 0 and track.sightings >= SETTLED
        return self._is_detected(track) or (known and self._unsettled_for <= _MAX_UNSETTLED_FRAMES)

    def _look(self, motion: Motion) -> None:
        changed, count = changed_cells(motion.change)
        self._quiet_for = 0 if count or motion.camera.moved else self._quiet_for + 1
        period = _QUIET_PERIOD if self._quiet_for > SETTLED else 1
        if self._quiet_for % period:
            for track in self.tracks:
                track.see_motion(np.zeros(5))
            return
        # The more of a body moves, the surer it is that what rests in its box is not part of it.
        people = [(t.bounds.grown(2), min(t.mass / t.bounds.area, _MAX_FORGETTING)) for t in self.tracks]
        self._background.update(motion, people, self.fixtures.in_view, period)
        if self.tracks or count:
            claims = np.array([claim(track, motion, self._is_detected(track)) for track in self.tracks])
            self._share_out(Figures(motion, changed, self._background.outlines, claims.reshape(-1, 6)), motion)

    def _share_out(self, figures: Figures, motion: Motion) -> None:
        owners = {track: owner for owner, track in enumerate(self.tracks)}
        readable = not (motion.unsettled or motion.drifts)
        for track, owner in owners.items():
            figure, others = figures.of(owner), [other for other in owners if other is not track]
            if following.coasts(track, figure, others):
                continue
            following.see_motion(track, figure)
            if self._is_detected(track):
                following.see_whether_gone(track, figure.extent().weight)
                track.keep_pace(driving=bool(motion.drifts))
            elif readable and (parted := following.see_outline(track, figure, others, self.view)):
                self.tracks.append(parted)
        for figure in map(figures.of, range(len(owners), figures.owner_count if readable else 0)):
            if (blob := figure.motion())[MASS] >= _MIN_MASS and len(self.tracks) < _MAX_CANDIDATES:
                extent = figure.extent().bounds
                self.tracks.append(Track(figure.standing(extent), blob))
                self.tracks[-1].roamed = extent

        def touch(one: Track, other: Track) -> bool:
            return one in owners and other in owners and figures.touch(owners[one], owners[other])

        join_parts(self.tracks, touch, self._is_detected, self.view)

    def _is_over(self, track: Track, motion: Motion) -> bool:
        if self.view.shared_area(track.bounds) <= 0:
            return True
        if self._is_detected(track):
            return lifetime.is_missed(track, self.view, self._latest_run)
        return lifetime.has_ended(track, self.view) or self.fixtures.adopt(track, motion)
