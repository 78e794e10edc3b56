"""What every recognizer does with a stream: it follows each track, teaches one, and gives results and events."""

import itertools
import json
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from gwr_ros.arrays import State
from gwr_ros.errors import InputError
from gwr_ros.frames import WINDOW_FRAMES
from gwr_ros.labels import clean_label
from gwr_ros.recognition.contract import Hierarchy, Judgement, Observation
from gwr_ros.recognition.results import Event, Result
from gwr_ros.recognition.settings import ResultSettings
from gwr_ros.recognition.track_state import TrackState, rank
from gwr_ros.teaching.contract import Codec
from gwr_ros.teaching.learner import FROZEN, Learner
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.teacher import Cast, Sighted

LIVE_SETTINGS = ("freeze", "novelty_threshold", "picture_days", "store_pictures", "watching")
_RECENT_EVENTS = 1000
_RIVAL_STRIDE = 4


class OnlineRecognizer(Learner[Hierarchy]):
    settings: ResultSettings

    def __init__(self, build: Callable[[], Hierarchy], codec: Codec, deferred: bool) -> None:
        super().__init__(build, codec, deferred)
        self.taught: str | None = None
        """The label that the latest frame taught, to `taught_track`."""
        self.taught_track: int | None = None
        self.result: Result | None = None
        """The main actor's, in the latest window of this stream."""
        self.actors: tuple[Result, ...] = ()
        """Each track's result in that window, the main actor first."""
        self.keeps_history = True
        """Whether frames that are only recognised can be taught afterwards."""
        self._tracks: dict[int, TrackState] = {}
        self._generation = self._networks.generation
        self._stamps: deque[float] = deque(maxlen=WINDOW_FRAMES)
        self._frames = 0
        self._latest: list[Result] = []
        self._rival: str | None = None
        self._event_ids = itertools.count(1)
        self._events: dict[int, Event] = {}
        self._news: deque[Event] = deque(maxlen=_RECENT_EVENTS)
        self._postures: tuple[int, set[str]] = (-1, set())

    @property
    def events(self) -> list[Event]:
        """The latest thousand, oldest first. One that still lasts has no `end`."""
        with self._lock:
            return list(self._events.values())

    @property
    def layer_sizes(self) -> dict[str, int]:
        return self.hierarchy.sizes

    @property
    def layer_budgets(self) -> dict[str, int]:
        return self.hierarchy.budgets

    def take_events(self) -> list[Event]:
        """Each event that began, and each that ended, since the last call."""
        return [self._news.popleft() for _ in range(len(self._news))]

    def configure(self, **changes: Any) -> None:
        """Change those settings that may change while frames arrive."""
        for name in changes.keys() - LIVE_SETTINGS:
            raise InputError(f"{name} cannot be changed on a running recognizer")
        with self._editing():
            self.settings = self.settings.overridden(changes)
            if self.settings.freeze:
                self._teacher.end(FROZEN)

    def reset_context(self) -> None:
        """End the stream, with its lesson and its events. The next frame is the first of another."""
        with self._lock:
            self._start_stream()
        self._catch_up()

    def lessons_state(self, sparing: bool = False) -> State:
        return {"settings": np.array(json.dumps(asdict(self.settings))), **super().lessons_state(sparing)}

    def _advance(
        self,
        stamp: float,
        restart: bool,
        observations: Sequence[Observation],
        label: str | None,
        learn: bool,
        source: str,
        posture: bool,
    ) -> Result | None:
        """Take in one frame. Returns the main actor's result for the window that it ends, if it ends one."""
        label = clean_label(label)
        with self._lock:
            if restart:
                self._start_stream()
            self._stamps.append(stamp)
            self._frames += 1
            learning = learn and not self.settings.freeze
            tracks = self._follow(observations)
            traces = [track.perceive(one, learning) for track, one in zip(tracks, observations, strict=True)]
            self._latest = [self._conclude(track, one) for track, one in zip(tracks, observations, strict=True)]
            self.taught = self.taught_track = None
            cast = self._cast(observations, traces) if self.keeps_history or learning else []
            self._teacher.history.add(stamp, source, {one.track: one.sample for one in cast if one.sample})
            if learning:
                self._teach(stamp, source, cast, label, posture)
            elif learn or self._teacher.request or not self.keeps_history:
                self._teacher.end(FROZEN if learn else "learning is off")
            else:
                self._teacher.step(stamp, source, cast, None, posture)
            if self._watcher is not None:
                self._watcher.watch(source, cast if learning else None)
            windows = self._frames - WINDOW_FRAMES
            result = self._publish() if windows >= 0 and windows % self.settings.stride == 0 else None
        self._catch_up()
        return result

    def _start_stream(self) -> None:
        self._teacher.restart()
        if self._watcher is not None:
            self._watcher.cutter.step("", ())
        self._follow(())
        self._stamps.clear()
        self._frames, self.result, self.actors = 0, None, ()

    def _follow(self, observations: Sequence[Observation]) -> list[TrackState]:
        """The state of each observed track. All other tracks have ended."""
        before = self._tracks
        self._tracks = {
            one.track: before.pop(one.track) if one.track in before else TrackState(self.hierarchy, self._event_ids)
            for one in observations
        }
        for ended in before.values():
            self._announce(ended.finish())
        if self._generation != self._networks.generation:
            self._generation = self._networks.generation
            for track in self._tracks.values():
                track.renew(self.hierarchy)
        return list(self._tracks.values())

    def _conclude(self, track: TrackState, observation: Observation) -> Result:
        if self._postures[0] != self._book.revision:
            self._postures = self._book.revision, {lesson.label for lesson in self._book if self._is_posture(lesson)}
        lesson = self._networks.open_lesson
        postures = self._postures[1] | {lesson.label} if lesson and lesson.posture else self._postures[1]
        result, events = track.conclude(
            observation, self._stamps[0], self.settings.novelty_threshold, postures, self._revise
        )
        self._announce(events)
        return result

    def _revise(self, context: Any, judgement: Judgement) -> Judgement:
        return judgement

    def _is_posture(self, lesson: Lesson) -> bool:
        return lesson.posture

    def _announce(self, events: list[Event]) -> None:
        self._news += events
        self._events |= {event.id: event for event in events}
        while len(self._events) > _RECENT_EVENTS:
            del self._events[next(iter(self._events))]

    def _cast(self, observations: Sequence[Observation], traces: Sequence[Any]) -> Cast:
        cast = []
        for observation, trace, result in zip(observations, traces, self._latest, strict=True):
            sample = None if trace is None else self._codec.sample(observation)
            if sample is not None:
                sample.known_as = self._known_as(observation.track, result)
            cast.append(Sighted(observation.track, sample, trace))
        return cast

    def _known_as(self, track: int, result: Result) -> str | None:
        """A lesson soon outshines what the movement was known as, which takes a second judgement to see."""
        given = self._networks.open_lesson
        if given is None or track != given.track or result.label not in (None, given.label):
            return result.label
        if self._frames % _RIVAL_STRIDE == 0:
            self._rival = self._tracks[track].known_apart_from(given.label, self.settings.novelty_threshold)
        return self._rival

    def _teach(self, stamp: float, source: str, cast: Cast, label: str | None, posture: bool) -> None:
        lesson = self._teacher.step(stamp, source, cast, label, posture)
        if lesson is not None:
            self.taught, self.taught_track = lesson.label, lesson.track
        elif self.hierarchy.learns_unlabelled and cast and cast[0].sample and cast[0].sample.moving:
            self.hierarchy.learn(cast[0].trace, None)
            self._networks.frames_learnt += 1

    def _publish(self) -> Result:
        self.actors = tuple(sorted(self._latest, key=lambda result: result.track != self.taught_track))
        self.result = self.actors[0] if self.actors else self._nobody()
        return self.result

    def _nobody(self) -> Result:
        judgement = self.hierarchy.judge(self.hierarchy.new_context())
        hypotheses = rank(self.hierarchy, judgement)
        confidence = hypotheses[0].score if hypotheses else 0.0
        return Result(self._stamps[0], self._stamps[-1], "idle", None, confidence, 1.0, hypotheses)
