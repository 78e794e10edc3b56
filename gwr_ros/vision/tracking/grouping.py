"""Which tracks are parts of one person, and which only pass each other."""

from gwr_ros.vision.tracking.bounds import Bounds
from gwr_ros.vision.tracking.track import SETTLED, Track

_REACH = 0.16
"""Of the view's size: how far apart two hands of one person may first be seen."""


def is_upright(bounds: Bounds) -> bool:
    return bounds.height > 1.2 * bounds.width


def stand_side_by_side(one: Bounds, other: Bounds, view: Bounds) -> bool:
    """Whether two boxes are alike and far enough apart to be two people, unlike the two sides of one."""
    short, tall = sorted((one.height, other.height))
    level = -one.gaps(other)[1] > 0.6 * short
    standing = all(each.height > 0.8 * each.width for each in (one, other))
    return standing and level and short > max(0.55 * tall, 0.25 * view.height) and abs(one.x - other.x) > 0.42 * tall


def are_passing(one: Track, other: Track) -> bool:
    return abs(one.speed - other.speed) > 0.02 * max(one.bounds.size, other.bounds.size)


def seem_one_person(one: Track, other: Track, touching: bool, view: Bounds) -> bool:
    a, b = one.bounds, other.bounds
    if one.established and other.established:
        stacked = a.gaps(b)[0] < -0.5 * min(a.width, b.width)
        return (touching and stacked and abs(a.x - b.x) < 0.25 * max(a.size, b.size)) and not are_passing(one, other)
    if stand_side_by_side(a, b, view):
        return False
    across, down = a.gaps(b)
    larger, smaller = (a, b) if a.size > b.size else (b, a)
    if across > 0 and is_upright(smaller) and (smaller.left < 2 or smaller.right > view.right - 2):
        return False  # Somebody is coming in from the side.
    unsure = min(one.sightings, other.sightings) < SETTLED and not is_upright(larger)
    reach = max(_REACH * view.area**0.5 * (1.0 if unsure else 0.25), 0.12 * larger.size)
    # People are tall: motion above or below is more likely the same person than motion beside.
    return touching or max(across, down / 3) < reach
