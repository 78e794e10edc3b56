"""Lessons, which are what a model stores. Its networks are derived from them."""

import time
import uuid
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.teaching.heritage import Heritage
from gwr_ros.teaching.recording import Recording

MAX_LESSON_SECONDS = 120.0
"""A label that lasts longer goes on in another lesson."""
UNNAMED = ""
"""The label of a stretch that was only watched."""


def new_id() -> str:
    return uuid.uuid4().hex[-12:]


@dataclass(frozen=True)
class Lesson:
    """One unbroken stretch of one track, taught under one label."""

    label: str
    source: str = ""
    track: int = 0
    posture: bool = False
    """Whether it is a held pose. Otherwise only the frames in which the person acts teach the label."""
    teacher: Literal["person", "self"] = "person"
    id: str = field(default_factory=new_id)
    start: float = 0.0
    """In the source's own time, as `end` is: the first and the last frame that taught the label."""
    end: float = 0.0
    seconds: float = 0.0
    """How much of it taught the label."""
    learnt_at: float = field(default_factory=time.time)
    """The time of day at which its first frame was seen."""
    given_at: float = field(default_factory=time.time)
    """When it got its label, which may be later. This is the order of lessons."""
    background: bool = False
    """Whether an unnamed stretch counts as everyday movement, which labels are judged against."""
    basis: tuple[str, ...] = ()
    """The ids of the person's lessons that a self-taught one rests on."""
    recording: Recording | None = field(default=None, repr=False, compare=False)
    heritage: Heritage | None = field(default=None, repr=False, compare=False)
    """In place of a recording, for a label of a model that kept no lessons."""

    @property
    def has_pictures(self) -> bool:
        return self.recording is not None and self.recording.pictures is not None

    @property
    def frames(self) -> int:
        """What it takes of the budget, rest included."""
        return 0 if self.recording is None else len(self.recording)

    @cached_property
    def signature(self) -> Floats:
        """The mean descriptor, for a rough comparison of lessons."""
        assert self.recording is not None
        return np.asarray(self.recording.descriptors.mean(axis=0, dtype=np.float32).ravel())

    def holding(self, recording: Recording, acting: Array) -> "Lesson":
        """This lesson with these frames, of which those marked as `acting` teach the label."""
        stamps = recording.stamps[acting] if acting.any() else recording.stamps
        seconds = round(int(acting.sum()) * recording.period, 1)
        return replace(self, recording=recording, start=float(stamps[0]), end=float(stamps[-1]), seconds=seconds)


@dataclass(frozen=True)
class LessonReport:
    """What came of an attempt to teach."""

    label: str
    lesson: str | None
    """The lesson's id; None if nothing was learnt."""
    seconds: float
    remark: str = ""
    """Why nothing was learnt, or a warning."""

    @property
    def message(self) -> str:
        if self.lesson is None:
            return f"nothing was learnt of {self.label!r}: {self.remark}"
        return f"learnt {self.seconds:g} s of {self.label!r} as lesson {self.lesson}" + f"; {self.remark}" * bool(
            self.remark
        )


@dataclass(eq=False)
class LessonRequest:
    """A lesson of a set length, to be taken from the frames that come next."""

    label: str
    duration: float
    track: int | None = None
    posture: bool = False
    seconds: float = 0.0
    """Learnt so far."""
    problem: str = ""
    """Why nothing is being learnt just now."""
    report: LessonReport | None = None
    """None until it is over."""
