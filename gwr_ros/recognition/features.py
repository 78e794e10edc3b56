"""Learns and recognises actions in a stream of feature vectors, such as skeleton joints."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gwr_ros.arrays import Array, State
from gwr_ros.errors import InputError
from gwr_ros.fingerprint import fingerprint
from gwr_ros.frames import FRAME_PERIOD, WINDOW_FRAMES
from gwr_ros.labels import MAX_LABELS, clean_label
from gwr_ros.networks import gamma_gwr
from gwr_ros.networks.predictive_hierarchy import LayerInputs, PredictiveHierarchy, PredictiveSettings, Stream
from gwr_ros.networks.vectors import as_rows
from gwr_ros.networks.vocabulary import UNLABELLED, Vocabulary
from gwr_ros.recognition.contract import Hierarchy, Judgement, Observation
from gwr_ros.recognition.effective_samples import EffectiveSamples, crowding
from gwr_ros.recognition.online import OnlineRecognizer
from gwr_ros.recognition.results import Result
from gwr_ros.recognition.settings import ResultSettings
from gwr_ros.recognition.track_state import TrackState
from gwr_ros.teaching.heritage import Heritage
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.recording import Recording, Sample

warm_up = gamma_gwr.warm_up

_SHARPNESS = 15
"""The odds of two labels are the ratio of their errors to this power."""


@dataclass(frozen=True)
class FeatureSettings(PredictiveSettings, ResultSettings):
    pass


@dataclass(frozen=True)
class FeatureFrame:
    stamp: float
    vector: ArrayLike
    restart: bool = False
    """Whether this vector does not continue the one before it."""


@dataclass(frozen=True)
class _Observation:
    stamp: float
    vector: Array
    moving: bool
    track: int = 1
    detection_id: str = ""
    attended: bool = True
    activity: float = 0.0
    fresh: bool = False
    roi: None = None


class _VectorCodec:
    fingerprint = "vectors"

    def sample(self, observation: _Observation) -> Sample:
        return Sample(observation.stamp, observation.moving, 0.0, False, observation.vector, None)

    def observations(self, recording: Recording) -> list[_Observation]:
        rows = zip(recording.stamps.tolist(), recording.descriptors, recording.moving.tolist(), strict=True)
        return [_Observation(*row) for row in rows]


class _FeatureHierarchy(Hierarchy):
    learns_unlabelled = True
    merges_heritages = False

    def __init__(self, settings: FeatureSettings) -> None:
        self._settings = {name: getattr(settings, name) for name in PredictiveSettings.declarations()}
        self.network = PredictiveHierarchy(**self._settings)
        self._samples = EffectiveSamples()

    @property
    def fingerprint(self) -> str:
        return fingerprint(modules=(PredictiveHierarchy.__module__,))

    @property
    def max_labels(self) -> int:
        return min(MAX_LABELS, *self.budgets.values())

    @property
    def vocabulary(self) -> Vocabulary:
        return self.network.sequences.vocabulary

    @property
    def sizes(self) -> dict[str, int]:
        return self.network.layer_sizes

    @property
    def budgets(self) -> dict[str, int]:
        return {"g1": self.network.settings.dictionary_neurons, "g2": self.network.settings.sequence_neurons}

    def new_context(self) -> Stream:
        return Stream()

    def perceive(self, context: Stream, observation: _Observation, learn: bool) -> LayerInputs:
        self.network.stream = context
        return self.network.perceive(observation.vector, learn)

    def learn(self, trace: LayerInputs, lesson: Lesson | None) -> None:
        self.network.learn(trace, lesson.label if lesson else None)
        if lesson is not None:
            self._samples.count(self.vocabulary.find(lesson.label), lesson.id)

    def judge(self, context: Stream, without: str | None = None) -> Judgement:
        self.network.stream = context
        errors = self.network.label_errors().astype(np.float64) + 1e-6
        nearest = errors.min(initial=np.inf)
        if (excluded := self.vocabulary.find(without)) != UNLABELLED:
            errors[excluded] = np.inf
        if (further := errors.min(initial=np.inf)) == np.inf:
            return Judgement(np.zeros(len(errors)), 1.0)
        errors *= crowding(self._samples.frames[: len(errors)])
        odds = (errors.min() / errors) ** _SHARPNESS
        return Judgement(odds / odds.sum(), float(1 - 1 / (1 + (self.network.strangeness * further / nearest) ** 4)))

    def inherit(self, heritage: Heritage, labels: Mapping[str, str]) -> None:
        self.restore(heritage.keeping(labels).state)
        for lesson_id, label in labels.items():
            number = self.vocabulary.find(lesson_id)
            frames, self._samples.frames[number] = self._samples.frames[number], 0
            self.network.rename(lesson_id, label)
            self._samples.frames[self.vocabulary.find(label)] += frames

    def forget(self, label: str) -> None:
        if (number := self.vocabulary.find(label)) != UNLABELLED:
            self._samples.frames[number] = 0
            self.network.stream = Stream()
            self.network.forget(label)

    def state(self) -> State:
        self.network.stream = Stream()
        return self.network.state() | {"variety": self._samples.frames.copy()}

    def restore(self, state: State) -> None:
        self.network = PredictiveHierarchy.from_state(state, **self._settings)
        self._samples.frames[:] = state["variety"]


class FeatureRecognizer(OnlineRecognizer):
    """`ActionRecognizer`'s lessons and results, on a `PredictiveHierarchy`. Every vector is a frame of one track."""

    settings: FeatureSettings

    def __init__(self, settings: FeatureSettings | None = None, *, deferred: bool = False, **overrides: Any) -> None:
        self.settings = (settings or FeatureSettings()).overridden(overrides)
        super().__init__(partial(_FeatureHierarchy, self.settings), _VectorCodec(), deferred)
        self._stamp = -FRAME_PERIOD
        self._moving = True

    def step(
        self, frame: FeatureFrame, label: str | None = None, learn: bool = True, source: str = "", posture: bool = False
    ) -> Result | None:
        """Take in one vector. Returns the result of the window that it ends, if it ends one."""
        label = clean_label(label)
        vector = as_rows(frame.vector, self._network.dimension, single=True, dtype=np.float64)[0].copy()
        self._stamp = frame.stamp
        # Movement shows only after two vectors; until then, assume it.
        observation = _Observation(frame.stamp, vector, frame.restart or self._frames < 2 or self._moving)
        return self._advance(frame.stamp, frame.restart, [observation], label, learn, source, posture)

    def finish(self) -> Result | None:
        """At the end of a clip: its one result, if it was too short for a window."""
        with self._lock:
            return self._publish() if 0 < self._frames < WINDOW_FRAMES else None

    def learn_one(self, x: ArrayLike, label: str | None = None) -> str | None:
        """Learn a vector, taken to come 0.1 s after the last. Returns the label that is recognised now, or None."""
        return self._take(x, label, learn=True)

    def predict_one(self, x: ArrayLike) -> str | None:
        return self._take(x, None, learn=False)

    @classmethod
    def from_state(cls, state: State, *, deferred: bool = False, **overrides: Any) -> "FeatureRecognizer":
        """Continue where `state` was taken, with a new stream."""
        recognizer = cls(FeatureSettings(**json.loads(str(state["settings"]))).continued(overrides), deferred=deferred)
        recognizer._restore(state)
        return recognizer

    @property
    def _network(self) -> PredictiveHierarchy:
        assert isinstance(self.hierarchy, _FeatureHierarchy)
        return self.hierarchy.network

    def _conclude(self, track: TrackState, observation: Observation) -> Result:
        self._moving = self._network.moving
        return super()._conclude(track, observation)

    def _is_posture(self, lesson: Lesson) -> bool:
        """Every vector of a lesson teaches, so one that is mostly still is a posture without being asked for."""
        return lesson.posture or (lesson.recording is not None and float(lesson.recording.moving.mean()) < 0.5)

    def _admit(self, lesson: Lesson) -> Lesson:
        width = lesson.recording.descriptors.shape[1] if lesson.recording else None
        if len({width, self._network.dimension} - {None}) > 1:
            raise InputError(
                f"one model has learnt from vectors of {self._network.dimension} values, and one of {width}"
            )
        return lesson

    def _take(self, x: ArrayLike, label: str | None, learn: bool) -> str | None:
        result = self.step(FeatureFrame(self._stamp + FRAME_PERIOD, x), label, learn) or self.finish()
        return result.label if result else None
