"""The one driver: commands, nodes and the evaluation all take frames through the recognizer into the memory here."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from gwr_ros.errors import InputError
from gwr_ros.frames import Doing, Frame
from gwr_ros.recognition.features import FeatureFrame, FeatureRecognizer
from gwr_ros.recognition.recognizer import ActionRecognizer
from gwr_ros.recognition.results import Event, Result
from gwr_ros.sources.clip import Clip
from gwr_ros.sources.frame_sampler import Step
from gwr_ros.teaching.curriculum import nothing_learnt
from gwr_ros.teaching.learner import FROZEN
from gwr_ros.teaching.lesson import LessonReport
from gwr_ros.teaching.schedule import LABEL_TIMEOUT, Span
from gwr_ros.vision.percept import Scene


class Memory(Protocol):
    """An episodic memory, or the way to one in another process."""

    def observe(self, frame: Frame, source: str, doings: Sequence[Doing], /) -> object: ...

    def annotate(self, label: str, start: float, end: float, track: int, /) -> object: ...


@dataclass(frozen=True)
class Outcome:
    """What came of one frame or feature vector."""

    source: str
    stamp: float
    result: Result | None
    """The main actor's, if this frame ends a window."""
    actors: tuple[Result, ...]
    """Each track's in the latest window, the main actor first."""
    events: tuple[Event, ...]
    """Those that ended or began at this frame. At a restart, those that ended are of the stream before."""
    taught: str | None
    taught_track: int | None
    step: Step | None = None
    scene: Scene | None = None


class Pipeline:
    def __init__(
        self,
        recognizer: ActionRecognizer | FeatureRecognizer,
        memory: Memory | None = None,
        *,
        learn: bool = True,
        posture: bool = False,
        label_timeout: float = LABEL_TIMEOUT,
    ) -> None:
        self.recognizer = recognizer
        self.memory = memory
        self.learning = learn
        self._posture = posture
        self._label_timeout = label_timeout

    @property
    def learning(self) -> bool:
        """While it is off nothing is learnt, and nothing is kept that could be taught later."""
        return self._learning

    @learning.setter
    def learning(self, on: bool) -> None:
        self._learning = self.recognizer.keeps_history = on

    def run(self, clip: Clip) -> Iterator[Outcome]:
        """One pass over a clip, from a fresh context. If events last to its end, one more outcome ends them."""
        outcome = None
        try:
            for outcome in self._run_vectors(clip) if clip.has_features else self._run_images(clip):
                yield outcome
        finally:
            ended = self.finish()
        if outcome is not None and ended:
            yield Outcome(outcome.source, outcome.stamp, None, (), tuple(ended), None, None)

    def step(self, step: Step) -> Outcome:
        """The memory is told of every frame: it is for the memory's own switch to say what it keeps."""
        recognizer = self._image_recognizer()
        result = recognizer.step(step.frame, step.label, self.learning, step.source, self._posture)
        outcome = self._outcome(step.source, step.frame.stamp, result, step, recognizer.scene)
        if self.memory is not None:
            self.memory.observe(step.frame, step.source, _doings(outcome))
        return outcome

    def step_scene(self, scene: Scene, label: str | None = None, source: str = "") -> Outcome:
        """Go on from the front end's output, which an evaluation makes only once."""
        result = self._image_recognizer().step_scene(scene, label, self.learning, source, self._posture)
        return self._outcome(source, scene.stamp, result, None, scene)

    def step_vector(
        self, frame: FeatureFrame, label: str | None = None, source: str = "", last: bool = False
    ) -> Outcome:
        """The `last` vector of a clip that is too short for a window gives its one result."""
        if not isinstance(self.recognizer, FeatureRecognizer):
            raise InputError("this model has learnt from images, so it cannot take feature vectors")
        result = self.recognizer.step(frame, label, self.learning, source, self._posture)
        return self._outcome(source, frame.stamp, result or (self.recognizer.finish() if last else None))

    def teach_span(self, span: Span, track: int | None = None, posture: bool = False) -> LessonReport:
        """Teach frames that have been seen already."""
        if not self.learning or self.recognizer.settings.freeze:
            return nothing_learnt(span.label, FROZEN if self.learning else "learning is off")
        report = self.recognizer.name_span(span.label, span.start, span.end, track, posture or self._posture)
        for lesson in self.recognizer.lessons(report.label):
            if lesson.id == report.lesson and self.memory is not None:
                self.memory.annotate(lesson.label, lesson.start, lesson.end, lesson.track)
        return report

    def finish(self) -> list[Event]:
        """End the stream, with its lesson. Returns the events that this ends."""
        self.recognizer.reset_context()
        return self.recognizer.take_events()

    def _run_images(self, clip: Clip) -> Iterator[Outcome]:
        problems: set[str] = set()
        for step in clip.steps(self._label_timeout):
            if not isinstance(step, Step):
                self.teach_span(step)
                continue
            yield self.step(step)
            for problem in set(self._image_recognizer().scene.problems) - problems:
                logging.getLogger(__name__).warning("%s: %s", clip.name, problem)
                problems.add(problem)

    def _run_vectors(self, clip: Clip) -> Iterator[Outcome]:
        stamps, vectors = clip.vectors()
        for index, (stamp, vector) in enumerate(zip(stamps.tolist(), vectors, strict=True)):
            frame = FeatureFrame(stamp, vector, restart=index == 0)
            yield self.step_vector(frame, clip.label, clip.name, last=index == len(vectors) - 1)

    def _image_recognizer(self) -> ActionRecognizer:
        if not isinstance(self.recognizer, ActionRecognizer):
            raise InputError("this model has learnt from feature vectors, so it cannot take images")
        return self.recognizer

    def _outcome(
        self, source: str, stamp: float, result: Result | None, step: Step | None = None, scene: Scene | None = None
    ) -> Outcome:
        recognizer = self.recognizer
        events = tuple(recognizer.take_events())
        taught = recognizer.taught, recognizer.taught_track
        return Outcome(source, stamp, result, recognizer.actors, events, *taught, step, scene)


def _doings(outcome: Outcome) -> list[Doing]:
    """Standing about in a lesson is no doing of its action."""
    labels = {actor.track: actor.label for actor in outcome.actors}
    doings = []
    for percept in outcome.scene.percepts if outcome.scene else ():
        label = labels.get(percept.track)
        taught = percept.track == outcome.taught_track and (percept.moving or label == outcome.taught)
        doings.append(Doing(percept.track, percept.box or (0, 0, 0, 0), outcome.taught if taught else label, taught))
    return doings


def holds_features(clips: Sequence[Clip]) -> bool:
    """Whether the clips are feature files. They must all be of one kind and, if so, of one width."""
    kinds: dict[str, str] = {}
    for clip in clips:
        kind = f"vectors of {clip.vectors()[1].shape[1]} values" if clip.has_features else "images"
        kinds.setdefault(kind, clip.name)
    if len(kinds) > 1:
        described = [f"{name} holds {kind}" for kind, name in kinds.items()]
        raise InputError(f"one model takes one kind of input, but {described[0]} and {described[1]}")
    return "images" not in kinds
