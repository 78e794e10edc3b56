"""Keeps unlabelled stretches within their budget, and reflects on them off the frame path."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gwr_ros.arrays import State
from gwr_ros.fair_lock import FairLock
from gwr_ros.fingerprint import fingerprint
from gwr_ros.teaching.contract import Codec
from gwr_ros.teaching.curriculum import Curriculum
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.lesson_book import stored_seconds
from gwr_ros.teaching.recording import Recording
from gwr_ros.teaching.teacher import Cast
from gwr_ros.teaching.watching.experience import Experience
from gwr_ros.teaching.watching.opinions import Judged, Opinion
from gwr_ros.teaching.watching.self_teaching import sort_out
from gwr_ros.teaching.watching.settings import WatchingSettings
from gwr_ros.teaching.watching.stretches import StretchCutter

_QUIET_FRAMES = 20
_LEAST_NEW, _MOST_NEW = 4, 40
"""Stretches that are worth reflecting on in a quiet moment, and that are in a room that has none."""
_ANCHORS, _ANCHOR_FRAMES = 4, 80
"""Stretches are compared with this many of each label's latest lessons, and with this much of each."""


class Watcher:
    """`work` and `opinions` take the lock themselves, on one thread at a time. All else needs it held."""

    def __init__(
        self,
        curriculum: Curriculum,
        codec: Codec,
        lock: FairLock,
        settings: Callable[[], WatchingSettings],
        assess: Callable[[Any, list[Any]], Generator[None, None, Opinion]],
    ) -> None:
        self._curriculum, self._book, self._networks = curriculum, curriculum.book, curriculum.networks
        self._codec, self._lock, self._settings, self._assess = codec, lock, settings, assess
        self.cutter = StretchCutter()
        self._experience: Experience | None = None
        self._heeded = self._networks.changes
        self._learning = True
        self._new = 0
        self._reflection: Iterator[None] | None = None
        self._opinions: dict[str, tuple[object, Opinion]] = {}

    @property
    def experience(self) -> Experience | None:
        """None from a person's change of the lessons until it has been derived again: that change counts first."""
        return self._experience if self._heeded == self._networks.changes else None

    @property
    def behind(self) -> bool:
        """Whether the experience has yet to catch up with the lessons."""
        unfinished = self._heeded != self._networks.changes or self._reflection is not None
        return unfinished and self._networks.open_lesson is None

    @property
    def due(self) -> bool:
        ripe = self._new >= (_LEAST_NEW if self.cutter.quiet_frames >= _QUIET_FRAMES else _MOST_NEW)
        reflects = ripe and self._settings().watching and self._networks.open_lesson is None
        return self.behind or (self._may_learn and (reflects or bool(self.cutter.finished)))

    def watch(self, source: str, cast: Cast | None) -> None:
        """One frame; None if nothing may be learnt from it. Nobody is watched while a lesson is given."""
        self._learning = cast is not None
        kept = self._settings().max_watched_seconds and self._networks.open_lesson is None
        self.cutter.step(source, cast if cast and kept else ())

    def reconsider(self) -> None:
        """Reflect at once, however little is new."""
        self._new, self._learning = _MOST_NEW, True

    def work(self) -> None:
        if self._may_learn and self.cutter.finished:
            self._keep_next()
            return
        self._reflection = self._reflection or self._reflect()
        if next(self._reflection, True):
            self._reflection = None

    def opinions(self, lessons: Callable[[], Sequence[Lesson]]) -> Judged:
        """Of these lessons, as the people's lessons alone would have it."""
        while self._may_learn and self.cutter.finished:
            self._keep_next()
        with self._lock:
            chosen = lessons()
        for _ in self._judge(chosen):
            pass
        return self._current(chosen)

    def state(self) -> State:
        if self.experience is None or self.behind:
            return {}
        return self.experience.state() | {"sources": np.array(self._sources())}

    def restore(self, state: State) -> None:
        if state and str(state["sources"]) == self._sources():
            self._experience, self._heeded = Experience.from_state(state), self._networks.changes

    @property
    def _may_learn(self) -> bool:
        return self._learning and not self._settings().freeze

    def _sources(self) -> str:
        lessons = sorted((one.id, one.label, one.frames) for one in self._book if one.label or one.background)
        made_by = self._codec.fingerprint, self._networks.hierarchy.fingerprint
        return fingerprint(json.dumps(lessons), made_by, modules=(__name__, Experience.__module__, Opinion.__module__))

    def _keep_next(self) -> None:
        with self._lock:
            stretch = self.cutter.finished.popleft() if self.cutter.finished else None
            if stretch is not None and not any(sample.lesson for sample in stretch.samples):
                recording = Recording.of(stretch.samples, self._codec.fingerprint)
                self._book.put(stretch.lesson.holding(recording, recording.moving))
                self._new += 1
                self._make_room()

    def _make_room(self) -> None:
        """The oldest go first, but the named ones only once they take half of the room."""
        room, watched = self._settings().max_watched_seconds, [one for one in self._book if one.teacher == "self"]
        while stored_seconds(watched) > room:
            crowded = stored_seconds(one for one in watched if one.label) > room / 2
            oldest = next(one for one in watched if crowded or not one.label)
            watched.remove(oldest)
            self._book.drop(oldest)

    def _reflect(self) -> Iterator[None]:
        """After a person's change, first derive the experience as things are; naming waits for a quiet moment."""
        with self._lock:
            changes = self._networks.changes
            naming = changes == self._heeded
            lessons, self._new = self._worth_judging(naming), 0 if naming else max(self._new, _LEAST_NEW)
        yield from self._judge(lessons)
        judged = self._current(lessons)
        sorted_out = {lesson.id: lesson for lesson in sort_out(judged)} if naming else {}
        experience = Experience.of([(sorted_out.get(lesson.id, lesson), opinion) for lesson, opinion in judged])
        with self._lock:
            if changes == self._networks.changes and (self._may_learn or not naming):
                held = [(self._book.get(one.id), one) for one in sorted_out.values()]
                # Its pictures may have expired meanwhile.
                if news := [replace(one, recording=now.recording) for now, one in held if now and now != one]:
                    self._book.put(*news)
                self._experience, self._heeded = experience, changes
                self._networks.frames_learnt += experience is not None

    def _worth_judging(self, naming: bool) -> list[Lesson]:
        counts: Counter[str] = Counter()
        anchors, watched = [], []
        for lesson in reversed([one for one in self._book if one.recording and not one.posture]):
            counts[lesson.label] += lesson.teacher == "person"
            if lesson.teacher == "person" and counts[lesson.label] <= _ANCHORS:
                anchors.append(lesson)
            elif lesson.teacher == "self" and (naming or lesson.label or lesson.background):
                watched.append(lesson)
        return (watched + anchors)[::-1] if watched and anchors else []

    def _judge(self, lessons: Sequence[Lesson]) -> Iterator[None]:
        """Only a watched stretch needs judging again when the networks have changed."""
        for lesson in lessons:
            version = lesson.frames, lesson.teacher == "self" and self._networks.version
            if lesson.recording is None or self._opinions.get(lesson.id, (None,))[0] == version:
                continue
            shown = [one for one in self._codec.observations(lesson.recording) if one.stamp >= lesson.start]
            steps = self._assess(self._networks.hierarchy, shown[:_ANCHOR_FRAMES])
            try:
                while True:
                    with self._lock:
                        next(steps)
            except StopIteration as end:
                self._opinions[lesson.id] = version, end.value
            yield

    def _current(self, lessons: Sequence[Lesson]) -> Judged:
        """Those lessons that are still there, as they are now, with their opinions."""
        with self._lock:
            self._opinions = {name: entry for name, entry in self._opinions.items() if self._book.get(name)}
            kept = filter(None, (self._book.get(lesson.id) for lesson in lessons))
            return [(lesson, self._opinions[lesson.id][1]) for lesson in kept if lesson.id in self._opinions]
