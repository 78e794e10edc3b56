"""From images at any rate to labelled frames: the one way in, for topics, bags and files."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any

from gwr_ros.errors import InputError
from gwr_ros.frames import Admission, Detections, Frame, FrameClock
from gwr_ros.sources.images import message_picture
from gwr_ros.sources.pictures import BrokenPicture, Picture
from gwr_ros.sources.stamps import StampRepair, clip_name, to_seconds
from gwr_ros.teaching.schedule import LABEL_TIMEOUT, LabelSchedule

_MAX_WAITING_RUNS = 32
"""A detector may go on while no image arrives."""


@dataclass(frozen=True)
class Shot:
    """One image of a source, not yet decoded."""

    stamp: float
    picture: Picture
    frame_id: str = ""
    arrival: float | None = None
    """When it was received or recorded, if its stamp comes from a header and may be missing."""

    @classmethod
    def from_message(cls, message: Any, arrival: float) -> "Shot":
        """An Image or a CompressedImage."""
        return cls(to_seconds(message.header.stamp), message_picture(message), message.header.frame_id, arrival)


@dataclass(frozen=True)
class Step:
    """A frame, the label it is to be taught with, and the name of its source or clip."""

    frame: Frame
    label: str | None
    source: str
    picture: Picture
    """What the frame was shrunk from."""


class FrameSampler:
    def __init__(self, source: str, label_timeout: float = LABEL_TIMEOUT) -> None:
        self.source = source
        self.schedule = LabelSchedule(label_timeout)
        self._stamps = StampRepair()
        self._clock = FrameClock()
        self._clip_id = ""
        self._size: tuple[int, int] | None = None
        self._restart = True
        self._runs: deque[Detections] = deque(maxlen=_MAX_WAITING_RUNS)

    def detect(self, detections: Detections) -> None:
        """Hand a detector's run to the next frame."""
        self._runs.append(detections)

    def restart(self) -> None:
        """Make the next image start a fresh context."""
        self._clock.reset()

    def admit(self, shot: Shot) -> Step | None:
        """None for an image that 10 fps skips. An `InputError` costs that image only."""
        if isinstance(shot.picture, BrokenPicture):
            raise InputError(shot.picture.cause)  # Its header is lost too.
        stamp = shot.stamp
        if shot.arrival is not None:
            stamp = self._stamps.repair(stamp, shot.arrival)
            if self._stamps.looped:
                self.schedule.clear()
        name = clip_name(shot.frame_id)
        clip_id = "" if name is None else shot.frame_id
        if clip_id != self._clip_id:
            self._clip_id = clip_id
            self.restart()
        admission = self._clock.admit(stamp)
        if admission is Admission.SKIP:
            return None
        # Kept until an image decodes, so that a broken first image does not join two clips.
        self._restart |= admission is Admission.RESTART
        frame = shot.picture.frame(stamp, self._restart)
        if frame.source_size != self._size:
            frame = replace(frame, restart=True)
        if self._runs:
            frame = replace(frame, detections=tuple(self._runs))
            self._runs.clear()
        self._restart, self._size = False, frame.source_size
        return Step(frame, self.schedule.label_at(stamp), name or self.source, shot.picture)
