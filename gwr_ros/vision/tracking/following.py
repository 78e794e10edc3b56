"""Moves a track on to its figure in a new frame."""

import math
from collections.abc import Sequence

import numpy as np

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.motion.blobs import MASS
from gwr_ros.vision.motion.figures import Figure
from gwr_ros.vision.tracking.grouping import are_crossing, are_two_people, is_person_shaped, is_walking
from gwr_ros.vision.tracking.lifetime import is_occluded
from gwr_ros.vision.tracking.track import Track

_MAX_CROSSING_FRAMES, _MAX_HALTED_FRAMES = 25, 3
_WINDOW_MARGIN = 0.08
"""Body lengths beside the motion."""
_LIVELY = 0.03
"""The share of its box that changes when most of a body moves."""
_MIN_OUTLINE, _FADED_SHARE = 0.1, 0.15
"""An outline has faded below so many cells for each pixel of the body's length, or this share of the usual."""


def coasts(track: Track, figure: Figure, others: Sequence[Track]) -> bool:
    """Whether the track is passing someone, and so should go on as it was for now."""
    passed = [other for other in others if are_crossing(track, other)]
    track.crossing_for = track.crossing_for + 1 if passed else 0
    if not (track.trail and 0 < track.crossing_for <= _MAX_CROSSING_FRAMES):
        return False
    # Two who meet and stop there no longer move where they were heading.
    halted = track.travels and figure.change_within(track.bounds.grown(2)).sum() < 0.1 * track.trail.mass
    track.halted_for = track.halted_for + 1 if halted else 0
    if track.halted_for > _MAX_HALTED_FRAMES:
        return False
    track.coast(_middle_by_free_side(track, figure, passed[0], track.trail.mass) if track.travels else None)
    return True


def _middle_by_free_side(track: Track, figure: Figure, other: Track, usual_mass: float) -> float | None:
    """Where a traveller is, by the side of them that shows clear of the other."""
    own, theirs = track.bounds, other.bounds.grown(2)
    near = Bounds(own.left - 0.25 * own.height, own.top, own.right + 0.25 * own.height, own.bottom)
    ahead, side = math.copysign(1, track.speed), math.copysign(1, own.x - theirs.x)
    for way in (side,) if other.travels else (ahead, side):
        free = near.beside(theirs, way)
        masses = figure.change_within(free).sum(axis=0).cumsum()
        if len(masses) and masses[-1] > 0.2 * usual_mass:
            edge = max(free.left, 0) + float(np.searchsorted(masses, (0.5 + 0.42 * way) * masses[-1]))
            return edge - way * 0.42 * own.width
    return None


def see_motion(track: Track, figure: Figure) -> None:
    blob = figure.motion()
    if is_occluded(track) and blob[MASS] > 0 and (bounds := figure.extent().bounds).area:
        track.trail, track.faded_for = None, 0
        track.reframe(track.bounds.shifted(bounds.x - track.bounds.x))
    track.see_motion(blob)


def see_whether_gone(track: Track, outline: float) -> None:
    """Someone who walked has certainly had an outline. Of someone who did not, it must have been seen."""
    bar = _MIN_OUTLINE * track.bounds.size
    plain = track.has_walked or track.usual_outline > 3 * bar
    faded = plain and track.still_for > 0 and outline < max(bar, _FADED_SHARE * track.usual_outline)
    track.faded_for = track.faded_for + 1 if faded else 0
    if not faded:
        track.usual_outline += 0.1 * (outline - track.usual_outline)


def see_outline(track: Track, figure: Figure, others: Sequence[Track], view: Bounds) -> Track | None:
    """Fit the box to the figure. If that has come apart into two people, returns a track for the other."""
    extent = figure.extent(_window(track, view))
    see_whether_gone(track, extent.weight)
    if track.faded_for or (track.trail and track.still_for > 2) or not extent.bounds.area:
        track.stop()
        return None
    track.roamed = track.roamed.union(extent.bounds)
    if extent.gap and (other := _split(track, figure, extent.gap, view)):
        return other
    bounds = extent.bounds if track.travels else figure.standing(extent.bounds)
    track.see_outline(bounds)
    if not (track.established or track.still_for):
        track.apart_for += _distinctness(track, others, view)
    return None


def _distinctness(track: Track, others: Sequence[Track], view: Bounds) -> float:
    """How much this frame does to show that a track is somebody, and not a limb."""
    if is_walking(track, view):
        return 2.0
    if any(track.bounds.shared_area(other.bounds) for other in others):
        return 0.0
    # Whatever somebody walks towards is no part of them.
    return 0.5 + 0.5 * is_person_shaped(track.bounds, view) + any(is_walking(other, view) for other in others)


def _window(track: Track, view: Bounds) -> Bounds:
    """The columns in which the body may be: those of its motion, and those that it had unless most of it moves."""
    trail, bounds = track.trail, track.bounds
    if trail is None:
        return bounds.grown(2)
    travels = trail.travels and track.stride != 0
    margin = 2 * trail.spread_x + (abs(trail.speed) + 2 if travels else _WINDOW_MARGIN * bounds.size + 4)
    window = Bounds(trail.x - margin, 0.0, trail.x + margin, view.bottom)
    renewed = travels or (track.moves_whole and track.mass > _LIVELY * bounds.area)
    return window if renewed else window.union(bounds.grown(2))


def _split(track: Track, figure: Figure, gap: float, view: Bounds) -> Track | None:
    sides = [figure.extent(side) for side in (view._replace(right=gap), view._replace(left=gap))]
    left, right = (figure.standing(side.bounds) for side in sides)
    # Two raised arms may be all that shows of a body for a moment.
    tall = max(left.height, right.height) > 0.5 * track.framing.height
    if not (tall and left.area and right.area and are_two_people(left, right, view)):
        return None
    goes_right = track.speed > 0 if track.travels else sides[1].weight > sides[0].weight
    own, other = (right, Track(left)) if goes_right else (left, Track(right))
    track.reframe(own)
    track.trail = None
    if not track.has_walked:
        track.stop()
    for one in (track, other):
        one.establish()
    return other
