"""When a track is reported, and when it ends."""

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.tracking.track import Track

_HOLD_FRAMES = 600
"""How long a track waits for someone who does not move at all."""
_MAX_OCCLUDED_FRAMES = 25
_FADED_FRAMES = 3
MISSED_SECONDS = 3.0
"""How long a detector may miss someone who is still; longer if it has often seen them, or they keep moving."""
_MAX_MISSED_SECONDS, _FALSE_ALARM_SECONDS = 8.0, 0.9


def is_occluded(track: Track) -> bool:
    """Whether it walked out of sight a moment ago, and may come out further on."""
    return 0 < track.faded_for <= _MAX_OCCLUDED_FRAMES and track.has_walked


def plain_enough(tracks: list[Track]) -> list[Track]:
    """Of tracks from motion: the largest at once, and the others when they have shown to be more than a flicker."""
    present = [track for track in tracks if track.faded_for < _FADED_FRAMES]
    largest = max((track.bounds.size for track in present), default=0.0)
    return [
        track
        for track in present
        if track.number
        or track.bounds.size == largest
        or (track.sightings >= 2 and track.bounds.size > (0.2 if track.established else 0.5) * largest)
    ]


def confirmed(tracks: list[Track]) -> list[Track]:
    """Of tracks under a detector: those that it saw twice, or once with motion in the box."""
    return [
        track
        for track in tracks
        if track.detections
        and track.faded_for < _FADED_FRAMES
        and (track.number or track.detections > 1 or track.mass > 0.003 * track.bounds.area)
    ]


def has_ended(track: Track, view: Bounds) -> bool:
    """For a track from motion."""
    if track.trail is None:
        return track.still_for > (_HOLD_FRAMES if track.detections > 1 or track.number else 3)
    outlined = track.usual_outline > 0.3 * view.height
    fleeting = track.sightings < 3 and track.still_for > 2 and not (track.established or outlined)
    faded = track.faded_for > _FADED_FRAMES and not is_occluded(track)
    hold = _HOLD_FRAMES if track.established or outlined else min(10 * track.sightings, _HOLD_FRAMES // 2)
    return fleeting or faded or track.still_for > hold or _has_left(track, view)


def is_missed(track: Track, view: Bounds, latest_run: float) -> bool:
    """For a track that a detector has seen. Time counts up to the detector's latest run, however slow it is."""
    missed = latest_run - track.detected_at
    if missed < _FALSE_ALARM_SECONDS:
        return False
    if track.faded_for > _MAX_OCCLUDED_FRAMES or _has_left(track, view):
        return True
    if track.still_for < 10 and track.sightings > 0.5 * track.age:
        return missed > _MAX_MISSED_SECONDS
    return track.detections == 1 or missed > min(MISSED_SECONDS + 0.1 * track.detections, _MAX_MISSED_SECONDS)


def _has_left(track: Track, view: Bounds) -> bool:
    if not (track.trail and track.still_for):
        return False
    # Someone who stands at the edge still has an outline there, and a body's width.
    gone = track.faded_for > 0 or view.shared_area(track.bounds) < 0.2 * view.height * track.bounds.height
    return gone and view.grown(-4).cover(track.bounds) < 1 and track.trail.has_left(view.bottom, view.right)
