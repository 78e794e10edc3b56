"""All of a model's lessons, oldest first, and the stretches that it has watched."""

import json
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import fields, replace
from typing import Any

import numpy as np

from gwr_ros.arrays import State, nest
from gwr_ros.errors import InputError
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.labels import label_key
from gwr_ros.teaching.heritage import Heritage
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.recording import Recording

_PLAIN_FIELDS = [entry.name for entry in fields(Lesson) if entry.compare]


class LessonBook:
    def __init__(self) -> None:
        self._lessons: dict[str, Lesson] = {}
        self.revision = 0
        """Rises with every change."""
        self.erasures = 0
        """Rises when the user removes something, which must then leave every file."""

    def __iter__(self) -> Iterator[Lesson]:
        return iter(list(self._lessons.values()))

    def get(self, lesson_id: str | None) -> Lesson | None:
        return self._lessons.get(lesson_id or "")

    def require(self, lesson_id: str) -> Lesson:
        lesson = self.get(str(lesson_id).strip().lower())
        if lesson is None or not lesson.label:
            raise InputError(f"there is no lesson {lesson_id!r}")
        return lesson

    def named(self, label: str | None = None) -> list[Lesson]:
        """The lessons of one label, or of all."""
        key = None if label is None else label_key(label)
        return [one for one in self._lessons.values() if one.label and key in (None, label_key(one.label))]

    def labels(self) -> dict[str, float]:
        """Each label with the seconds that people taught of it."""
        seconds: dict[str, float] = {}
        for lesson in self.named():
            if lesson.teacher == "person":
                seconds[lesson.label] = round(seconds.get(lesson.label, 0) + lesson.seconds, 1)
        return seconds

    def spell(self, labels: Iterable[str], limit: int) -> list[str]:
        """Each label as first spelt. Raises if the new ones would pass the limit."""
        known = {label_key(label): label for label in self.labels()}
        before = len(known)
        spelt = [known.setdefault(label_key(label), label) for label in labels]
        if len(known) > max(limit, before):
            raise InputError(f"this model holds at most {limit} labels, and would have {len(known)}; forget some first")
        return spelt

    def put(self, *lessons: Lesson) -> None:
        """Add lessons, or replace those with their ids."""
        self._lessons |= {lesson.id: lesson for lesson in lessons}
        self.revision += 1

    def sort(self) -> None:
        self._lessons = dict(sorted(self._lessons.items(), key=lambda item: item[1].given_at))

    def drop(self, *lessons: Lesson) -> None:
        """Make room. Unlike `erase`, this may leave traces until the networks are next derived."""
        for lesson in lessons:
            self._lessons.pop(lesson.id, None)
        self.revision += 1

    def erase(self, *lessons: Lesson) -> None:
        """Remove lessons as if they had never been given, with what the model taught itself from them."""
        self.drop(*lessons)
        self.unfound(lessons)
        for heritage in {lesson.heritage for lesson in lessons if lesson.heritage}:
            heirs = [lesson for lesson in self if lesson.heritage is heritage]
            left = heritage.keeping([lesson.id for lesson in heirs])
            self.put(*(replace(lesson, heritage=left) for lesson in heirs))

    def unfound(self, lessons: Iterable[Lesson]) -> None:
        """These lessons no longer say what they did, so the self-taught ones that rest on them go."""
        ids, taught = {lesson.id for lesson in lessons}, self.labels()
        self.drop(*(one for one in self.named() if ids.intersection(one.basis) or one.label not in taught))
        self.erasures += 1

    def drop_pictures(self, fits: Callable[[Lesson], bool]) -> list[Lesson]:
        lessons = [lesson for lesson in self if lesson.has_pictures and fits(lesson)]
        if lessons:
            self.put(*map(without_pictures, lessons))
            self.erasures += 1
        return lessons

    def state(self, without: Container[str] = ()) -> State:
        index: list[dict[str, Any]] = []
        state: State = {}
        for lesson in (one for one in self if one.id not in without):
            entry = {name: getattr(lesson, name) for name in _PLAIN_FIELDS}
            if lesson.recording is not None:
                entry["front_end"] = lesson.recording.fingerprint
                state |= nest(f"recordings/{lesson.id}", lesson.recording.state())
            if lesson.heritage is not None:
                entry["heritage"] = _heritage_name(lesson.heritage)
                state |= nest(f"heritages/{entry['heritage']}", lesson.heritage.state)
            index.append(entry)
        return state | {"index": np.frombuffer(json.dumps(index).encode(), np.uint8)}

    def restore(self, state: State) -> None:
        parts: dict[tuple[str, str], State] = {}
        for name, array in state.items():
            if name != "index":
                kind, owner, rest = name.split("/", 2)
                parts.setdefault((kind, owner), {})[rest] = array
        heritages = {
            owner: Heritage(owner.partition("-")[0], part)
            for (kind, owner), part in parts.items()
            if kind == "heritages"
        }
        for entry in json.loads(state["index"].tobytes()):
            values: dict[str, Any] = {name: entry[name] for name in _PLAIN_FIELDS} | {"basis": tuple(entry["basis"])}
            if "heritage" in entry:
                values["heritage"] = heritages[entry["heritage"]]
            else:
                values["recording"] = Recording.from_state(parts["recordings", entry["id"]], entry["front_end"])
            self._lessons[entry["id"]] = Lesson(**values)


def without_pictures(lesson: Lesson) -> Lesson:
    return replace(lesson, recording=lesson.recording and replace(lesson.recording, pictures=None))


def stored_seconds(lessons: Iterable[Lesson]) -> float:
    return sum(lesson.frames for lesson in lessons) * FRAME_PERIOD


def _heritage_name(heritage: Heritage) -> str:
    """Two robots may have kept different labels of one old model."""
    return f"{heritage.id}-{sum(1 << number for number, name in enumerate(heritage.lesson_ids) if name):x}"
