"""A trial takes one recognizer through a course of lessons and tests. It is the unit of parallel work."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from gwr_ros.arrays import State
from gwr_ros.evaluation.scores import ScoredClip, SeenEvent, Window
from gwr_ros.evaluation.takes import Take
from gwr_ros.frames import WINDOW_FRAMES
from gwr_ros.pipeline import Outcome, Pipeline
from gwr_ros.recognition.features import FeatureFrame, FeatureRecognizer
from gwr_ros.recognition.recognizer import ActionRecognizer


@dataclass(frozen=True)
class Marks:
    """The outcome of an exam, and the size of each layer at that time."""

    scored: Sequence[ScoredClip]
    neurons: Mapping[str, int]
    budgets: Mapping[str, int]


class Stage(Protocol):
    def run(self, pipeline: Pipeline) -> Any:
        """Returns what it measured, or None."""


@dataclass(frozen=True)
class Teaching:
    takes: Sequence[Take]
    labels: Sequence[Sequence[str | None]] | None = None
    """For each step of each take, in place of the take's own label."""
    epochs: int = 1

    def run(self, pipeline: Pipeline) -> None:
        pipeline.learning = True
        for index, take in list(enumerate(self.takes)) * self.epochs:
            labels = [take.label] * len(take.steps) if self.labels is None else self.labels[index]
            for _ in play(pipeline, take, labels):
                pass
        pipeline.finish()


@dataclass(frozen=True)
class Watching:
    """The takes without their labels, with learning on, and then a quiet moment."""

    takes: Sequence[Take]

    def run(self, pipeline: Pipeline) -> None:
        Teaching(self.takes, [[None] * len(take.steps) for take in self.takes]).run(pipeline)
        if isinstance(pipeline.recognizer, ActionRecognizer):
            pipeline.recognizer.reflect()


@dataclass(frozen=True)
class Exam:
    takes: Sequence[Take]
    unbroken: bool = False
    """Whether the takes are parts of one stream."""

    def run(self, pipeline: Pipeline) -> Marks:
        pipeline.learning = False
        scored = [self._score(pipeline, take) for take in self.takes]
        return Marks(scored, pipeline.recognizer.layer_sizes, pipeline.recognizer.layer_budgets)

    def _score(self, pipeline: Pipeline, take: Take) -> ScoredClip:
        outcomes = list(play(pipeline, take))
        # In an unbroken stream, the first results belong to windows that begin in the clip before.
        results = [outcome.result for outcome in outcomes[WINDOW_FRAMES - 1 :]]
        if isinstance(pipeline.recognizer, FeatureRecognizer) and not results:
            results = [pipeline.recognizer.finish()]
        events = [(event, outcome.stamp) for outcome in outcomes for event in outcome.events]
        if outcomes and not self.unbroken:
            events += [(event, outcomes[-1].stamp) for event in pipeline.finish()]
        ended = [SeenEvent(e.label, e.start, e.end, e.announced, stamp) for e, stamp in events if e.end is not None]
        return ScoredClip(take.label, [Window.of(result) for result in results if result is not None], ended)


@dataclass(frozen=True)
class Trial:
    course: Sequence[Stage]
    features: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)
    start: State | None = None
    """A model to continue, in place of an empty one."""

    def marks(self) -> list[Any]:
        """Of each stage that measures something."""
        pipeline = self.pipeline()
        return [marks for stage in self.course if (marks := stage.run(pipeline)) is not None]

    def model(self) -> State:
        pipeline = self.pipeline()
        for stage in self.course:
            stage.run(pipeline)
        return pipeline.recognizer.state()

    def pipeline(self) -> Pipeline:
        """Before the course, with learning off."""
        kind = FeatureRecognizer if self.features else ActionRecognizer
        recognizer = kind(**self.settings) if self.start is None else kind.from_state(self.start, **self.settings)
        return Pipeline(recognizer, learn=False)


def play(pipeline: Pipeline, take: Take, labels: Sequence[str | None] | None = None) -> Iterator[Outcome]:
    for step, label in zip(take.steps, labels or [None] * len(take.steps), strict=True):
        if isinstance(step, FeatureFrame):
            yield pipeline.step_vector(step, label, take.source)
        else:
            yield pipeline.step_scene(step, label, take.source)
