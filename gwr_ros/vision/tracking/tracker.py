"""Keeps a track on everyone in one stream."""

from itertools import combinations

import numpy as np
from gwr_ros.vision.tracking import legs

from gwr_ros.arrays import Array
from gwr_ros.vision.tracking.background import Background
from gwr_ros.vision.tracking.blobs import MASS, changed_cells, pool
from gwr_ros.vision.tracking.bounds import Bounds
from gwr_ros.vision.tracking.detector_feed import DetectorRun
from gwr_ros.vision.tracking.figures import Figures
from gwr_ros.vision.tracking.grouping import are_passing, is_upright, seem_one_person
from gwr_ros.vision.tracking.matching import match
from gwr_ros.vision.tracking.motion_sensor import Motion
from gwr_ros.vision.tracking.track import SETTLED, Track

_MAX_CANDIDATES = 24
_MIN_MASS = 3.0
_MINOR_SHARE = 0.3
"""A sway of the legs must not decide whether a wave is framed by the arm or the body."""
_HOLD_FRAMES = 600
_MAX_CROSSING_FRAMES = 25
_JOINING_FRAMES = 20
_MAX_ADRIFT_FRAMES = 15
_MISSED_SECONDS, _MISSED_MOVING_SECONDS = 3.0, 8.0
_LEGS = True
_FORGETTING = 1.0
_MAXRATE = 0.15
_WINDOW = 0.2
_DETREACH = 0.25


class Tracker:
    """Lengths are in the pixels of the motion sensor's picture."""

    def __init__(self, width: int, height: int) -> None:
        self.view = Bounds(0, 0, width, height)
        self.tracks: list[Track] = []
        """Including those that are too new to report, and those that a detector has not confirmed."""
        self._background = Background(width, height)
        self._detecting = False
        self._adrift_for = 0

    @property
    def people(self) -> list[Track]:
        """The tracks to report."""
        if self._detecting:
            return [t for t in self.tracks if t.detections and (t.number or t.detections > 1 or t.sightings)]
        present = [track for track in self.tracks if track.faded_for < 3]
        tallest = max((track.bounds.size for track in present), default=0.0)
        return [
            t
            for t in present
            if t.number
            or t.bounds.size == tallest
            or (t.sightings >= 3 and (t.established or t.bounds.size > 0.4 * tallest))
        ]

    def moving_parts(self) -> list[Bounds]:
        """What must not be taken for the background when the camera's motion is measured."""
        return [
            track.bounds if self._is_detected(track) or not track.trail else track.trail.bounds
            for track in self.tracks
            if track.number or track.detections
        ]

    def follow(self, motion: Motion, stamp: float, detecting: bool) -> None:
        self._detecting, self._picture = detecting, motion.picture
        unsettled = motion.cut or motion.adrift
        self._adrift_for = self._adrift_for + 1 if unsettled else 0
        if unsettled:
            self._background.forget()
            lasting = self._adrift_for <= _MAX_ADRIFT_FRAMES
            self.tracks = [
                t for t in self.tracks if self._is_detected(t) or (lasting and t.number and t.sightings >= SETTLED)
            ]
        for track in self.tracks:
            track.advance(motion.camera, motion.steps, stamp)
        changed = changed_cells(motion.change)
        self._background.update(motion, np.array([self._held(track) for track in self.tracks]).reshape(-1, 5))
        if self.tracks or (changed.any() and not unsettled):
            claims = np.array([self._claim(track, unsettled) for track in self.tracks]).reshape(-1, 5)
            self._share_out(Figures(motion.change, changed, self._background.outlines, claims), motion, unsettled)
        self.tracks = [track for track in self.tracks if not self._is_gone(track, stamp)]
        for track in self.tracks:
            track.follow_body()

    def detect(self, run: DetectorRun) -> None:
        self._detecting = True
        scale = self.view[2:] * 2
        people = sorted(run.people, key=lambda person: -person[0].area)[:_MAX_CANDIDATES]
        boxes = [(Bounds(*(a * b - 0.5 for a, b in zip(box, scale, strict=True))), one.id) for box, one in people]
        matches = match(self.tracks, boxes, run.stamp)
        for index, (box, name) in enumerate(boxes):
            track = matches.get(index)
            if track is None:
                # Detectors often give a second box for a part of someone.
                if any(box.cover(boxes[other][0]) > 0.75 for other in matches) and not name:
                    continue
                track = matches[index] = Track(box)
                self.tracks.append(track)
            track.see_detection(box, run.stamp, first=run.stamp - track.detected_at > _MISSED_SECONDS)
            track.detection_id = name

    def _is_detected(self, track: Track) -> bool:
        return self._detecting and track.detections > 0

    def _held(self, track: Track) -> tuple[float, ...]:
        """The more of a body moves, the surer it is that what rests in its box is not part of it."""
        bounds = track.bounds
        return (*bounds.grown(2), min(_FORGETTING * track.mass / bounds.area + 0.002, _MAXRATE))

    def _claim(self, track: Track, unsettled: bool) -> tuple[float, ...]:
        bounds = track.bounds
        if self._is_detected(track) or unsettled:
            return (*bounds.grown(2), (0.1 if unsettled else _DETREACH) * bounds.size)
        if track.trail and track.occluded:
            bounds = bounds.union(bounds.shifted(track.trail.parting_speed * (track.faded_for + 3)))
        return (*bounds.grown(2 + abs(track.speed) / 2), np.inf)

    def _share_out(self, figures: Figures, motion: Motion, unsettled: bool) -> None:
        known = list(self.tracks)
        # In a grainy picture a small blob may be all that shows of a whole limb.
        minor_share = 0.0 if motion.grainy else _MINOR_SHARE
        for owner, track in enumerate(known):
            others = [
                other
                for other, touches in zip(known, figures.touching[owner].tolist(), strict=True)
                if touches and other is not track
            ]
            self._observe(track, owner, figures, pool(figures.blobs(owner), minor_share), others, unsettled)
        blobs = {track: owner for owner, track in enumerate(known)}
        for owner in range(len(known), len(known) if unsettled else figures.owner_count):
            blob = pool(figures.blobs(owner), minor_share)
            if blob[MASS] >= _MIN_MASS and len(self.tracks) < _MAX_CANDIDATES:
                self.tracks.append(Track(figures.extent(owner)[0], blob))
        self._join_parts(figures, blobs)

    def _observe(
        self, track: Track, owner: int, figures: Figures, blob: Array, others: list[Track], unsettled: bool
    ) -> None:
        crossing = any(
            other.established and are_passing(track, other) and track.bounds.gaps(other.bounds)[0] < 0
            for other in others
        )
        track.crossing_for = track.crossing_for + 1 if crossing and track.established else 0
        if (
            0 < track.crossing_for <= _MAX_CROSSING_FRAMES
            and track.trail
            and (not track.travels or blob[MASS] > 0.1 * track.trail.mass)
        ):
            return
        if track.faded_for and blob[MASS] > _MIN_MASS and track.occluded:
            track.trail = None
        track.see_motion(blob)
        if self._is_detected(track):
            if not unsettled:
                track.keep_pace()
            return
        if unsettled or track.trail is None:
            return
        trail = track.trail
        margin = 2 * trail.spread_x + (abs(trail.speed) + 2 if trail.travels else _WINDOW * track.bounds.size + 4)
        window = Bounds(trail.x - margin, 0, trail.x + margin, self.view.bottom)
        if not trail.travels and track.mass < 0.03 * track.bounds.area:
            window = window.union(track.bounds.grown(2))
        extent, outline = figures.extent(owner, window)
        track.faded_for = track.faded_for + 1 if outline < 0.15 * track.bounds.size and track.still_for else 0
        if track.faded_for or not extent.area:
            track.stop()
        else:
            if _LEGS and not track.travels:
                top, bottom = legs.standing_extent(self._picture, *extent, legs.P)
                extent = extent._replace(top=top, bottom=bottom)
            track.see_outline(extent)
        if not others and is_upright(track.bounds) and track.bounds.height > 0.2 * self.view.height:
            track.apart_for += not track.still_for

    def _join_parts(self, figures: Figures, owners: dict[Track, int]) -> None:
        joined = set()
        ranked = sorted(
            self.tracks,
            key=lambda t: (not self._is_detected(t), not t.established, not t.number, -t.sightings, -t.mass),
        )
        for one, other in combinations(ranked, 2):
            if one not in self.tracks or other not in self.tracks or self._is_detected(other):
                continue
            touching = one in owners and other in owners and bool(figures.touching[owners[one], owners[other]])
            if self._is_detected(one):
                if one.bounds.cover(other.bounds) > 0.5 and not other.established:
                    self.tracks.remove(other)
            elif not one.faded_for and seem_one_person(one, other, touching, self.view):
                joined.add(other)
                if not other.established or other.joined_for >= _JOINING_FRAMES:
                    self.tracks.remove(other)
                    if other.mass > 0.1 * one.mass:
                        one.reframe(one.bounds.union(other.bounds))
                    if one.trail and other.trail:
                        one.trail.take_in(other.trail, _MINOR_SHARE)
        for track in self.tracks:
            track.joined_for = track.joined_for + 1 if track in joined else 0

    def _is_gone(self, track: Track, stamp: float) -> bool:
        if self.view.shared_area(track.bounds) <= 0:
            return True
        if self._is_detected(track):
            limit = (
                _MISSED_MOVING_SECONDS
                if track.still_for < 10 and track.sightings
                else _MISSED_SECONDS
                if track.detections > 1
                else 1.2
            )
            left = (
                track.trail is not None
                and track.travelled > 0.3
                and track.trail.has_left(self.view.bottom, self.view.right)
            )
            return stamp - track.detected_at > (0.8 if left else limit)
        if track.trail is None:
            return track.age > _HOLD_FRAMES or not track.number
        fleeting = track.sightings < 3 and track.still_for > 2
        faded = track.faded_for > 3 and not track.occluded
        hold = _HOLD_FRAMES if track.established else min(10 * track.sightings, _HOLD_FRAMES // 2)
        at_edge = self.view.grown(-2).cover(track.bounds) < 1 and (
            track.faded_for or track.bounds.width < 0.2 * self.view.height
        )
        return (
            fleeting
            or faded
            or track.still_for > hold
            or bool(at_edge and track.trail.has_left(self.view.bottom, self.view.right))
        )
