"""Which part of the view a track may take as its own."""

import math

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.motion.sensor import Motion
from gwr_ros.vision.tracking.lifetime import is_occluded
from gwr_ros.vision.tracking.track import SETTLED, Track

_STRIDE = 0.45
"""The width that a walker takes up, in heights."""
_LIMB_REACH, _UNSETTLED_REACH, _SIDE_REACH = 0.25, 0.1, 0.1
"""Body lengths beyond its box: for a detected track; in a restless view; and at the sides, where others come in."""
_HIDDEN_LEAD = 5
"""Frames. What shows of someone who goes behind something slows down, so they come out earlier than it says."""


def reach_on_a_drive(track: Track) -> float:
    """Until its speed is known, a detected track may be well off the person."""
    return _LIMB_REACH * track.bounds.size * (2 if track.age < SETTLED else 1)


def claim(track: Track, motion: Motion, detected: bool) -> tuple[float, ...]:
    """A row of the claims that `Figures` takes."""
    bounds, reach = track.bounds, math.inf
    if track.trail and is_occluded(track):
        bounds = bounds.union(bounds.shifted(track.trail.parting_speed * (track.faded_for + _HIDDEN_LEAD)))
    if track.travels and bounds.width < _STRIDE * bounds.height:
        bounds = Bounds.around(bounds.x, bounds.y, _STRIDE * bounds.height, bounds.height)
    if detected:
        reach = reach_on_a_drive(track) if motion.drifts else _LIMB_REACH * bounds.size
    elif motion.unsettled:
        reach = _UNSETTLED_REACH * bounds.size
    stands = track.age >= SETTLED and track.established and not (track.travels or track.faded_for)
    return (*bounds.grown(2 + abs(track.speed) / 2), reach, _SIDE_REACH * bounds.size if stands else reach)
