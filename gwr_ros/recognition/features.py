"""Learns and recognises actions in a stream of feature vectors, such as skeleton joints."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gwr_ros.arrays import State
from gwr_ros.frames import FRAME_PERIOD, WINDOW_FRAMES
from gwr_ros.labels import clean_label
from gwr_ros.networks import gamma_gwr
from gwr_ros.networks.predictive_hierarchy import PredictiveHierarchy, PredictiveSettings, Trace
from gwr_ros.networks.vectors import as_rows
from gwr_ros.networks.vocabulary import Vocabulary
from gwr_ros.recognition.contract import Hierarchy, Verdict
from gwr_ros.recognition.effective_samples import TAKE_GAP, EffectiveSamples, crowding
from gwr_ros.recognition.online import OnlineRecognizer
from gwr_ros.recognition.results import Result
from gwr_ros.settings import setting

warm_up = gamma_gwr.warm_up

_SHARPNESS = 15
"""The odds of two labels are the ratio of their errors to this power."""


@dataclass(frozen=True)
class FeatureSettings(PredictiveSettings):
    stride: int = setting(1, "Vectors from one result to the next", 1, 1000)
    novelty_threshold: float = setting(0.5, "Novelty above which an action is unknown", 0, 1)


@dataclass(frozen=True)
class FeatureFrame:
    stamp: float
    vector: ArrayLike
    restart: bool = False
    """Whether this vector does not continue the one before it."""


@dataclass(frozen=True)
class _Observation:
    stamp: float
    vector: ArrayLike
    restart: bool
    moving: bool
    attended: bool = True
    fresh: bool = False
    roi: None = None


class _FeatureHierarchy(Hierarchy[_Observation]):
    def __init__(self, settings: FeatureSettings) -> None:
        self._settings = {name: getattr(settings, name) for name in PredictiveSettings.declarations()}
        self.network = PredictiveHierarchy(**self._settings)
        self._variety, self._serial = EffectiveSamples(), 0

    @property
    def vocabulary(self) -> Vocabulary:
        return self.network.sequences.vocabulary

    @property
    def sizes(self) -> dict[str, int]:
        return self.network.layer_sizes

    @property
    def budgets(self) -> dict[str, int]:
        return {"g1": self.network.settings.dictionary_neurons, "g2": self.network.settings.sequence_neurons}

    def perceive(self, percept: _Observation, learn: bool) -> Trace:
        self._serial += 1
        return self.network.perceive(percept.vector, learn)

    def learn(self, trace: Trace, label: str | None) -> None:
        self.network.learn(trace, label)
        if label is not None:
            self._variety.count(self.vocabulary.find(label), self._serial)

    def judge(self) -> Verdict:
        errors = self.network.label_errors().astype(np.float64) + 1e-6
        errors *= crowding(self._variety.frames[: len(errors)])
        least = float(errors.min(initial=np.inf))
        if least == np.inf:
            return Verdict(np.zeros(len(errors)), 1.0)
        odds = (least / errors) ** _SHARPNESS
        return Verdict(odds / odds.sum(), 1 - 1 / (1 + self.network.strangeness**4))

    def reset_context(self) -> None:
        self.network.reset_context()
        self._serial += TAKE_GAP

    def forget(self, label: str) -> None:
        self._variety.frames[self.vocabulary.find(label)] = 0
        self.network.forget(label)

    def state(self) -> State:
        # Without the stream in progress, so that merely recognising changes nothing that is saved.
        state = self.network.state()
        state["context/samples"][:], state["context/fresh"] = 0, np.array(True)
        return state | {"variety": self._variety.frames.copy()}

    def restore(self, state: State) -> None:
        self.network = PredictiveHierarchy.from_state(state, **self._settings)
        self._variety.frames[:] = state["variety"]


class FeatureRecognizer(OnlineRecognizer[_Observation]):
    """`ActionRecognizer`'s teaching and results, on a `PredictiveHierarchy`. Every vector is a frame."""

    def __init__(self, settings: FeatureSettings | None = None, *, deferred: bool = False, **overrides: Any) -> None:
        self.settings = (settings or FeatureSettings()).overridden(overrides)
        self._features = _FeatureHierarchy(self.settings)
        super().__init__(self._features, self.settings.stride, self.settings.novelty_threshold, deferred)
        self._latest: _Observation | None = None

    def step(self, frame: FeatureFrame, label: str | None = None, learn: bool = True) -> Result | None:
        """Take in one vector. Returns the result of the window that it ends, if it ends one."""
        network, label = self._features.network, clean_label(label)
        vector = as_rows(frame.vector, network.dimension, single=True, dtype=np.float64)[0]
        # Movement shows only after two vectors; until then, assume it.
        self._latest = _Observation(
            frame.stamp, vector, frame.restart, frame.restart or self._frames < 2 or network.moving
        )
        return self.step_percept(self._latest, label, learn)

    def finish(self) -> Result | None:
        """At the end of a clip: its one result, if it was too short for a window."""
        with self._lock:
            return self._result(self._latest) if self._latest and 0 < self._frames < WINDOW_FRAMES else None

    def learn_one(self, x: ArrayLike, label: str | None = None) -> str | None:
        """Learn a vector, taken to come 0.1 s after the last. Returns the label that is recognised now, or None."""
        return self._take(x, label, learn=True)

    def predict_one(self, x: ArrayLike) -> str | None:
        return self._take(x, None, learn=False)

    def state(self) -> State:
        return {"settings": np.array(json.dumps(asdict(self.settings))), **super().state()}

    @classmethod
    def from_state(cls, state: State, *, deferred: bool = False, **overrides: Any) -> "FeatureRecognizer":
        """Continue where `state` was taken, with a new stream."""
        recognizer = cls(FeatureSettings(**json.loads(str(state["settings"]))).continued(overrides), deferred=deferred)
        recognizer._restore(state)
        return recognizer

    def _take(self, x: ArrayLike, label: str | None, learn: bool) -> str | None:
        stamp = self._latest.stamp + FRAME_PERIOD if self._latest else 0.0
        result = self.step(FeatureFrame(stamp, x), label, learn) or self.finish()
        return result.label if result else None
