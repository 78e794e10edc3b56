"""Turns labelled frames into lessons: whose they are, and where they begin and end."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gwr_ros.frames import FRAME_PERIOD, MAX_GAP
from gwr_ros.labels import label_key
from gwr_ros.teaching.curriculum import NOBODY_MOVED, Curriculum, nothing_learnt
from gwr_ros.teaching.history import HISTORY_SECONDS, History
from gwr_ros.teaching.label_guard import LabelGuard
from gwr_ros.teaching.lesson import MAX_LESSON_SECONDS, Lesson, LessonReport, LessonRequest
from gwr_ros.teaching.recording import Recording, Sample

_SETTLED_FRAMES = 10
"""Until its track has moved for this long, a lesson follows the main actor."""
_MAX_UNSETTLED_FRAMES = 100
_STILL_FRAMES = 10
_MAX_REPORTS = 1000
_NOBODY = "nobody is in view"


@dataclass(frozen=True)
class Sighted:
    """One track in one frame. Someone who is hidden for a moment has neither a sample nor a trace."""

    track: int
    sample: Sample | None = None
    trace: Any = None


Cast = Sequence[Sighted]
"""Everyone in one frame, the main actor first."""


@dataclass
class _Take:
    """An unbroken run of one label. It makes one lesson, unless its track is lost or it lasts for minutes."""

    label: str
    source: str
    posture: bool
    start: float
    end: float
    request: LessonRequest | None = None
    track: int | None = None
    """Whose it is, once that is settled."""
    bystanders: set[int] = field(default_factory=set)
    casts: deque[Cast] = field(default_factory=lambda: deque(maxlen=_MAX_UNSETTLED_FRAMES))
    """The frames so far, while it may still turn out to be someone else's."""
    reported: bool = False


@dataclass
class _Draft:
    """A lesson that is being given."""

    lesson: Lesson
    unpacked: list[Sample] = field(default_factory=list)
    known_as: list[str | None] = field(default_factory=list)
    """For each frame in which the person moved."""
    still_for: int = 0


class Teacher:
    """Call everything with the lock held."""

    def __init__(self, curriculum: Curriculum, fingerprint: str) -> None:
        self._curriculum, self._networks, self._fingerprint = curriculum, curriculum.networks, fingerprint
        self._guard: LabelGuard[Cast] = LabelGuard()
        self._take: _Take | None = None
        self._draft: _Draft | None = None
        self.history = History()
        self.request: LessonRequest | None = None
        self.reports: deque[LessonReport] = deque(maxlen=_MAX_REPORTS)
        self.frames_taught = 0

    @property
    def track(self) -> int | None:
        """Who is being taught, once that is settled."""
        return self._take.track if self._take else None

    def step(self, stamp: float, source: str, cast: Cast, label: str | None, posture: bool) -> Lesson | None:
        """Take in one frame. Returns the lesson that it became part of, if any."""
        request = self.request
        if request is not None:
            label, posture = request.label, request.posture
        casts = [cast] if request else self._guard.admit(label, cast)
        take = self._take
        if take is not None and (
            (casts and (label_key(take.label), take.posture) != (label_key(label or ""), posture))
            or (take.request is None and stamp - take.end > MAX_GAP + FRAME_PERIOD / 2)
        ):
            self._end_take()
        if label is None or not casts:
            return None
        if self._take is None:
            (name,) = self._curriculum.spell([label])
            self._take = _Take(name, source, posture, stamp, stamp, request, request.track if request else None)
        take, take.end = self._take, stamp
        lesson = [self._teach(take, one) for one in casts][-1]
        if request is not None:
            self._follow(request, take, lesson)
        return lesson

    def begin(self, request: LessonRequest) -> None:
        self.end()
        self.request = request

    def restart(self) -> None:
        """The stream starts anew. A request that has had no frame yet is meant for the new one."""
        self._guard = LabelGuard()
        if self._take is not None:
            self._end_take("the video ended or started over")

    def end(self, reason: str = "", keep: bool = True) -> None:
        if self._take is None and self.request is not None:
            self._report(nothing_learnt(self.request.label, reason or "no image came"))
        elif self._take is not None:
            self._end_take(reason, keep)

    def flush(self) -> None:
        """Bring the book up to date with the lesson that is being given."""
        draft = self._draft
        if draft is not None and draft.unpacked:
            recording, earlier = Recording.of(draft.unpacked, self._fingerprint), draft.lesson.recording
            draft.lesson = self._curriculum.fill(draft.lesson, earlier.followed_by(recording) if earlier else recording)
            draft.unpacked = []
            if draft.lesson.seconds:
                self._curriculum.book.put(draft.lesson)

    def teach_span(self, lesson: Lesson, start: float, end: float, track: int | None) -> LessonReport:
        track, source, seen = self.history.between(start, end, track)
        if self._draft is not None and any(sample.lesson == self._draft.lesson.id for sample in seen):
            self._close()
        book = self._curriculum.book
        samples = [one for one in seen if not (held := book.get(one.lesson)) or held.label != lesson.label]
        if samples:
            lesson = replace(lesson, source=source, track=track, learnt_at=samples[0].seen_at)
            lesson = self._curriculum.fill(lesson, Recording.of(samples, self._fingerprint))
            report = self._curriculum.conclude(lesson, [sample.known_as for sample in samples if sample.moving])
            for sample in samples if report.lesson else ():
                sample.lesson = lesson.id
            self.frames_taught += len(samples)
            self._networks.follow()
        else:
            unseen = f"nobody was seen then with learning on, or it is over {HISTORY_SECONDS:g} s ago"
            report = nothing_learnt(lesson.label, "those seconds have that name already" if seen else unseen)
        self.reports.append(report)
        return report

    def _teach(self, take: _Take, cast: Cast) -> Lesson | None:
        if take.track is not None and all(one.track != take.track for one in cast) and take.request is None:
            # Whoever comes after a lost track may be the same person, unlike those who were beside it.
            self._close()
            take.track = None
        if take.track is not None:
            take.bystanders |= {one.track for one in cast} - {take.track}
            return self._learn(take, cast, take.track)
        take.casts.append(cast)
        main = next((one.track for one in cast if one.track not in take.bystanders), None)
        if main is None:
            return None
        if self._draft is not None and self._draft.lesson.track != main:
            self._close(keep=False)
        lesson = [self._learn(take, one, main) for one in (take.casts if self._draft is None else [cast])][-1]
        if self._draft is not None and (take.posture or len(self._draft.known_as) >= _SETTLED_FRAMES):
            take.track = main
            take.casts.clear()
        return lesson

    def _learn(self, take: _Take, cast: Cast, track: int) -> Lesson | None:
        sighted = next((one for one in cast if one.track == track), None)
        if sighted is None or sighted.sample is None:
            return None
        if self._draft and self._draft.lesson.frames + len(self._draft.unpacked) >= MAX_LESSON_SECONDS / FRAME_PERIOD:
            self._close()
        if self._draft is None:
            self._draft = _Draft(Lesson(take.label, take.source, track, take.posture))
            generation = self._networks.generation
            self._networks.open(self._draft.lesson)
            # This frame was perceived by the networks that a rebuild has just replaced.
            self._networks.online = generation == self._networks.generation
        draft, sample = self._draft, sighted.sample
        sample.lesson = draft.lesson.id
        draft.unpacked.append(sample)
        draft.known_as += [sample.known_as] * sample.moving
        draft.still_for = 0 if sample.moving else draft.still_for + 1
        self.frames_taught += 1
        if self._networks.online:
            self._networks.hierarchy.learn(sighted.trace, draft.lesson)
        return draft.lesson

    def _follow(self, request: LessonRequest, take: _Take, lesson: Lesson | None) -> None:
        draft = self._draft
        if draft is not None:
            frames = draft.lesson.frames + len(draft.unpacked) if take.posture else len(draft.known_as)
            request.seconds = round(frames * FRAME_PERIOD, 1)
        if draft is None or lesson is None:
            request.problem = _NOBODY if take.track is None else f"track {take.track} is not in view"
        else:
            request.problem = NOBODY_MOVED if draft.still_for >= _STILL_FRAMES and not take.posture else ""
        if take.end - take.start >= request.duration - 1.5 * FRAME_PERIOD:
            self._end_take()

    def _end_take(self, reason: str = "", keep: bool = True) -> None:
        take = self._take
        assert take is not None
        self._close(keep, reason)
        if not take.reported:
            absent = take.request.problem if take.request else ""
            self._report(nothing_learnt(take.label, (reason if take.request else "") or absent or _NOBODY))
        self._take = None

    def _close(self, keep: bool = True, reason: str = "") -> None:
        self.flush()
        draft, take, self._draft = self._draft, self._take, None
        if draft is None or take is None:
            return
        if keep:
            report = self._curriculum.conclude(draft.lesson, draft.known_as)
            if reason and take.request:
                report = replace(report, remark="; ".join(filter(None, (report.remark, f"it ended early: {reason}"))))
            self._report(report)
            take.reported = True
        elif self._curriculum.book.get(draft.lesson.id):
            self._curriculum.book.erase(draft.lesson)
        self._networks.close()

    def _report(self, report: LessonReport) -> None:
        self.reports.append(report)
        if self.request is not None and (self._take is None or self._take.request is self.request):
            self.request.seconds, self.request.report, self.request = report.seconds, report, None
