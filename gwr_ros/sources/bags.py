"""One camera of a bag, with the labels recorded beside it."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gwr_ros.errors import InputError
from gwr_ros.sources.bag_files import LABEL_SPAN, STRING, deserialize, open_storage, storage_files
from gwr_ros.sources.bag_topics import pick_topics
from gwr_ros.sources.clip import Event, LabelChange
from gwr_ros.sources.frame_sampler import Shot
from gwr_ros.sources.pictures import BrokenPicture
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.teaching.schedule import SPAN_HORIZON, Span


@dataclass(frozen=True)
class Part:
    """One file of a bag, with the nanoseconds at which its first and last messages were recorded."""

    path: Path
    first: int
    last: int


@dataclass(frozen=True)
class Bag:
    parts: tuple[Part, ...]
    topics: dict[str, str]

    @classmethod
    def check(cls, path: Path, topic: str | None) -> "Bag":
        counts: Counter[tuple[str, str]] = Counter()
        parts = []
        for file in storage_files(path):
            with open_storage(file) as reader:
                for connection in reader.connections:
                    counts[connection.topic, connection.msgtype] += connection.msgcount
                if reader.message_count:
                    parts.append(Part(file, reader.start_time, reader.end_time))
        return cls(tuple(parts), pick_topics(path, counts, topic))

    @property
    def duration(self) -> float:
        return (max(part.last for part in self.parts) - self._origin) / 1e9

    @property
    def _origin(self) -> int:
        return min(part.first for part in self.parts)

    def read(self, start: float, end: float) -> Iterator[Event]:
        origin = self._origin
        # A span may be recorded well before or after its images.
        margin = SPAN_HORIZON if LABEL_SPAN in self.topics.values() else 0.0
        first = origin + math.floor(max(start - margin, 0) * 1e9)
        stop = origin + math.ceil(min(end + margin, self.duration + 1) * 1e9)
        for part in self.parts:
            if part.last < first or part.first >= stop:
                continue
            with open_storage(part.path) as reader:
                wanted = [each for each in reader.connections if self.topics.get(each.topic) == each.msgtype]
                for connection, recorded, data in reader.messages(wanted, first, stop) if wanted else ():
                    if connection.msgtype != LABEL_SPAN and not start <= (recorded - origin) / 1e9 < end:
                        continue
                    try:
                        yield _event(deserialize(reader, data, connection.msgtype), connection.msgtype, recorded / 1e9)
                    except InputError as error:
                        yield Shot(0.0, BrokenPicture(str(error)), "", recorded / 1e9)


def _event(message: Any, message_type: str, arrival: float) -> Event:
    if message_type == STRING:
        return LabelChange(message.data)
    if message_type == LABEL_SPAN:
        return Span(message.label, to_seconds(message.start), to_seconds(message.end))
    return Shot.from_message(message, arrival)
