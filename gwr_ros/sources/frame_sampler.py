"""From images at any rate to labelled frames: the one way in, for topics, bags and files."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any

from gwr_ros.errors import InputError
from gwr_ros.frames import Admission, Detections, Frame, FrameClock
from gwr_ros.sources.cadence import RateMeter, RepeatFilter
from gwr_ros.sources.image_messages import ImageMessages
from gwr_ros.sources.pictures import BrokenPicture, Picture
from gwr_ros.sources.shots import Shot
from gwr_ros.sources.stamps import StampRepair, clip_name
from gwr_ros.teaching.schedule import LABEL_TIMEOUT, LabelSchedule

__all__ = ["FrameSampler", "Shot", "Step"]

_MAX_WAITING_RUNS = 32
"""A detector may go on while no image arrives."""


@dataclass(frozen=True)
class Step:
    """A frame, the label it is to be taught with, and the name of its source or clip."""

    frame: Frame
    label: str | None
    source: str
    picture: Picture
    """What the frame was shrunk from."""


class _Turns:
    """Notices a property of the images that keeps returning to an earlier value."""

    _REMEMBERED_IMAGES = 100

    def __init__(self) -> None:
        self._changes: deque[tuple[int, str]] = deque(maxlen=8)
        self._count = 0

    def see(self, value: str) -> None:
        self._count += 1
        if not self._changes or value != self._changes[-1][1]:
            self._changes.append((self._count, value))

    @property
    def values(self) -> list[str]:
        """Those that take turns, if any do."""
        recent = [value for count, value in self._changes if self._count - count < self._REMEMBERED_IMAGES]
        returning = sorted({value for value in recent if recent.count(value) > 1})
        return returning if len(returning) > 1 else []


class FrameSampler:
    def __init__(self, source: str, label_timeout: float = LABEL_TIMEOUT) -> None:
        self.source = source
        self.schedule = LabelSchedule(label_timeout)
        self._messages = ImageMessages()
        self._stamps = StampRepair()
        self._clock = FrameClock()
        self._rate = RateMeter()
        self._repeats: RepeatFilter | None = None
        self._frame_ids, self._sizes = _Turns(), _Turns()
        self._clip_id = ""
        self._size: tuple[int, int] | None = None
        self._restart = True
        self._runs: deque[Detections] = deque(maxlen=_MAX_WAITING_RUNS)
        self.problems: dict[str, str] = {}
        """What is wrong with the stream as a whole, by kind. It is replaced, so that any thread may read it."""

    def detect(self, detections: Detections) -> None:
        """Hand a detector's run to the next frame."""
        self._runs.append(detections)

    def restart(self) -> None:
        """Make the next image start a fresh context."""
        self._clock.reset()

    def admit_message(self, message: Any, arrival: float) -> Step | None:
        """`admit` for an Image or a CompressedImage. Call it for each: a video stream has no packet to spare."""
        shots = self._messages.shots(message, arrival)
        return self.admit(shots[-1]) if shots else None

    def admit(self, shot: Shot) -> Step | None:
        """None for an image that 10 fps skips, or that repeats the last. An `InputError` costs that image only."""
        if isinstance(shot.picture, BrokenPicture):
            raise InputError(shot.picture.cause)  # Its header is lost too.
        name = clip_name(shot.frame_id)
        clip_id = "" if name is None else shot.frame_id
        if clip_id != self._clip_id:
            self._clip_id, self._rate, self._sizes = clip_id, RateMeter(), _Turns()
            self._stamps.forget_hops()
            self.restart()
        self._frame_ids.see(shot.frame_id if name is None else "")
        stamp = shot.stamp
        if shot.arrival is not None:
            stamp = self._stamps.repair(stamp, shot.arrival)
            if self._stamps.looped:
                self.schedule.clear()
        frame = self._frame(shot.picture, stamp)
        if frame is None:
            return None
        if self._runs:
            runs = tuple(replace(run, stamp=self._stamps.translate(run.stamp)) for run in self._runs)
            frame = replace(frame, detections=runs)
            self._runs.clear()
        self._rate.count(stamp)
        self.problems = self._find_problems()
        return Step(frame, self.schedule.label_at(stamp, shot.arrival), name or self.source, shot.picture)

    def _frame(self, picture: Picture, stamp: float) -> Frame | None:
        admission = self._clock.admit(stamp)
        if admission is Admission.SKIP:
            return None
        # Kept until an image decodes, so that a broken first image does not join two clips.
        self._restart |= admission is Admission.RESTART
        frame = picture.frame(stamp, self._restart)
        if frame.source_size != self._size:
            frame = replace(frame, restart=True)
        self._restart, self._size = False, frame.source_size
        self._sizes.see("{}x{}".format(*frame.source_size))
        if frame.restart or self._repeats is None:
            self._repeats = RepeatFilter(frame)
        elif self._repeats.is_repeat(frame):
            return None
        return frame

    def _find_problems(self) -> dict[str, str]:
        problems = {}
        if cameras := self._frame_ids.values or self._sizes.values:
            problems["cameras"] = f"images of {' and '.join(cameras)[:200]} take turns: give each camera its own topic"
        if self._stamps.fault:
            problems["stamps"] = f"the stamps {self._stamps.fault}, so arrival or recording time stands in"
        if rate := self._rate.low_rate:
            shown = round(rate) if rate > 1.5 else f"{rate:.1g}"
            problems["rate"] = f"the real rate is {shown} new images a second; recognition works best from 10"
        return problems
