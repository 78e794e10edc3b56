"""One track's percepts, frame after frame."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.descriptors.activity import MOVING, measure_activity
from gwr_ros.vision.descriptors.crop import FramePair, Square, cut_crop
from gwr_ros.vision.descriptors.flow import FineFlow
from gwr_ros.vision.descriptors.views import describe_views
from gwr_ros.vision.percept import BODY, MOTION_CROP, Patch, Percept
from gwr_ros.vision.tracking.grouping import are_passing
from gwr_ros.vision.tracking.track import Track

_BODY_MARGIN = 1.1
_MOTION_SPREADS = 3.6
"""The side of the motion crop, in standard deviations of where the track moved."""
_MIN_SIDE = 4.0
_TOUCH = 0.15
_COVER = 0.1
_MAX_MIXED_FRAMES = 12
_FAR = 0.6
_MIN_CLEARNESS = 0.3
_PAUSE_FRAMES = 2
"""A limb that turns back rests for about this long."""
_STILL_FRAMES, _STILL_REFRESH = 3, 10
"""Someone who has been still for so long is described anew only so often."""


def _passes(one: Track, other: Track) -> bool:
    return are_passing(one, other) and max(abs(each.travelled) * each.travels for each in (one, other)) > _FAR


class Portrayal:
    def __init__(self, track: Track, view: Bounds, scale: float) -> None:
        """`scale` is the track's pixels to one of the frame's."""
        self._track, self._view, self._scale = track, view, scale
        self._latest: Percept | None = None
        self._rested_for = _PAUSE_FRAMES + 1

    def perceive(
        self, pair: FramePair, stamp: float, estimator: FineFlow, others: Sequence[Track], fixtures: Sequence[Bounds]
    ) -> Percept:
        track, latest = self._track, self._latest
        fresh = latest is None or bool(track.trail and track.trail.turned)
        if (
            latest
            and latest.attended
            and not latest.moving
            and track.still_for > _STILL_FRAMES
            and track.age % _STILL_REFRESH
        ):
            return replace(latest, stamp=stamp, fresh=False)
        clearness = self._clearness(others)
        if clearness < _MIN_CLEARNESS:
            self._latest = Percept(
                stamp, moving=bool(latest and latest.moving), activity=latest.activity if latest else 0.0, fresh=fresh
            )
            return self._latest
        motion_square, body_square = self._squares()
        foreign = [bounds.scaled(1 / self._scale) for bounds in (*fixtures, *self._strangers(others))]
        crops = (
            cut_crop(pair, motion_square, clearness, foreign),
            cut_crop(pair, body_square, clearness, foreign, portrait=True),
        )
        cells, flows, figures = describe_views(crops, estimator)
        activity = 0.0
        for crop, flow, figure in zip(crops, flows, figures, strict=True) if track.mass else ():
            activity = max(activity, measure_activity(flow, figure, track.framing.size / self._scale * crop.zoom))
        self._rested_for = 0 if activity > MOVING else self._rested_for + 1
        moving = self._rested_for <= _PAUSE_FRAMES
        self._latest = Percept(
            stamp,
            moving=moving,
            activity=activity,
            fresh=fresh,
            cells=cells,
            pose=crops[MOTION_CROP].picture,
            flow=flows[MOTION_CROP],
            patch=Patch(crops, moving, activity, fresh),
        )
        return self._latest

    def _strangers(self, others: Sequence[Track]) -> Iterator[Bounds]:
        """Where others are, clear of this track's own box. Someone who stays within touch is part of the action."""
        own = self._track.bounds
        for other in others:
            across, down = own.gaps(other.bounds)
            if max(across, down) > _TOUCH * own.size or _passes(self._track, other):
                theirs = other.bounds.grown(2 + abs(other.speed) + 0.1 * other.bounds.width)
                if down < 0:
                    theirs = (
                        theirs._replace(left=max(theirs.left, own.right))
                        if theirs.x > own.x
                        else theirs._replace(right=min(theirs.right, own.left))
                    )
                yield theirs

    def _clearness(self, others: Sequence[Track] = ()) -> float:
        """From 1 down to 0, as the track leaves the view or is mixed up with someone who passes."""
        track = self._track
        mixed = 0 < track.crossing_for <= _MAX_MIXED_FRAMES and any(
            _passes(track, other) and track.bounds.cover(other.bounds) > _COVER for other in others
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
