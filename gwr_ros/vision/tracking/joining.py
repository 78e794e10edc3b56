"""Joins tracks that turn out to be parts of one person."""

from collections.abc import Callable
from itertools import combinations

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.motion.figures import MINOR_SHARE
from gwr_ros.vision.tracking.grouping import seem_one_person
from gwr_ros.vision.tracking.track import Track

_JOINING_FRAMES, _JOINING_FRAMES_OF_WALKERS = 5, 20
"""How long two tracks that were taken for two people must seem one before they are joined."""


def join_parts(
    tracks: list[Track], touch: Callable[[Track, Track], bool], detected: Callable[[Track], bool], view: Bounds
) -> None:
    """Removes the lesser of each such pair from `tracks`."""
    joining = set()
    ranked = sorted(tracks, key=lambda t: (detected(t), t.established, t.number > 0, t.sightings, t.mass), reverse=True)
    for one, other in combinations(ranked, 2):
        if detected(other) or one.faded_for or one not in tracks or other not in tracks:
            continue
        if detected(one):
            passes = other.established and other.travels and not (one.travels and one.speed * other.speed > 0)
            if one.bounds.cover(other.bounds) > 0.5 and not passes:
                tracks.remove(other)
        elif seem_one_person(one, other, touch(one, other), view):
            joining.add(other)
            patience = _JOINING_FRAMES_OF_WALKERS if other.has_walked else _JOINING_FRAMES
            if not other.established or other.joined_for >= patience:
                tracks.remove(other)
                _take_in(one, other)
    for track in tracks:
        track.joined_for = track.joined_for + 1 if track in joining else 0


def _take_in(whole: Track, part: Track) -> None:
    whole.number, whole.roamed = whole.number or part.number, whole.roamed.union(part.roamed)
    if part.mass > 0.1 * whole.mass:
        whole.reframe(whole.bounds.union(part.bounds))
    if whole.trail and part.trail:
        whole.trail.take_in(part.trail, MINOR_SHARE)
