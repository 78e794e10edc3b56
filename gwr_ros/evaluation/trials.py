"""A trial takes one recognizer through a course of lessons and tests. It is the unit of parallel work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gwr_ros.arrays import State
from gwr_ros.evaluation.scores import ScoredClip, Window
from gwr_ros.evaluation.takes import Take
from gwr_ros.frames import WINDOW_FRAMES
from gwr_ros.recognition.features import FeatureRecognizer
from gwr_ros.recognition.recognizer import ActionRecognizer

Recognizer = ActionRecognizer | FeatureRecognizer


@dataclass(frozen=True)
class Teaching:
    takes: Sequence[Take]
    labels: Sequence[Sequence[str | None]] | None = None
    """For each step of each take, in place of the take's own label."""
    epochs: int = 1


@dataclass(frozen=True)
class Exam:
    takes: Sequence[Take]


@dataclass(frozen=True)
class Marks:
    """The outcome of an exam, and the size of each layer at that time."""

    scored: Sequence[ScoredClip]
    neurons: Mapping[str, int]
    budgets: Mapping[str, int]


@dataclass(frozen=True)
class Trial:
    course: Sequence[Teaching | Exam]
    features: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)
    start: State | None = None
    """A model to continue, in place of an empty one."""

    def marks(self) -> list[Marks]:
        """One for each exam."""
        return self._follow(self.recognizer())

    def model(self) -> State:
        recognizer = self.recognizer()
        self._follow(recognizer)
        return recognizer.state()

    def recognizer(self) -> Recognizer:
        kind = FeatureRecognizer if self.features else ActionRecognizer
        return kind(**self.settings) if self.start is None else kind.from_state(self.start)

    def _follow(self, recognizer: Recognizer) -> list[Marks]:
        marks = []
        for stage in self.course:
            if isinstance(stage, Teaching):
                _teach(recognizer, stage)
            else:
                scored = [_examine(recognizer, take) for take in stage.takes]
                marks.append(Marks(scored, recognizer.layer_sizes, recognizer.layer_budgets))
        return marks


def _teach(recognizer: Recognizer, lesson: Teaching) -> None:
    advance = recognizer.step if isinstance(recognizer, FeatureRecognizer) else recognizer.step_percept
    for index, take in list(enumerate(lesson.takes)) * lesson.epochs:
        labels = [take.label] * len(take.steps) if lesson.labels is None else lesson.labels[index]
        for step, label in zip(take.steps, labels, strict=True):
            advance(step, label, True)


def _examine(recognizer: Recognizer, take: Take) -> ScoredClip:
    advance = recognizer.step if isinstance(recognizer, FeatureRecognizer) else recognizer.step_percept
    # In an unbroken stream, the first results belong to windows that begin in the clip before.
    results = [advance(step, None, False) for step in take.steps][WINDOW_FRAMES - 1 :]
    if isinstance(recognizer, FeatureRecognizer) and not results:
        results = [recognizer.finish()]
    return ScoredClip(take.label, [Window.of(result) for result in results if result is not None])
