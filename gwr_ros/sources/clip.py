"""A stretch of one source with one temporal context."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol, runtime_checkable

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.frames import Detections, Frame
from gwr_ros.sources.box_runs import with_boxes
from gwr_ros.sources.feature_files import FeatureFile
from gwr_ros.sources.frame_sampler import FrameSampler, Shot, Step
from gwr_ros.sources.skips import Skips
from gwr_ros.teaching.schedule import LABEL_TIMEOUT, Span


@dataclass(frozen=True)
class LabelChange:
    """A message on the `label` topic."""

    text: str


SourceEvent = Shot | LabelChange | Span | Detections


class Reader(Protocol):
    """A source that has been checked and is not yet open. It can be pickled, and read many times."""

    @property
    def duration(self) -> float | None:
        """Seconds, if known."""

    def read(self, start: float, end: float) -> Iterator[SourceEvent]:
        """What lies from `start` up to `end`, in seconds from the source's beginning."""


@runtime_checkable
class NumberedReader(Reader, Protocol):
    """A source whose images have numbers, by which a boxes file refers to them."""

    def images_before(self, start: float) -> int: ...


@dataclass(frozen=True)
class Clip:
    name: str
    reader: Reader
    label: str | None = None
    """Holds for every frame, in place of labels recorded in the source."""
    subject: str | None = None
    start: float = 0.0
    end: float = math.inf
    path: Path | None = None
    boxes: Path | None = None
    """A file of person boxes, in place of any recorded in the source."""

    @property
    def duration(self) -> float | None:
        end = min(self.end, math.inf if self.reader.duration is None else self.reader.duration)
        return end - self.start if end < math.inf else None

    @property
    def has_features(self) -> bool:
        """Whether this is a feature file, which has `vectors` instead of images."""
        return isinstance(self.reader, FeatureFile)

    @property
    def has_boxes(self) -> bool:
        return self.boxes is not None or getattr(self.reader, "has_boxes", False)

    def vectors(self) -> tuple[Array, Array]:
        """A feature file's stamps, and its vectors, one a row."""
        if not isinstance(self.reader, FeatureFile):
            raise InputError(f"{self.name} holds images, not feature vectors")
        return self.reader.cut(self.start, self.end)

    def events(self) -> Iterator[SourceEvent]:
        """Images at the source's own rate, and the labels and person boxes among them."""
        empty, events = True, self.reader.read(self.start, self.end)
        if self.boxes is not None:
            before = (
                self.reader.images_before(self.start) if self.start and isinstance(self.reader, NumberedReader) else 0
            )
            events = with_boxes(events, self.boxes, before, to_the_end=self.end == math.inf)
        for event in events:
            if isinstance(event, Shot):
                empty = False
            elif self.label is not None and not isinstance(event, Detections):
                continue
            yield event
        if empty:
            raise InputError(f"{self.name} has no images" + (f" from {self.start:g} s on" if self.start else ""))

    def steps(self, label_timeout: float = LABEL_TIMEOUT) -> Iterator[Step | Span]:
        """Labelled frames at 10 fps, and spans that label frames already given. Broken images are skipped."""
        sampler = FrameSampler(self.name, label_timeout)
        skips = Skips(self.name)
        reported: set[str] = set()
        for event in self.events():
            if (outcome := skips.attempt(partial(self._apply, sampler, event))) is not None:
                for kind in sampler.problems.keys() - reported:
                    logging.getLogger(__name__).warning("%s: %s", self.name, sampler.problems[kind])
                    reported.add(kind)
                yield outcome
        skips.report()

    def frames(self) -> Iterator[Frame]:
        """The 10 fps stream; its first frame restarts the context."""
        return (step.frame for step in self.steps() if isinstance(step, Step))

    def _apply(self, sampler: FrameSampler, event: SourceEvent) -> Step | Span | None:
        if isinstance(event, LabelChange):
            sampler.schedule.set_label(event.text)
            return None
        if isinstance(event, Detections):
            sampler.detect(event)
            return None
        if isinstance(event, Span):
            return sampler.schedule.add_span(event.label, event.start, event.end)
        step = sampler.admit(event)
        return step if step is None or self.label is None else replace(step, label=self.label)
