"""A model's lessons and the networks derived from them, as users see and change them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Generic

from gwr_ros.arrays import State, nest, unnest
from gwr_ros.errors import InputError
from gwr_ros.fair_lock import FairLock
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.labels import clean_label, require_label
from gwr_ros.teaching.contract import Codec
from gwr_ros.teaching.curriculum import Curriculum
from gwr_ros.teaching.derived import DerivedNetworks, H
from gwr_ros.teaching.heritage import Heritage
from gwr_ros.teaching.lesson import MAX_LESSON_SECONDS, Lesson, LessonReport, LessonRequest
from gwr_ros.teaching.lesson_book import LessonBook
from gwr_ros.teaching.settings import LessonSettings
from gwr_ros.teaching.teacher import Teacher
from gwr_ros.teaching.watching.watcher import Watcher

FROZEN = "the model is frozen; set `freeze` to false first"


class Learner(Generic[H]):
    """Any thread may call it, beside the one that gives the frames.

    With `deferred`, the caller runs `consolidate` while `consolidation_due`, such as on a worker thread.
    Otherwise each call has done its work when it returns.
    """

    settings: LessonSettings

    def __init__(self, build: Callable[[], H], codec: Codec, deferred: bool) -> None:
        self._codec, self._deferred = codec, deferred
        self._lock, self._working = FairLock(), Lock()
        self._book = LessonBook()
        self._networks = DerivedNetworks(build, self._book, codec, self._lock)
        self._curriculum = Curriculum(self._book, self._networks, self.settings.max_lesson_seconds)
        self._teacher = Teacher(self._curriculum, codec.fingerprint)
        self._watcher: Watcher | None = None
        self._edits = 0
        self._kept_ids: set[str] = set()

    @property
    def hierarchy(self) -> H:
        return self._networks.hierarchy

    @property
    def labels(self) -> dict[str, float]:
        """Each label as first spelt, with the seconds taught of it."""
        with self._reading():
            return self._book.labels()

    @property
    def revision(self) -> int:
        """Rises whenever the lessons or the questions change."""
        return self._book.revision + self._teacher.frames_taught

    @property
    def edits(self) -> int:
        """Rises whenever a person teaches or changes something."""
        return self._edits + self._teacher.frames_taught

    @property
    def erasures(self) -> int:
        """Rises whenever something is removed that must leave every file."""
        return self._book.erasures

    @property
    def frames_learnt(self) -> int:
        """Rises as the networks change."""
        return self._networks.frames_learnt

    @property
    def rebuilding(self) -> bool:
        return self._networks.rebuilding

    @property
    def behind(self) -> bool:
        """Whether results still wait for some lesson or edit to take effect."""
        return self._networks.behind or (self._watcher is not None and self._watcher.behind)

    @property
    def consolidation_due(self) -> bool:
        return self._networks.due or (self._watcher is not None and self._watcher.due)

    def lessons(self, label: str | None = None) -> list[Lesson]:
        """Oldest first."""
        with self._reading():
            return self._book.named(clean_label(label))

    def require_room(self, labels: Iterable[str]) -> None:
        """Raise unless all these labels could be taught."""
        if names := list(labels):
            with self._reading():
                self._require_thawed()
                self._curriculum.spell(names)

    def teach(self, label: str, seconds: float, track: int | None = None, posture: bool = False) -> LessonRequest:
        """Take a lesson from the next `seconds` of frames. Without `track`, it goes to the main actor."""
        name = require_label(label, "a lesson")
        if not FRAME_PERIOD <= seconds <= MAX_LESSON_SECONDS:
            raise InputError(f"a lesson lasts {FRAME_PERIOD:g} to {MAX_LESSON_SECONDS:g} s, not {seconds:g}")
        self.require_room([name])
        with self._lock:
            if self._teacher.request is not None:
                raise InputError(f"a lesson of {self._teacher.request.label!r} is being given")
            self._teacher.begin(request := LessonRequest(name, seconds, track or None, posture))
        return request

    def end_lesson(self, request: LessonRequest | None = None, reason: str = "") -> None:
        """End this lesson, or whichever is being given, and keep what it taught."""
        with self._lock:
            if request is None or request is self._teacher.request:
                self._teacher.end(reason)
        self._catch_up()

    def cancel_lesson(self, request: LessonRequest) -> None:
        """End it as if it had never been given."""
        with self._editing():
            if request is self._teacher.request:
                self._teacher.end("it was cancelled", keep=False)
                self._networks.follow(rebuild=bool(request.seconds or request.problem))
            elif request.report and (lesson := self._book.get(request.report.lesson)):
                self._curriculum.erase([lesson])

    def teach_span(self, label: str, start: float, end: float, track: int | None = None, posture: bool = False) -> int:
        """Teach frames of the last minute. Returns how many taught the label that did not do so before."""
        return round(self.name_span(label, start, end, track, posture).seconds / FRAME_PERIOD)

    def name_span(
        self, label: str, start: float, end: float, track: int | None = None, posture: bool = False
    ) -> LessonReport:
        """`teach_span`, with a report."""
        name = require_label(label, "a span")
        if not start <= end:
            raise InputError(f"a span cannot end ({end}) before it starts ({start})")
        with self._editing():
            self._require_thawed()
            lesson = Lesson(self._curriculum.spell([name])[0], posture=posture)
            return self._teacher.teach_span(lesson, start, end, track or None)

    def take_reports(self) -> list[LessonReport]:
        """What came of each lesson since the last call."""
        return [self._teacher.reports.popleft() for _ in range(len(self._teacher.reports))]

    def unteach(self, *ids: str, last: bool = False) -> list[Lesson]:
        """Remove these lessons, or the latest that a person gave, as if they had never been given."""
        if len(ids) == 1 and not isinstance(ids[0], str):
            ids = tuple(ids[0])
        if bool(ids) == last:
            raise InputError("say which lessons to remove: their ids, or the last one")
        with self._editing():
            self._require_thawed()
            self._end_if(lambda lesson: last or lesson.id in ids)
            lessons = self._last() if last else [self._book.require(one) for one in dict.fromkeys(ids)]
            self._curriculum.erase(lessons)
        return lessons

    def relabel(self, new: str, lesson: str | None = None, label: str | None = None) -> list[Lesson]:
        """Move one lesson, or all of a label, to another name, which may exist."""
        name = require_label(new, "relabelling")
        if (lesson is None) == (label is None):
            raise InputError("say what to relabel: either one lesson or a label")
        with self._editing():
            self._require_thawed()
            self._end_if(lambda one: one.id == lesson or one in self._book.named(clean_label(label) or ""))
            lessons = self._book.named(clean_label(label) or "") if lesson is None else [self._book.require(lesson)]
            if not lessons:
                raise InputError(f"{label!r} is not a known label")
            return self._curriculum.relabel(lessons, name)

    def merge(self, *others: "Learner[H]") -> list[Lesson]:
        """Add the lessons of other recognizers that this one lacks: all of them, or none."""
        for other in others:
            if not isinstance(other, Learner):
                raise InputError(f"a recognizer merges another, such as `load_recognizer` gives, not {other!r:.60}")
            if type(other._codec) is not type(self._codec):
                raise InputError("only models of the same kind of input and the same preset can be merged")
        lessons = list({lesson.id: self._admit(lesson) for other in others for lesson in other.lessons()}.values())
        with self._editing():
            self._require_thawed()
            return self._curriculum.merge(lessons)

    def rebuild(self) -> None:
        """Derive the networks anew from the lessons."""
        with self._editing():
            self._end_if(lambda _: not self._deferred)
            self._networks.follow(rebuild=True)

    def forget(self, label: str) -> bool:
        """Remove a label with all its lessons, even from a frozen model. False if it is not known."""
        name = clean_label(label) or ""
        with self._editing():
            self._end_if(lambda lesson: lesson in self._book.named(name))
            if lessons := self._book.named(name):
                self._curriculum.erase(lessons)
        return bool(lessons)

    def expire(self) -> None:
        """Drop what has been kept for long enough."""

    def consolidate(self) -> None:
        """Do one short slice of the slow work."""
        with self._working:
            self._work()

    def settle(self) -> None:
        """Bring the networks up to date with the lessons, by the shortest way. Results may lag until it returns."""
        with self._working:
            while self._networks.due:
                self._networks.work(hurry=True)
            while self.behind:
                self._work()

    def lessons_state(self, sparing: bool = False) -> State:
        """All that has to be kept, the lesson being given included. Its arrays are shared, and never change.

        A busy room replaces the watched stretches within minutes, and saving each would wear out an SD card.
        So `sparing` leaves out those that came since the last call without it.
        """
        with self._reading():
            passing = {lesson.id for lesson in self._book if lesson.teacher == "self"}
            if not sparing:
                self._kept_ids = passing
            return nest("lessons", self._book.state(without=passing - self._kept_ids))

    def networks_state(self) -> State | None:
        """A copy of the derived networks, which spares deriving them again. None while they are in flux."""
        with self._lock:
            state = self._networks.state()
            if state is not None and self._watcher is not None:
                state |= nest("experience", self._watcher.state())
        return None if state is None else nest("networks", state)

    def state(self) -> State:
        """All that was learnt. The stream in progress is no part of it, so unless deferred, this ends a lesson."""
        if not self._deferred:
            self.end_lesson()
            self.settle()
        return self.lessons_state() | (self.networks_state() or {})

    def _restore(self, state: State) -> None:
        if "lessons/index" in state:
            self._book.restore(unnest("lessons", state))
            self._kept_ids = {lesson.id for lesson in self._book}
        else:
            self._book.put(*_inherited_lessons(state))
        self._networks.restore(unnest("networks", state))
        if self._watcher is not None:
            self._watcher.restore(unnest("networks/experience", state))
        if not self._deferred:
            self.settle()

    def _admit(self, lesson: Lesson) -> Lesson:
        """Another model's lesson, as this one may keep it."""
        return lesson

    def _catch_up(self) -> None:
        """Unless deferred: all that results wait for, and one slice of the rest."""
        if not self._deferred and self.consolidation_due:
            with self._working:
                self._work()
                while self._networks.behind:
                    self._networks.work()

    def _work(self) -> None:
        if self._networks.due or self._watcher is None:
            self._networks.work()
        elif self._watcher.due:
            self._watcher.work()

    def _last(self) -> list[Lesson]:
        """The lessons of one answer were given together."""
        taught = [lesson for lesson in self._book.named() if lesson.teacher == "person"]
        if not taught:
            raise InputError("no lesson has been given")
        return [one for one in taught if one is taught[-1] or one.given_at == taught[-1].given_at > 0]

    def _end_if(self, concerns: Callable[[Lesson], bool]) -> None:
        lesson = self._book.get(self._networks.open_lesson.id) if self._networks.open_lesson else None
        if lesson is not None and concerns(lesson):
            self._teacher.end("it was changed meanwhile")

    def _require_thawed(self) -> None:
        if self.settings.freeze:
            raise InputError(FROZEN)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._lock:
            self._teacher.flush()
            yield

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with self._reading():
            yield
            self._edits += 1
        if not self._deferred:
            self.settle()


def _inherited_lessons(state: State) -> list[Lesson]:
    """One for each label of a format 1 model, which taught a posture if most of its frames were still."""
    labels = state["labels"].tolist()
    heritage, ids = Heritage.of(unnest("hierarchy", state), labels)
    return [
        Lesson(
            label,
            id=ids[label],
            posture=2 * still > frames,
            seconds=round(frames * FRAME_PERIOD, 1),
            learnt_at=0.0,
            given_at=0.0,
            heritage=heritage,
        )
        for label, (frames, still) in zip(labels, state["frames_taught"].tolist(), strict=True)
    ]
