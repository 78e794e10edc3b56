"""Which figures are parts of one person, and which only pass each other."""

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.tracking.track import SETTLED, Track

_REACH = 0.16
"""Of the view's size: how far apart two hands of one person may first be seen."""
_PASSING = 0.02
"""Body lengths a frame period, of one against the other."""
_SHOULDERS = 0.27
"""Of the height: two people cannot stand closer."""
_MIN_HEIGHT, _WALKER_HEIGHT, _WHOLE_HEIGHT = 0.22, 0.33, 0.42
"""Of the view's height: the least for a person, and the least that cannot be an arm, if it travels and if not."""


def is_person_shaped(bounds: Bounds, view: Bounds, least: float = _MIN_HEIGHT) -> bool:
    return bounds.height > max(bounds.width, least * view.height)


def is_walking(track: Track, view: Bounds) -> bool:
    return track.travels and is_person_shaped(track.bounds, view, _WALKER_HEIGHT)


def are_two_people(one: Bounds, other: Bounds, view: Bounds) -> bool:
    """Whether two boxes are large and far enough apart, unlike two arms, or the two sides of one body."""
    small, large = (one, other) if one.height < other.height else (other, one)
    across, down = one.gaps(other)
    if small.size < 0.35 * large.height:
        return False
    if across > max(_REACH * view.area**0.5, 0.35 * large.size):
        return is_person_shaped(large, view)
    if not is_person_shaped(large, view, _WHOLE_HEIGHT) or large.width < 0.2 * large.height:
        return False
    alike = small.height > max(0.55 * large.height, 0.8 * small.width) and -down > 0.6 * small.height
    return (alike and abs(one.x - other.x) > 0.5 * large.height) or across > 0.25 * large.height


def are_passing(one: Track, other: Track) -> bool:
    return abs(one.pace - other.pace) > _PASSING * max(one.bounds.size, other.bounds.size)


def are_crossing(one: Track, other: Track) -> bool:
    """Whether two people pass so closely that their motion cannot be told apart."""
    if not (one.established and other.established and are_passing(one, other)) or other.faded_for:
        return False
    across, down = one.bounds.gaps(other.bounds)
    return other.bounds.size > 0.3 * one.bounds.size and down < 0 and across < 2 + abs(one.pace - other.pace)


def seem_one_person(one: Track, other: Track, touching: bool, view: Bounds) -> bool:
    """`one` is the better known of the two."""
    a, b = one.bounds, other.bounds
    across, down = a.gaps(b)
    if are_two_people(a, b, view) or (other.established and are_passing(one, other)):
        return False
    alike = min(a.size, b.size) > 0.5 * max(a.size, b.size)
    if other.established and alike and all(is_person_shaped(each, view, _WHOLE_HEIGHT) for each in (a, b)):
        return touching and abs(a.x - b.x) < _SHOULDERS * max(a.size, b.size)
    if _is_newcomer(other, one, view) or _walks_by(one, other, view) or _walks_by(other, one, view):
        return False
    unsure = min(one.sightings, other.sightings) < SETTLED
    reach = max(_REACH * view.area**0.5 * (1.0 if unsure else 0.4), 0.15 * max(a.size, b.size))
    # People are tall: motion above or below is more likely the same person than motion beside.
    return touching or max(across, down / 3) < reach


def _is_newcomer(track: Track, known: Track, view: Bounds) -> bool:
    """Whether it is tall, and either comes in from the side or turns up clear of someone known."""
    own, theirs = track.bounds, known.bounds
    if track.established or not is_person_shaped(own, view, _WALKER_HEIGHT):
        return False
    from_side = min(own.left, view.right - own.right) < 0.06 * view.width and not theirs.left < own.x < theirs.right
    return from_side or (known.established and own.gaps(theirs)[0] > 0.15 * own.height)


def _walks_by(walker: Track, other: Track, view: Bounds) -> bool:
    own, theirs = walker.bounds, other.bounds
    apart = theirs.size > 0.25 * own.size and own.cover(theirs) < 0.5 and own.gaps(theirs)[1] < 0
    return apart and is_walking(walker, view) and other.sightings > 1 and are_passing(walker, other)
