"""Keeps the networks in step with the lessons, in slices so short that frames can pass between them."""

import json
from collections import deque
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

import numpy as np

from gwr_ros.arrays import State, nest, unnest
from gwr_ros.fair_lock import FairLock
from gwr_ros.teaching.contract import Codec, Trainable
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.lesson_book import LessonBook

H = TypeVar("H", bound=Trainable)
_MAX_DRIFT, _LEAST_DRIFT = 0.2, 300
"""Frames that have left the lessons may linger in what labels share: this share of all, or this many."""


def _is_learnt(lesson: Lesson) -> bool:
    return lesson.teacher == "person"


def _entry(lesson: Lesson) -> tuple[str, int]:
    return lesson.label, lesson.frames


class _Derivation(Generic[H]):
    """One hierarchy, the lessons that it holds, and those that it has yet to learn."""

    def __init__(self, hierarchy: H) -> None:
        self.hierarchy = hierarchy
        self.held: dict[str, tuple[str, int]] = {}
        self.waiting: deque[Lesson] = deque()
        self.online: set[str] = set()
        self.current: tuple[Lesson, Iterator[None]] | None = None

    @property
    def behind(self) -> bool:
        return bool(self.waiting or self.current)


class DerivedNetworks(Generic[H]):
    """An edit takes effect by learning the labels that it touched again; a rebuild beside it then clears all traces.

    Call everything but `work` with the lock held.
    """

    def __init__(self, build: Callable[[], H], book: LessonBook, codec: Codec, lock: FairLock) -> None:
        self._build, self._book, self._codec, self._lock = build, book, codec, lock
        self._live = _Derivation(build())
        self._draft: _Derivation[H] | None = None
        self._drift = 0
        self.generation = 0
        """Rises when tracks' contexts have become void."""
        self.changes = 0
        """Rises whenever a person's lessons may have changed."""
        self.frames_learnt = 0
        self.open_lesson: Lesson | None = None
        """The one being given, which is learnt frame by frame."""
        self.online = False
        """Whether the hierarchy has had each of its frames so far."""

    @property
    def hierarchy(self) -> H:
        return self._live.hierarchy

    @property
    def version(self) -> tuple[int, int, int]:
        """Changes with what the networks hold."""
        return self.generation, len(self._live.held), self._drift

    @property
    def rebuilding(self) -> bool:
        return self._draft is not None

    @property
    def behind(self) -> bool:
        """Whether results are waiting for work to be done."""
        return self._live.behind or self.hierarchy.stale

    @property
    def due(self) -> bool:
        return self.behind or (self._draft is not None and (self._draft.behind or self.open_lesson is None))

    def open(self, lesson: Lesson) -> None:
        self._adopt_draft()
        self.changes += 1
        self.open_lesson, self.online = lesson, True

    def close(self) -> None:
        """The open lesson is now in the book as it will stay, or it has been given up."""
        lesson, self.open_lesson = self.open_lesson, None
        assert lesson is not None
        if self._book.get(lesson.id) is None:
            if self.online and not self.hierarchy.abandon(lesson):
                self._forget(self._live, lesson.label)
        elif self.online:
            self._live.online.add(lesson.id)
        self.follow()

    def let_go(self, lesson: Lesson) -> None:
        """A lesson left the book for want of room, so what it taught need not go at once."""
        self._drift += lesson.frames
        for derivation in filter(None, (self._live, self._draft)):
            derivation.held.pop(lesson.id, None)

    def follow(self, rebuild: bool = False) -> None:
        """Notice what has changed in the book."""
        self.changes += 1
        lessons = [one for one in self._book if _is_learnt(one) and one.id != getattr(self.open_lesson, "id", None)]
        self._plan(self._live, lessons)
        drifted = self._drift > max(_MAX_DRIFT * sum(lesson.frames for lesson in lessons), _LEAST_DRIFT)
        needs_a_fresh_start = not self.hierarchy.merges_heritages and any(one.heritage for one in self._live.waiting)
        if rebuild or (self._draft is None and (drifted or (needs_a_fresh_start and self._live.held))):
            self._draft, self._drift = _Derivation(self._build()), 0
        if self._draft is not None:
            self._plan(self._draft, lessons)

    def work(self, hurry: bool = False) -> None:
        """One slice, on one thread at a time. With `hurry`, nothing is spent on networks that a rebuild replaces."""
        with self._lock:
            skip = hurry and self.open_lesson is None
            derivation = self._draft if self._draft and (skip or not self.behind) else self._live
            hierarchy = derivation.hierarchy
            if not hierarchy.stale and self._advance(derivation):
                return
            lesson = derivation.waiting[0] if derivation.waiting and not hierarchy.stale else None
        if lesson is None or lesson.recording is None:
            adopt = hierarchy.consolidate()
            with self._lock:
                adopt()
            return
        observations = self._codec.observations(lesson.recording)
        with self._lock:
            if derivation.waiting and derivation.waiting[0] is lesson:
                derivation.waiting.popleft()
                derivation.held[lesson.id] = _entry(lesson)
                derivation.current = (
                    lesson,
                    hierarchy.learn_lesson(lesson, observations, lesson.id in derivation.online),
                )
                derivation.online.discard(lesson.id)
                self.frames_learnt += lesson.frames

    def state(self) -> State | None:
        """None while the networks hold part of a lesson, or traces of one that was removed."""
        if self._live.behind or self._draft is not None or self.open_lesson is not None:
            return None
        header = {"fingerprint": self._fingerprint(), "held": self._live.held, "drift": self._drift}
        return {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            **nest("hierarchy", self.hierarchy.state()),
        }

    def restore(self, state: State | None) -> None:
        """Use stored networks if they are what today's code would derive, and catch up with the book."""
        header = json.loads(state["header"].tobytes()) if state else {}
        if state and header["fingerprint"] == self._fingerprint():
            self.hierarchy.restore(unnest("hierarchy", state))
            self._live.held = {lesson_id: (label, frames) for lesson_id, (label, frames) in header["held"].items()}
            self._drift = header["drift"]
        self.follow()

    def _fingerprint(self) -> str:
        return f"{self._codec.fingerprint} {self.hierarchy.fingerprint}"

    def _plan(self, derivation: _Derivation[H], lessons: list[Lesson]) -> None:
        entries = {lesson.id: _entry(lesson) for lesson in lessons}
        outdated = {entry[0] for lesson_id, entry in derivation.held.items() if entries.get(lesson_id) != entry}
        outdated |= {
            lesson.label
            for lesson in derivation.waiting
            if lesson.id in derivation.online and entries.get(lesson.id) != _entry(lesson)
        }
        for label in outdated:
            self._forget(derivation, label)
        missing = [lesson for lesson in lessons if lesson.id not in derivation.held]
        derivation.waiting = deque(sorted(missing, key=lambda one: one.heritage is None))

    def _forget(self, derivation: _Derivation[H], label: str) -> None:
        derivation.hierarchy.forget(label)
        gone = {lesson_id: frames for lesson_id, (name, frames) in derivation.held.items() if name == label}
        derivation.held = {lesson_id: entry for lesson_id, entry in derivation.held.items() if lesson_id not in gone}
        derivation.online -= {lesson.id for lesson in (*self._book, *derivation.waiting) if lesson.label == label}
        if derivation.current and derivation.current[0].label == label:
            derivation.current = None
        if derivation is self._live:
            self._drift += sum(gone.values())
            self.generation += 1
            self.online &= self.open_lesson is None or self.open_lesson.label != label

    def _advance(self, derivation: _Derivation[H]) -> bool:
        """Take a step that needs no frames to be read first. False if the next one does."""
        if derivation.current is not None:
            if next(derivation.current[1], True):
                derivation.current = None
        elif not derivation.waiting:
            self._adopt_draft()
        elif heritage := derivation.waiting[0].heritage:
            heirs = [lesson for lesson in derivation.waiting if lesson.heritage is heritage]
            if derivation.hierarchy.merges_heritages or not derivation.held:
                derivation.hierarchy.inherit(heritage, {lesson.id: lesson.label for lesson in heirs})
                self.generation += derivation is self._live
                self.frames_learnt += 1
            derivation.held |= {lesson.id: _entry(lesson) for lesson in heirs}
            derivation.waiting = deque(lesson for lesson in derivation.waiting if lesson.heritage is not heritage)
        else:
            return False
        return True

    def _adopt_draft(self) -> None:
        """Only between lessons. The latest may still be waiting, or one lesson after another would never let it in."""
        draft = self._draft
        if draft is not None and self.open_lesson is None and draft.current is None and len(draft.waiting) <= 1:
            self._live, self._draft = draft, None
            self.generation += 1
