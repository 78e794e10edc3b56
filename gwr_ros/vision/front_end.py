"""From frames to scenes. Nothing here learns labels."""

from collections.abc import Iterator
from itertools import count

from gwr_ros.frames import FRAME_PERIOD, Frame
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.frame_pair import FramePair
from gwr_ros.vision.motion.sensor import MotionSensor
from gwr_ros.vision.percept import Box, Percept, Scene
from gwr_ros.vision.portrayal import Portrayal, Surroundings
from gwr_ros.vision.tracking.detector_feed import DetectorFeed
from gwr_ros.vision.tracking.main_actor import MainActor
from gwr_ros.vision.tracking.track import Track
from gwr_ros.vision.tracking.tracker import Tracker

MAX_TRACKS = 8
CROWDED = f"more than {MAX_TRACKS} people are in view; only the {MAX_TRACKS} largest are followed"
_INCUMBENCY = 1.25
"""The lead in size of those who are followed already, so that two of one size do not take turns."""


class FrontEnd:
    def __init__(self) -> None:
        self.focus: int | None = None
        """The track that is the main actor for as long as it lasts, such as one being taught."""
        self._detector = DetectorFeed()
        self._numbers = count(1)
        self._stream: _Stream | None = None

    def reset(self) -> None:
        """Take the next frame as the first of a stream."""
        self._stream = None

    def see(self, frame: Frame) -> Scene:
        stream, detector = self._stream, self._detector
        restart = stream is None or frame.restart or _size(frame) != _size(stream.previous)
        if stream is None or restart:
            stream = self._stream = _Stream(frame, self._numbers)
            detector.restart()
        percepts = stream.see(frame, detector, self.focus)
        problems = detector.problems + [CROWDED] * stream.crowded
        return Scene(frame.stamp, restart, percepts, tuple(problems), detector.skipped)


class _Stream:
    """All that ends with a restart."""

    def __init__(self, first: Frame, numbers: Iterator[int]) -> None:
        self.previous, self.crowded = first, False
        self._numbers = numbers
        self._sensor = MotionSensor(first.grey)
        self._tracker, self._main_actor = Tracker(*self._sensor.size), MainActor()
        self._portrayals: dict[Track, Portrayal] = {}

    def see(self, frame: Frame, detector: DetectorFeed, focus: int | None) -> tuple[Percept, ...]:
        previous, self.previous, tracker = self.previous, frame, self._tracker
        runs = detector.screen(frame)
        tracker.detecting, motion = detector.active, None
        if frame is not previous:
            steps = min(max((frame.stamp - previous.stamp) / FRAME_PERIOD, 0.3), 10.0)
            motion = self._sensor.sense(frame.grey, steps, tracker.moving_parts(), tracker.detected())
            tracker.follow(motion, frame.stamp)
        for run in runs:
            tracker.detect(run)
        if motion is None:
            return ()
        tracks = self._admit(tracker.people, focus)
        percepts = {track: self._perceive(track, frame, motion.pair) for track in tracks}
        actor = self._main_actor.choose(tracks, {track: one.moving for track, one in percepts.items()}, focus)
        tracks.sort(key=lambda track: (track is not actor, track.number))
        return tuple(percepts[track] for track in tracks)

    def _admit(self, people: list[Track], focus: int | None) -> list[Track]:
        self.crowded = len(people) > MAX_TRACKS
        people.sort(
            key=lambda t: (t.number != focus, -t.framing.size * (_INCUMBENCY if t in self._portrayals else 1.0))
        )
        tracks = people[:MAX_TRACKS]
        for track in tracks:
            track.number = track.number or next(self._numbers)
        self._portrayals = {
            track: self._portrayals.get(track) or Portrayal(track, self._tracker.view, self._sensor.scale)
            for track in tracks
        }
        return tracks

    def _perceive(self, track: Track, frame: Frame, pair: FramePair) -> Percept:
        tracker = self._tracker
        box = _box(track.bounds, tracker.view, *frame.grey.shape[::-1])
        placed = Percept(
            frame.stamp, track.number, track.detection_id, box, _box(track.bounds, tracker.view, *frame.source_size)
        )
        others = [other for other in tracker.tracks if other is not track and other.established and not other.faded_for]
        return self._portrayals[track].perceive(pair, placed, Surroundings(others, tracker.fixtures.in_view))


def _size(frame: Frame) -> tuple[int, ...]:
    return (*frame.source_size, *frame.grey.shape)


def _box(bounds: Bounds, view: Bounds, width: int, height: int) -> Box:
    """The part of the bounds that is in view, in a picture of this size."""
    across, down = width / view.right, height / view.bottom
    left = min(max(round((bounds.left + 0.5) * across), 0), width - 1)
    top = min(max(round((bounds.top + 0.5) * down), 0), height - 1)
    right, bottom = min(round((bounds.right + 0.5) * across), width), min(round((bounds.bottom + 0.5) * down), height)
    return left, top, max(right - left, 1), max(bottom - top, 1)
