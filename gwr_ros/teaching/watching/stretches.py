"""Cuts what each track does without a label into stretches of action."""

from collections import deque
from dataclasses import dataclass, field

from gwr_ros.teaching.lesson import UNNAMED, Lesson
from gwr_ros.teaching.recording import Sample
from gwr_ros.teaching.teacher import Cast

_PAUSE_FRAMES = 5
_LEAST_MOVING, _MOST_FRAMES = 10, 40
"""A longer action is cut up, since it may turn into another without a pause."""
_MAX_WAITING = 32


@dataclass
class Stretch:
    lesson: Lesson
    """Unnamed, and still without its frames."""
    samples: list[Sample] = field(default_factory=list)
    still_for: int = 0


class StretchCutter:
    """All that watching does on the frame path."""

    def __init__(self) -> None:
        self._open: dict[int, Stretch] = {}
        self.finished: deque[Stretch] = deque(maxlen=_MAX_WAITING)
        self.quiet_frames = 0
        """For how long nobody has acted."""

    def step(self, source: str, cast: Cast) -> None:
        for track in self._open.keys() - {one.track for one in cast}:
            self._finish(track)
        for one in cast:
            if one.sample is not None:
                self._extend(source, one.track, one.sample)
        self.quiet_frames = 0 if self._open else self.quiet_frames + 1

    def clear(self) -> None:
        self._open.clear()
        self.finished.clear()

    def _extend(self, source: str, track: int, sample: Sample) -> None:
        if track in self._open and (sample.fresh or sample.lesson or len(self._open[track].samples) >= _MOST_FRAMES):
            self._finish(track)
        if track not in self._open and sample.moving and not sample.lesson:
            self._open[track] = Stretch(Lesson(UNNAMED, source, track, teacher="self"))
        if stretch := self._open.get(track):
            stretch.samples.append(sample)
            stretch.still_for = 0 if sample.moving else stretch.still_for + 1
            if stretch.still_for >= _PAUSE_FRAMES:
                self._finish(track)

    def _finish(self, track: int) -> None:
        stretch = self._open.pop(track)
        del stretch.samples[len(stretch.samples) - stretch.still_for :]
        if sum(sample.moving for sample in stretch.samples) >= _LEAST_MOVING:
            self.finished.append(stretch)
