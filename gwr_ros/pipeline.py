"""The offline loop: clips through the recognizer and into the memory, step for step as the nodes do it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gwr_ros.errors import InputError
from gwr_ros.recognition.results import Result
from gwr_ros.sources.clip import Clip
from gwr_ros.sources.frame_sampler import Step
from gwr_ros.teaching.schedule import LABEL_TIMEOUT, Span

if TYPE_CHECKING:
    from gwr_ros.memory.episodic_memory import EpisodicMemory


@dataclass(frozen=True)
class Outcome:
    """What came of one frame or feature vector."""

    source: str
    stamp: float
    result: Result | None
    taught: str | None
    step: Step | None = None
    """None for a feature vector."""


class Pipeline:
    """`recognizer` is an ActionRecognizer, or a FeatureRecognizer for feature files."""

    def __init__(
        self,
        recognizer: Any,
        memory: "EpisodicMemory | None" = None,
        *,
        learn: bool = True,
        label_timeout: float = LABEL_TIMEOUT,
    ) -> None:
        self.recognizer = recognizer
        self.memory = memory
        self._learn = learn
        self._label_timeout = label_timeout

    def run(self, clip: Clip) -> Iterator[Outcome]:
        """One pass over a clip, from a fresh context."""
        if clip.has_features:
            yield from self._run_vectors(clip)
            return
        for step in clip.steps(self._label_timeout):
            if isinstance(step, Step):
                yield self.step(step)
            elif self._learn:
                self._teach_span(step)

    def step(self, step: Step) -> Outcome:
        result = self.recognizer.step(step.frame, step.label if self._learn else None, learn=self._learn)
        taught = self.recognizer.taught
        if self.memory is not None:
            action = taught or (result.label if result else None)
            self.memory.observe(step.frame, step.source, action, taught=taught is not None)
        return Outcome(step.source, step.frame.stamp, result, taught, step)

    def _teach_span(self, span: Span) -> None:
        if self.recognizer.teach_span(span.label, span.start, span.end) and self.memory is not None:
            self.memory.annotate(span.label, span.start, span.end)

    def _run_vectors(self, clip: Clip) -> Iterator[Outcome]:
        from gwr_ros.recognition.features import FeatureFrame

        stamps, vectors = clip.vectors()
        label = clip.label if self._learn else None
        for index, (stamp, vector) in enumerate(zip(stamps.tolist(), vectors, strict=True)):
            result = self.recognizer.step(FeatureFrame(stamp, vector, restart=index == 0), label, learn=self._learn)
            if index == len(vectors) - 1:
                result = result or self.recognizer.finish()
            yield Outcome(clip.name, stamp, result, self.recognizer.taught)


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
