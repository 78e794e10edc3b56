"""Keeps a track on everyone in one stream."""

from itertools import combinations

import numpy as np

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.motion.background import Background
from gwr_ros.vision.motion.blobs import MASS, changed_cells
from gwr_ros.vision.motion.figures import MINOR_SHARE, Figures
from gwr_ros.vision.motion.sensor import Detected, Motion
from gwr_ros.vision.tracking import following, lifetime
from gwr_ros.vision.tracking.detector_feed import DetectorRun
from gwr_ros.vision.tracking.fixtures import Fixtures
from gwr_ros.vision.tracking.grouping import seem_one_person
from gwr_ros.vision.tracking.matching import match
from gwr_ros.vision.tracking.track import SETTLED, Track

_MAX_CANDIDATES = 24
_MIN_MASS = 3.0
_JOINING_FRAMES = 5
"""How long two tracks that were two people must seem one before they are joined; longer if they walked."""
_MAX_UNSETTLED_FRAMES = 15
_QUIET_PERIOD = 4
"""While nothing moves, outlines are looked at only this often."""
_FORGETTING, _MAX_RATE = 1.0, 0.15
_STRIDE = 0.45
"""The width that a walker takes up, in heights."""
_LIMB_REACH = 0.25
"""How far beyond a detector's box motion is still that person's, in body lengths."""


_SIDE_REACH = 0.1
"""The same at the sides of the view, where others come in."""


def _reach(track: Track) -> float:
    """Until its speed is known, a detected track may be well off the person."""
    return _LIMB_REACH * track.bounds.size * (2 if track.age < SETTLED else 1)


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
        return [Detected(track.bounds, track.drift, track.travels and track.has_walked, _reach(track)) for track in self.tracks if self._is_detected(track)]

    def follow(self, motion: Motion, stamp: float) -> None:
        drifts = dict(zip(filter(self._is_detected, self.tracks), motion.drifts, strict=False))
        self._unsettled_for = self._unsettled_for + 1 if motion.unsettled else 0
        if motion.unsettled:
            self._background.forget()
            self.tracks = [track for track in self.tracks if self._outlasts_unrest(track)]
        for track in self.tracks:
            track.advance(motion.camera, motion.pair.steps, stamp, drifts.get(track))
        self.fixtures.suppress(motion, self.tracks)
        changed, count = changed_cells(motion.change)
        self._quiet_for = 0 if count or motion.camera.moved else self._quiet_for + 1
        if self._quiet_for > SETTLED and self._quiet_for % _QUIET_PERIOD:
            for track in self.tracks:
                track.see_motion(np.zeros(5))
        else:
            self._background.update(
                motion,
                [self._held(track) for track in self.tracks],
                self.fixtures.in_view,
                _QUIET_PERIOD if self._quiet_for > SETTLED else 1,
            )
            if self.tracks or count:
                claims = np.array([self._claim(track, motion) for track in self.tracks]).reshape(-1, 6)
                self._share_out(Figures(motion, changed, self._background.outlines, claims), motion)
        self.tracks = [track for track in self.tracks if not self._is_over(track, motion, stamp)]
        for track in self.tracks:
            track.follow_body()

    def detect(self, run: DetectorRun) -> None:
        people = sorted(run.people, key=lambda person: -person[0].area)[:_MAX_CANDIDATES]
        boxes = [(box.scaled(self.view.right, self.view.bottom).shifted(-0.5, -0.5), one.id) for box, one in people]
        matches = match(self.tracks, boxes, run.stamp)
        for index, (box, name) in enumerate(boxes):
            if index not in matches:
                # Detectors often give a second box for a part of someone.
                if not name and any(box.cover(boxes[other][0]) > 0.75 for other in matches):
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

    def _held(self, track: Track) -> tuple[Bounds, float]:
        """The more of a body moves, the surer it is that what rests in its box is not part of it."""
        return track.bounds.grown(2), min(_FORGETTING * track.mass / track.bounds.area, _MAX_RATE)

    def _claim(self, track: Track, motion: Motion) -> tuple[float, ...]:
        bounds = track.bounds
        if track.trail and lifetime.is_occluded(track):
            bounds = bounds.union(bounds.shifted(track.trail.parting_speed * (track.faded_for + 3)))
        if track.travels and bounds.width < _STRIDE * bounds.height:
            bounds = Bounds.around(bounds.x, bounds.y, _STRIDE * bounds.height, bounds.height)
        reach = (_reach(track) if motion.drifts else _LIMB_REACH * bounds.size) if self._is_detected(track) else 0.1 * bounds.size if motion.unsettled else np.inf
        at_side = _SIDE_REACH * bounds.size if track.age >= SETTLED and track.established and not (track.travels or track.faded_for) else reach
        return (*bounds.grown(2 + abs(track.speed) / 2), reach, at_side)

    def _share_out(self, figures: Figures, motion: Motion) -> None:
        known = list(self.tracks)
        for owner, track in enumerate(known):
            figure, others = figures.of(owner), known[:owner] + known[owner + 1 :]
            if following.coasts(track, figure, others):
                continue
            following.see_motion(track, figure)
            if self._is_detected(track):
                following.see_whether_gone(track, figure.extent().weight)
                track.keep_pace(driving=bool(motion.drifts))
            elif not (motion.unsettled or motion.drifts) and (
                other := following.see_outline(track, figure, others, self.view)
            ):
                self.tracks.append(other)
        for owner in range(len(known), 0 if motion.unsettled or motion.drifts else figures.owner_count):
            figure = figures.of(owner)
            if (blob := figure.motion())[MASS] >= _MIN_MASS and len(self.tracks) < _MAX_CANDIDATES:
                extent = figure.extent().bounds
                self.tracks.append(Track(figure.standing(extent), blob))
                self.tracks[-1].roamed = extent
        if len(self.tracks) > 1:
            self._join_parts(figures, {track: owner for owner, track in enumerate(known)})

    def _join_parts(self, figures: Figures, owners: dict[Track, int]) -> None:
        joining = set()
        ranked = sorted(
            self.tracks,
            key=lambda t: (self._is_detected(t), t.established, t.number > 0, t.sightings, t.mass),
            reverse=True,
        )
        for one, other in combinations(ranked, 2):
            if self._is_detected(other) or one.faded_for or one not in self.tracks or other not in self.tracks:
                continue
            touching = one in owners and other in owners and figures.touch(owners[one], owners[other])
            if self._is_detected(one):
                passes = other.established and other.travels and not (one.travels and one.speed * other.speed > 0)
                if one.bounds.cover(other.bounds) > 0.5 and not passes:
                    self.tracks.remove(other)
            elif seem_one_person(one, other, touching, self.view):
                joining.add(other)
                if not other.established or other.joined_for >= _JOINING_FRAMES * (1 + 3 * other.has_walked):
                    self._join(one, other)
        for track in self.tracks:
            track.joined_for = track.joined_for + 1 if track in joining else 0

    def _join(self, one: Track, part: Track) -> None:
        self.tracks.remove(part)
        one.roamed = one.roamed.union(part.roamed)
        if part.mass > 0.1 * one.mass:
            one.reframe(one.bounds.union(part.bounds))
        if one.trail and part.trail:
            one.trail.take_in(part.trail, MINOR_SHARE)

    def _is_over(self, track: Track, motion: Motion, stamp: float) -> bool:
        if self.view.shared_area(track.bounds) <= 0:
            return True
        if self._is_detected(track):
            return lifetime.is_missed(track, self.view, stamp)
        return lifetime.has_ended(track, self.view) or self.fixtures.adopt(track, motion)
