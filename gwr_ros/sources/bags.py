"""One camera of a bag, with the labels and person boxes recorded beside it."""

import logging
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from rosbags import rosbag1

from gwr_ros.errors import InputError
from gwr_ros.sources.bag_files import (
    COMPRESSED_IMAGE,
    DETECTIONS,
    IMAGE,
    LABEL_SPAN,
    STRING,
    deserialize,
    open_storage,
    storage_files,
)
from gwr_ros.sources.bag_topics import pick_topics
from gwr_ros.sources.clip import LabelChange, SourceEvent
from gwr_ros.sources.detections import PERSON_CLASSES, message_detections
from gwr_ros.sources.image_messages import ImageMessages, is_video_packet
from gwr_ros.sources.pictures import BrokenPicture
from gwr_ros.sources.shots import Shot
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.teaching.schedule import SPAN_HORIZON, Span

_LOG = logging.getLogger(__name__)
_KEY_FRAME_SECONDS = 12.0


@dataclass(frozen=True)
class Part:
    """One file of a bag, with the nanoseconds at which its first and last messages were recorded."""

    path: Path
    first: int
    last: int


class _Record(NamedTuple):
    kind: str
    arrival: float
    seconds: float
    """Since the bag's first message."""
    message: Callable[[], Any]


@dataclass(frozen=True)
class Bag:
    parts: tuple[Part, ...]
    topics: dict[str, str] = field(hash=False)
    person_classes: tuple[str, ...] = PERSON_CLASSES

    @classmethod
    def check(cls, path: Path, topic: str | None, person_classes: tuple[str, ...] = PERSON_CLASSES) -> "Bag":
        counts: Counter[tuple[str, str]] = Counter()
        parts, files = [], storage_files(path)
        for file in files:
            try:
                with open_storage(file) as reader:
                    for connection in reader.connections:
                        # ROS 1's message of this name has other fields.
                        if connection.msgtype != DETECTIONS or not isinstance(reader, rosbag1.Reader):
                            counts[connection.topic, connection.msgtype] += connection.msgcount
                    if reader.message_count:
                        parts.append(Part(file, reader.start_time, reader.end_time))
            except InputError as error:
                if file != files[-1] or not parts:
                    raise
                _LOG.warning("%s; the parts before it are read", error)
        return cls(tuple(parts), pick_topics(path, counts, topic), person_classes)._with_people_only(path)

    @property
    def duration(self) -> float:
        return (max(part.last for part in self.parts) - self._origin) / 1e9

    @property
    def has_boxes(self) -> bool:
        return DETECTIONS in self.topics.values()

    def images_before(self, start: float) -> int:
        return bisect_left(self._image_times, start)

    def read(self, start: float, end: float) -> Iterator[SourceEvent]:
        # A span may be recorded well before or after its images, and a video's images build on its last key frame.
        margin = SPAN_HORIZON if LABEL_SPAN in self.topics.values() else 0.0
        lead = _KEY_FRAME_SECONDS if start and self._is_video else 0.0
        images, origin = ImageMessages(), self._origin / 1e9
        for record in self._records(self.topics.values(), start - max(margin, lead), end + margin):
            is_inside = start <= record.seconds < end
            if is_inside or record.kind == LABEL_SPAN:
                try:
                    events = self._events(record, images)
                except InputError as error:
                    events = [Shot(0.0, BrokenPicture(str(error)), "", record.arrival)]
                yield from _without_earlier_shots(events, origin + start if lead else -math.inf)
            elif record.kind == COMPRESSED_IMAGE and start - lead <= record.seconds < start:
                with suppress(InputError):
                    self._events(record, images)
        with suppress(InputError):
            yield from images.flush()

    @property
    def _origin(self) -> int:
        return min(part.first for part in self.parts)

    @cached_property
    def _image_times(self) -> list[float]:
        return sorted(record.seconds for record in self._records((IMAGE, COMPRESSED_IMAGE)))

    @cached_property
    def _is_video(self) -> bool:
        with closing(self._messages(COMPRESSED_IMAGE)) as messages:
            return any(map(is_video_packet, islice(messages, 1)))

    def _with_people_only(self, path: Path) -> "Bag":
        """A detector of other things would hide everybody."""
        classes: set[str] = set()
        with closing(self._messages(DETECTIONS)) as messages:
            for message in messages:
                if message_detections(message, self.person_classes).people:
                    return self
                classes.update(result.hypothesis.class_id for found in message.detections for result in found.results)
        if not classes:
            return self
        wanted, found = " or ".join(self.person_classes), ", ".join(sorted(classes)[:10])
        _LOG.warning("%s: its detections are not used, since their classes (%s) are not %s", path, found, wanted)
        return replace(self, topics={name: kind for name, kind in self.topics.items() if kind != DETECTIONS})

    def _messages(self, kind: str) -> Generator[Any, None, None]:
        for record in self._records((kind,)):
            with suppress(InputError):
                yield record.message()

    def _records(self, kinds: Collection[str], start: float = 0.0, end: float = math.inf) -> Iterator[_Record]:
        topics = {name: kind for name, kind in self.topics.items() if kind in kinds}
        origin = self._origin
        first = origin + math.floor(max(start, 0) * 1e9)
        stop = origin + math.ceil(min(end, self.duration + 1) * 1e9)
        for part in self.parts if topics else ():
            if part.last < first or part.first >= stop:
                continue
            with open_storage(part.path) as reader:
                wanted = [each for each in reader.connections if topics.get(each.topic) == each.msgtype]
                for connection, recorded, data in reader.messages(wanted, first, stop) if wanted else ():
                    message = partial(deserialize, reader, data, connection.msgtype)
                    yield _Record(connection.msgtype, recorded / 1e9, (recorded - origin) / 1e9, message)

    def _events(self, record: _Record, images: ImageMessages) -> Sequence[SourceEvent]:
        if record.kind == DETECTIONS:
            with suppress(InputError):  # As good as a run that the detector left out.
                return [message_detections(record.message(), self.person_classes)]
            return []
        message = record.message()
        if record.kind == STRING:
            return [LabelChange(message.data)]
        if record.kind == LABEL_SPAN:
            return [Span(message.label, to_seconds(message.start), to_seconds(message.end))]
        return images.shots(message, record.arrival)


def _without_earlier_shots(events: Iterable[SourceEvent], arrival: float) -> Iterator[SourceEvent]:
    """A decoder may hand out a picture some messages late."""
    return (event for event in events if not isinstance(event, Shot) or (event.arrival or 0.0) >= arrival - 1e-6)
