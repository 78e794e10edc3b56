"""Changes to the lessons, each carried through to the networks. Call everything with the lock held."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.labels import label_key
from gwr_ros.teaching.budget import most_redundant
from gwr_ros.teaching.derived import DerivedNetworks
from gwr_ros.teaching.lesson import Lesson, LessonReport, new_id
from gwr_ros.teaching.lesson_book import LessonBook, stored_seconds
from gwr_ros.teaching.recording import Recording

_LEAST_REMNANT = 0.5
"""Seconds of a lesson that are worth keeping after the rest of it has moved to another name."""
NOBODY_MOVED = "nobody moved; a held pose is taught with `posture`"


class Curriculum:
    def __init__(self, book: LessonBook, networks: DerivedNetworks[Any], budget: float) -> None:
        self.book, self.networks, self._budget = book, networks, budget

    def spell(self, labels: Sequence[str]) -> list[str]:
        return self.book.spell(labels, self.networks.hierarchy.max_labels)

    def fill(self, lesson: Lesson, recording: Recording) -> Lesson:
        return lesson.holding(recording, self.networks.hierarchy.acting(recording, lesson.posture))

    def conclude(self, lesson: Lesson, known_as: Sequence[str | None]) -> LessonReport:
        """Keep a finished lesson if it teaches anything. `known_as` has what each moving frame was recognised as."""
        if not lesson.seconds:
            self.book.drop(lesson)
            return nothing_learnt(lesson.label, NOBODY_MOVED)
        self.book.put(lesson)
        remark, moved = "", self._take_over(lesson)
        rival, count = Counter(known_as).most_common(1)[0] if known_as else (None, 0)
        if moved:
            remark = f"these seconds were {' and '.join(map(repr, moved))} before"
        elif rival is not None and rival != lesson.label and 2 * count > len(known_as):
            remark = f"warning: this is already known as {rival!r}"
        self._make_room()
        return LessonReport(lesson.label, lesson.id, lesson.seconds, remark)

    def add(self, lessons: Sequence[Lesson]) -> None:
        self.book.put(*lessons)
        self._make_room()
        self.networks.follow()

    def erase(self, lessons: Sequence[Lesson]) -> None:
        self.book.erase(*lessons)
        self.networks.follow(rebuild=any(lesson.teacher == "person" for lesson in lessons))

    def relabel(self, lessons: Sequence[Lesson], new: str) -> list[Lesson]:
        ids = {lesson.id for lesson in lessons}
        fellows = [lesson for lesson in self.book.named(new) if lesson.id not in ids]
        moved = [replace(lesson, label=fellows[0].label if fellows else new) for lesson in lessons]
        split = [lesson for lesson in lessons if any(one.id not in ids for one in self.book.named(lesson.label))]
        if split:
            self.spell([new])
        # Whoever names a self-taught lesson by itself has become its teacher.
        self.book.put(*(replace(one, teacher="person", basis=()) if len(ids) == 1 else one for one in moved))
        self.book.unfound(split)
        self.networks.follow(rebuild=True)
        return [self.book.require(lesson.id) for lesson in moved]

    def merge(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        new = [lesson for lesson in lessons if self.book.get(lesson.id) is None]
        heritages = {lesson.heritage for lesson in (*self.book, *new) if lesson.heritage}
        if len(heritages) > 1 and not self.networks.hierarchy.merges_heritages:
            raise InputError(
                "two models that began in format 1 merge only if they are of images and the default preset"
            )
        labels = self.spell([lesson.label for lesson in new])
        if new:
            self.add([replace(lesson, label=label) for lesson, label in zip(new, labels, strict=True)])
            self.book.sort()
        return [kept for lesson in new if (kept := self.book.get(lesson.id))]

    def _take_over(self, lesson: Lesson) -> list[str]:
        """Cut this lesson's frames out of those that taught them under another name. Returns the names."""
        assert lesson.recording is not None
        losers = []
        for other in self.book:
            is_rival = other.teacher == "self" or label_key(other.label) != label_key(lesson.label)
            if other.recording is not None and other.source == lesson.source and is_rival:
                repeated = other.recording.repeats(lesson.recording)
                if repeated.any():
                    self._keep_only(other, ~repeated)
                    losers.append(other)
        if named := [other for other in losers if other.label and other.teacher == "person"]:
            self.book.unfound(named)
            self.networks.follow(rebuild=True)
        return list(dict.fromkeys(other.label for other in named))

    def _keep_only(self, lesson: Lesson, kept: Array) -> None:
        """A lesson is unbroken, so a cut in its middle makes two."""
        assert lesson.recording is not None
        rows = np.flatnonzero(kept)
        runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if lesson.teacher == "person" and len(rows) else []
        pieces = [self.fill(lesson, lesson.recording.select(run)) for run in runs]
        pieces = [piece for piece in pieces if piece.seconds >= _LEAST_REMNANT]
        if pieces:
            self.book.put(pieces[0], *(replace(piece, id=new_id()) for piece in pieces[1:]))
            self.book.sort()
        else:
            self.book.drop(lesson)

    def _make_room(self) -> None:
        while stored_seconds(taught := [one for one in self.book if one.teacher == "person"]) > self._budget:
            if (lesson := most_redundant(taught)) is not None:
                self.book.drop(lesson)
                self.networks.let_go(lesson)
            elif not self._shorten(max(taught, key=lambda one: one.frames)):
                return

    def _shorten(self, lesson: Lesson) -> bool:
        """When each label is down to one lesson, the longest keeps only its busiest half."""
        assert lesson.recording is not None
        half = lesson.frames // 2
        if half * FRAME_PERIOD < 1:
            return False
        acting = self.networks.hierarchy.acting(lesson.recording, lesson.posture)
        first = int(np.convolve(acting, np.ones(half), "valid").argmax())
        shorter = self.fill(lesson, lesson.recording.select(np.arange(first, first + half)))
        self.book.put(shorter if shorter.seconds else lesson)
        return bool(shorter.seconds)


def nothing_learnt(label: str, reason: str) -> LessonReport:
    return LessonReport(label, None, 0.0, reason)
