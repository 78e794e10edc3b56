"""The predictive hierarchy of Parisi and Wermter (2016), for any stream of feature vectors."""

import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gwr_ros.arrays import Array, Floats, State, nest, unnest
from gwr_ros.labels import clean_label
from gwr_ros.networks.feature_weights import FeatureWeights
from gwr_ros.networks.gamma_context import GammaContext
from gwr_ros.networks.gamma_gwr import GammaGWR
from gwr_ros.networks.gwr_settings import GwrSettings
from gwr_ros.networks.tolerance import Tolerance
from gwr_ros.networks.vectors import MAX_MAGNITUDE, as_rows
from gwr_ros.networks.vocabulary import UNLABELLED
from gwr_ros.settings import Settings, setting

_POSTURE_SHARE = 0.25
"""How much a window's mean counts against the movement around it: people differ more in build than in movement."""
_USUAL_MOVEMENT, _STILLNESS = 0.4, 0.1
"""Movement well above stillness is scaled to the usual size, so that its shape counts and not its vigour."""
_BLEND = 24
"""G1 passes up the best-fitting mix of this many nearest neurons; the winner alone would hide slow movement."""
_RIDGE = 0.005
_FAMILIAR_RESIDUAL, _FAMILIAR_PREDICTION_ERROR, _NOISE_MARGIN = 0.5, 0.42, 1.5
"""Errors up to these are familiar; in a noisy stream, up to this many times the usual ones."""
_REACH = MAX_MAGNITUDE / 10
_LEAST_QUANTISATION_ERROR, _LEAST_PREDICTION_ERROR = 0.3, 0.12


@dataclass(frozen=True)
class PredictiveSettings(Settings):
    depth: int = setting(9, "K, the context descriptors of the sequence layer", 0, 99, stored=True)
    beta: float = setting(0.6, "Share of a context descriptor that it keeps at each step", 0, 1, stored=True)
    dictionary_neurons: int = setting(2000, "Neuron budget of the dictionary layer", 2, 10**5)
    sequence_neurons: int = setting(3000, "Neuron budget of the sequence layer", 2, 10**5)


class LayerInputs(NamedTuple):
    """What G1 and G2 were given for one vector."""

    frame: Floats
    sample: Floats


@dataclass
class Stream:
    """The running state of one sequence."""

    context: GammaContext | None = None
    gain: float = 1.0
    residual: float = 0.0
    distances: Floats = field(default_factory=lambda: np.zeros(0, np.float32))


class PredictiveHierarchy:
    """A GWR dictionary of single frames (G1) under a Gamma-GWR that learns and labels their sequences (G2).

    G2 learns only what it fails to reconstruct or to label, and its labelling errors make G1 finer.
    Errors are in standard deviations of the features.
    """

    def __init__(self, settings: PredictiveSettings | None = None, **overrides: Any) -> None:
        self.settings = (settings or PredictiveSettings()).overridden(overrides)
        self._dictionary_tolerance = Tolerance(_LEAST_QUANTISATION_ERROR)
        self._sequence_tolerance = Tolerance(_LEAST_PREDICTION_ERROR)
        self._build(None)
        self.reset_context()

    @property
    def dimension(self) -> int | None:
        return self.dictionary.dimension

    @property
    def context(self) -> GammaContext:
        if self.stream.context is None or self.stream.context.samples.shape[2] != len(self._origin):
            settings = GwrSettings(depth=self.settings.depth, beta=self.settings.beta)
            self.stream.context = GammaContext(settings, len(self._origin))
        return self.stream.context

    @property
    def layer_sizes(self) -> dict[str, int]:
        return {"g1": len(self.dictionary), "g2": len(self.sequences)}

    @property
    def prediction_error(self) -> float:
        """Eq. 5 for the last sample, before it was learnt."""
        return _error(self.stream.distances)

    @property
    def reconstruction(self) -> Array | None:
        """Eq. 4: the last sample and its K contexts as G2's winner holds them, in the input's units."""
        if not np.isfinite(self.prediction_error):
            return None
        winner = self.sequences.weights[self.stream.distances.argmin(), :-1]
        mean = winner.mean(axis=0)
        return np.asarray(self._origin + mean / _POSTURE_SHARE + (winner - mean) / self.stream.gain)

    @property
    def moving(self) -> bool:
        """Whether the features have moved lately, or are such that G1 could not show it."""
        return self.stream.gain < _USUAL_MOVEMENT / (1.5 * _STILLNESS) or self._foreignness > 0.5

    @property
    def strangeness(self) -> float:
        """Above 1 when G1 cannot express the latest frames, or no labelled neuron of G2 comes near them."""
        familiar = max(_FAMILIAR_PREDICTION_ERROR, _NOISE_MARGIN * self._sequence_tolerance.usual)
        return max(self._foreignness, float(self.label_errors().min(initial=np.inf)) / familiar)

    def label_errors(self) -> Floats:
        """The last sample's prediction error by the best neuron of each label in `sequences.vocabulary`."""
        least = np.full(len(self.sequences.vocabulary.names) + 1, np.inf, np.float32)
        np.minimum.at(least, self.sequences.owners[: len(self.stream.distances)], self.stream.distances)
        return np.sqrt(least[:-1])

    def learn_one(self, x: ArrayLike, label: str | None = None) -> None:
        label = clean_label(label)
        self.learn(self.perceive(x, learn=True), label)

    def predict_one(self, x: ArrayLike) -> str | None:
        """The label of the nearest G2 neuron that has one. Advances the context, never the weights."""
        if self.dimension is None:
            as_rows(x, None, single=True)
            return None
        self.perceive(x, learn=False)
        return self.sequences.vocabulary.name(self._nearest_label(self.stream.distances))

    def perceive(self, x: ArrayLike, learn: bool) -> LayerInputs:
        """The first half of a step: pass a vector up through G1, which may learn it, and match G2."""
        vector = as_rows(x, self.dimension, single=True, dtype=np.float64)[0]
        if self.dimension is None:
            self._build(vector)
        frame = np.asarray(np.clip(vector - self._origin, -_REACH, _REACH), np.float32).reshape(1, 1, -1)
        if learn:
            self._features.add(frame[0, 0], UNLABELLED)
            self._weigh()
            distances = self.dictionary.distances(frame)
            if self._dictionary_tolerance.overturned_by(_error(distances)):
                self._dictionary_tolerance.restart()
                self._sequence_tolerance.restart()
            self.dictionary.growth_distance = self._dictionary_tolerance.threshold**2
            self.dictionary.learn_samples(frame, None, distances)
            self._dictionary_tolerance.observe(_error(distances))
        return LayerInputs(frame, self._ascend(frame))

    def learn(self, trace: LayerInputs, label: str | None) -> None:
        """The second half, which may also come later: G2 learns, and its mistakes are fed back to G1."""
        # The smaller budget decides whether another label fits.
        min(self.dictionary, self.sequences, key=lambda layer: layer.settings.max_neurons).vocabulary.add(label)
        number, tolerance = self.sequences.vocabulary.add(label), self._sequence_tolerance
        distances = self.sequences.distances(trace.sample)
        error = _error(distances)
        if number != UNLABELLED:
            if self._nearest_label(distances[0]) != number:
                self._dictionary_tolerance.tighten()
            # Labelled neurons are safe from unlabelled input, so G1 keeps what G2's lessons are built on.
            self.dictionary.learn_samples(trace.frame, label)
            self._features.add(trace.frame[0, 0], number)
            self._weigh()
        if number != UNLABELLED or error > tolerance.threshold / 2:
            self.sequences.growth_distance = tolerance.threshold**2
            self.sequences.learn_samples(trace.sample, label, distances)
        if tolerance.surprised_by(error):
            tolerance.tighten()
        tolerance.observe(error)

    def reset_context(self) -> None:
        self.stream = Stream()

    def forget(self, label: str) -> bool:
        number = self.sequences.vocabulary.find(label)
        if number == UNLABELLED:
            return False
        self.dictionary.forget(label)
        self.sequences.forget(label)
        self._features.forget(number)
        self._weigh()
        self.stream.distances = np.zeros(0, np.float32)
        return True

    def rename(self, label: str, new: str) -> None:
        """Give a label another name. If that is known, the two labels become one."""
        number = self.sequences.vocabulary.find(label)
        self.dictionary.rename(label, new)
        self.sequences.rename(label, new)
        if number not in (UNLABELLED, self.sequences.vocabulary.find(new)):
            self._features.forget(number)
            self._weigh()

    def state(self) -> State:
        return {
            "settings": np.array(json.dumps(asdict(self.settings))),
            "origin": self._origin.copy(),
            "dictionary_tolerance": self._dictionary_tolerance.state(),
            "sequence_tolerance": self._sequence_tolerance.state(),
            **nest("dictionary", self.dictionary.state()),
            **nest("sequences", self.sequences.state()),
            **nest("features", self._features.state()),
            **nest("context", self.context.state()),
        }

    @classmethod
    def from_state(cls, state: State, **overrides: Any) -> "PredictiveHierarchy":
        hierarchy = cls(PredictiveSettings(**json.loads(str(state["settings"]))).continued(overrides))
        settings = hierarchy.settings
        hierarchy._build(state["origin"] if len(state["origin"]) else None)
        hierarchy.dictionary = GammaGWR.from_state(unnest("dictionary", state), max_neurons=settings.dictionary_neurons)
        hierarchy.sequences = GammaGWR.from_state(unnest("sequences", state), max_neurons=settings.sequence_neurons)
        hierarchy._features.restore(unnest("features", state))
        hierarchy.context.restore(unnest("context", state))
        hierarchy._dictionary_tolerance.restore(state["dictionary_tolerance"])
        hierarchy._sequence_tolerance.restore(state["sequence_tolerance"])
        hierarchy._weigh()
        return hierarchy

    @property
    def _foreignness(self) -> float:
        return math.sqrt(self.stream.residual) / max(
            _FAMILIAR_RESIDUAL, _NOISE_MARGIN * self._dictionary_tolerance.usual
        )

    def _build(self, first: Array | None) -> None:
        """Size the layers for the first sample. Later ones are taken relative to it, to lose no digits in float32."""
        settings, dimension = self.settings, None if first is None else len(first)
        origin = np.zeros(0) if first is None else first.copy()
        # After the input and its contexts, G2's neurons have one more row: how far each feature moves in the window.
        alphas = np.append(np.full(settings.depth + 1, 1 / (settings.depth + 1)), 1)
        sequences = GammaGWR(
            dimension=dimension, depth=settings.depth + 1, alphas=alphas, max_neurons=settings.sequence_neurons
        )
        self.dictionary = GammaGWR(
            dimension=dimension, depth=0, max_neurons=settings.dictionary_neurons, grow_on_error=False
        )
        self.sequences, self._origin = sequences, origin
        self._features = FeatureWeights(len(origin))

    def _weigh(self) -> None:
        self.dictionary.weigh_features(self._features.weights)
        self.sequences.weigh_features(self._features.weights)

    def _ascend(self, frame: Floats) -> Floats:
        """Pass a frame up through G1, and match G2. Returns G2's sample."""
        recoded = self._recode(frame)
        self.stream.residual += 0.2 * (
            float((recoded - frame).ravel() ** 2 @ self._features.weights) - self.stream.residual
        )
        window = self.context.push(recoded)
        posture, variance = window[0].mean(axis=0), window[0].var(axis=0)
        self.stream.gain = _USUAL_MOVEMENT / (float(np.sqrt(variance @ self._features.weights)) + _STILLNESS)
        rows = np.vstack(
            [self.stream.gain * (window[0] - posture) + _POSTURE_SHARE * posture, self.stream.gain * np.sqrt(variance)]
        )
        sample: Floats = rows[None]
        self.context.advance()
        self.stream.distances = self.sequences.distances(sample)[0]
        return sample

    def _recode(self, frame: Floats) -> Array:
        """The frame as G1's neurons can express it."""
        distances = self.dictionary.distances(frame)[0]
        nearest = np.argsort(distances)[:_BLEND]
        nearest = nearest[np.isfinite(distances[nearest])]
        if not len(nearest):
            return frame
        neurons = self.dictionary.weights[nearest, 0]
        offsets = (neurons - frame[0]) * np.sqrt(self._features.weights)
        products = offsets @ offsets.T
        shares = np.linalg.solve(products + np.diag(_RIDGE * products.diagonal() + 1e-9), np.ones(len(neurons)))
        return np.asarray(np.clip(shares @ neurons / shares.sum(), -_REACH, _REACH))

    def _nearest_label(self, distances: Floats) -> int:
        owners = self.sequences.owners
        labelled = np.where(owners == UNLABELLED, np.inf, distances)
        return int(owners[labelled.argmin()]) if np.isfinite(_error(labelled)) else UNLABELLED


def _error(distances: Array) -> float:
    return math.sqrt(distances.min(initial=np.inf))
