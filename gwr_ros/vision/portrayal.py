"""One track's percepts, frame after frame."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.descriptors.activity import MOVING, measure_activity
from gwr_ros.vision.descriptors.crop import Square, cut_crop
from gwr_ros.vision.descriptors.views import describe_views
from gwr_ros.vision.frame_pair import FramePair
from gwr_ros.vision.percept import MOTION_CROP, Patch, Percept
from gwr_ros.vision.tracking.grouping import are_passing
from gwr_ros.vision.tracking.track import Track

_BODY_MARGIN = 1.1
_MOTION_SPREADS = 3.6
"""The side of the motion crop, in standard deviations of where the track moved."""
_MIN_SIDE = 4.0
_MIN_CLEARNESS = 0.3
_PAUSE_FRAMES = 2
"""A limb that turns back rests for about this long."""
_STILL_SHARE, _STILL_REFRESH = 0.001, 10
"""Someone at rest, of whose box less than this share changes, is described anew only so often."""
_TOUCH = 0.15
_PASSING_WAY = 0.6
"""In body lengths: the gap within which two people may be acting together, and how far a passer-by has come."""
_MIXED_COVER, _MAX_MIXED_FRAMES = 0.1, 12


class Surroundings(NamedTuple):
    """What else is in the view."""

    others: Sequence[Track]
    fixtures: Sequence[Bounds]


class Portrayal:
    def __init__(self, track: Track, view: Bounds, scale: float) -> None:
        """`scale` is the track's pixels to one of the frame's."""
        self._track, self._view, self._scale = track, view, scale
        self._latest: Percept | None = None
        self._rested_for = _PAUSE_FRAMES + 1

    def perceive(self, pair: FramePair, placed: Percept, around: Surroundings) -> Percept:
        """Fill in what the track looks like. `placed` says when and where it is."""
        track, latest = self._track, self._latest
        clearness = self._clearness(around.others)
        fresh = latest is None or bool(track.trail and track.trail.turned)
        if clearness < _MIN_CLEARNESS:
            moving, activity = (latest.moving, latest.activity) if latest and not track.faded_for else (False, 0.0)
            self._latest = replace(placed, moving=moving, activity=activity, fresh=fresh)
        elif latest and self._is_unchanged(latest):
            return replace(placed, cells=latest.cells, pose=latest.pose, flow=latest.flow, patch=latest.patch)
        else:
            self._latest = self._described(pair, placed, around, clearness, fresh)
        return self._latest

    def _is_unchanged(self, latest: Percept) -> bool:
        track = self._track
        resting = latest.attended and not (latest.moving or latest.fresh)
        return resting and track.mass < _STILL_SHARE * track.bounds.area and track.age % _STILL_REFRESH > 0

    def _described(
        self, pair: FramePair, placed: Percept, around: Surroundings, clearness: float, fresh: bool
    ) -> Percept:
        motion_square, body_square = self._squares()
        foreign = [bounds.scaled(1 / self._scale) for bounds in (*around.fixtures, *self._strangers(around.others))]
        crops = (
            cut_crop(pair, motion_square, clearness, foreign),
            cut_crop(pair, body_square, clearness, foreign, portrait=True),
        )
        cells, flows, figures = describe_views(crops)
        activity, length = 0.0, self._track.framing.size / self._scale
        if self._track.mass:
            views = zip(crops, flows, figures, strict=True)
            activity = max(measure_activity(flow, figure, length * crop.zoom) for crop, flow, figure in views)
        self._rested_for = 0 if activity > MOVING else self._rested_for + 1
        moving = self._rested_for <= _PAUSE_FRAMES
        return replace(
            placed,
            moving=moving,
            activity=activity,
            fresh=fresh,
            cells=cells,
            pose=crops[MOTION_CROP].picture,
            flow=flows[MOTION_CROP],
            patch=Patch(crops, moving, activity, fresh),
        )

    def _strangers(self, others: Sequence[Track]) -> Iterator[Bounds]:
        """Where others are, clear of this track's own box. Someone who stays within touch is part of the action."""
        own = self._track.bounds
        for other in others:
            across, down = own.gaps(other.bounds)
            if max(across, down) > _TOUCH * own.size or _is_passing_by(self._track, other):
                theirs = other.bounds.grown(2 + abs(other.speed) + 0.1 * other.bounds.width)
                yield theirs.beside(own, theirs.x - own.x) if down < 0 else theirs

    def _clearness(self, others: Sequence[Track]) -> float:
        """From 1 down to 0, as the track leaves the view or is mixed up with someone who passes."""
        track = self._track
        mixed = 0 < track.crossing_for <= _MAX_MIXED_FRAMES and any(
            _is_passing_by(track, other) and track.bounds.cover(other.bounds) > _MIXED_COVER for other in others
        )
        if mixed or track.faded_for > 1:
            return 0.0
        return track.trail.in_view(self._view.right) if track.trail else 1.0

    def _squares(self) -> tuple[Square, Square]:
        trail, framing = self._track.trail, self._track.framing
        body = self._square(framing.x, framing.y, _BODY_MARGIN * framing.size, self._track.stride)
        return self._square(trail.x, trail.y, _MOTION_SPREADS * trail.size, trail.speed) if trail else body, body

    def _square(self, x: float, y: float, side: float, speed: float) -> Square:
        scale = self._scale
        return Square((x + 0.5) / scale - 0.5, (y + 0.5) / scale - 0.5, max(side, _MIN_SIDE) / scale, speed / scale)


def _is_passing_by(one: Track, other: Track) -> bool:
    return are_passing(one, other) and any(each.travels and abs(each.travelled) > _PASSING_WAY for each in (one, other))
