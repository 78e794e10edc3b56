"""The associative Gamma-GWR of Parisi, Tani, Weber and Wermter (2017)."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gwr_ros.arrays import Array, Floats, State, nest, unnest
from gwr_ros.errors import InputError
from gwr_ros.labels import clean_label
from gwr_ros.networks.gamma_context import GammaContext
from gwr_ros.networks.gwr_learning import Rule, learn_samples, remove_all, run_sequence
from gwr_ros.networks.gwr_matching import scan_all
from gwr_ros.networks.gwr_neurons import ALIVE, SIZE, allocate, neurons_state, restore, with_labels
from gwr_ros.networks.gwr_settings import GwrSettings, paper_alphas
from gwr_ros.networks.vectors import as_rows, require_finite
from gwr_ros.networks.vocabulary import UNLABELLED, Vocabulary

Labels = str | Sequence[str | None] | None
"""One label for all samples, or one for each."""

_PRODUCT_FROM = 4
"""From this many samples on, one matrix product is faster than a scan for each."""
_NO_DISTANCES = np.zeros((0, 0), np.float32)


class GammaGWR:
    """A growing network whose neurons match an input together with its recent past, and carry labels.

    `learn_one`, `predict_one` and their batch forms follow one sequence. A hierarchy instead keeps
    `GammaContext`s of its own, and hands their samples to `distances`, `match` and `learn_samples`.
    """

    def __init__(
        self,
        settings: GwrSettings | None = None,
        *,
        dimension: int | None = None,
        alphas: ArrayLike | None = None,
        **overrides: Any,
    ) -> None:
        self.settings = (settings or GwrSettings()).overridden(overrides)
        depth = self.settings.depth
        self.alphas = paper_alphas(depth) if alphas is None else np.array(alphas, np.float32)
        if self.alphas.shape != (depth + 1,) or not np.all((self.alphas >= 0) & (self.alphas <= 1)):
            raise InputError(f"alphas must be {depth + 1} numbers between 0 and 1: the input's, then each context's")
        self.vocabulary = Vocabulary(limit=self.settings.max_neurons)
        self._rule = _rule_of(self.settings)
        self._allocate(dimension)

    def __len__(self) -> int:
        return int(self._neurons.counters[ALIVE])

    @property
    def size(self) -> int:
        """Rows in use: the neurons, and the holes that pruning and `forget` left."""
        return int(self._neurons.counters[SIZE])

    @property
    def weights(self) -> Floats:
        """A live view (size, K + 1, dimension) of each weight vector and its contexts; not to be written to."""
        return self._neurons.weights[: self.size].reshape(self.size, len(self.alphas), self.dimension or 0)

    @property
    def alive(self) -> Array:
        return np.asarray(self._neurons.vacancy[: self.size] == 0)

    @property
    def owners(self) -> Array:
        """Each row's label as its number in `vocabulary`, or -1."""
        return self._neurons.owners[: self.size]

    @property
    def votes(self) -> Floats:
        """The label matrix H, with a column for each of `vocabulary.names`."""
        return self._neurons.votes[: self.size]

    @property
    def firing(self) -> Floats:
        return self._neurons.firing[: self.size]

    @property
    def wins(self) -> Array:
        return self._neurons.wins[: self.size]

    @property
    def edges(self) -> dict[tuple[int, int], int]:
        """The age of each edge, by its two rows, the lower first."""
        neurons = self._neurons
        return {
            (one, int(other)): int(neurons.wins[one] + neurons.wins[other] - stamp)
            for one, degree in enumerate(neurons.degrees[: self.size])
            for other, stamp in zip(neurons.neighbours[one, :degree], neurons.stamps[one], strict=False)
            if one < other
        }

    @property
    def growth_distance(self) -> float:
        """The distance beyond which a sample gets a neuron of its own: -ln(a_T), until it is set."""
        return float(self._rule.growth_distance)

    @growth_distance.setter
    def growth_distance(self, value: float) -> None:
        self._rule = self._rule._replace(growth_distance=np.float32(value))

    def weigh_features(self, weights: Array) -> None:
        """Set what each input value's squared difference counts in a distance. Not part of `state`."""
        self._neurons.alphas[:] = np.outer(self.alphas, weights).ravel()

    def learn_one(self, x: ArrayLike, label: str | None = None) -> None:
        self._learn_sequence(as_rows(x, self.dimension, single=True), clean_label(label))

    def learn_many(self, inputs: ArrayLike, labels: Labels = None) -> None:
        """The same as `learn_one` for each row in turn."""
        self._learn_sequence(as_rows(inputs, self.dimension), labels)

    def predict_one(self, x: ArrayLike) -> str | None:
        """The label of the nearest neuron that has one. Advances the context, never the weights."""
        return self._predict_sequence(as_rows(x, self.dimension, single=True))[0]

    def predict_many(self, inputs: ArrayLike) -> list[str | None]:
        return self._predict_sequence(as_rows(inputs, self.dimension))

    def reset_context(self) -> None:
        self._context.reset()

    def distances(self, samples: Array) -> Floats:
        """Eq. 8 from each sample [x, C_1..C_K] to each row, as (samples, size); infinite at holes."""
        rows, neurons, size = self._sample_rows(samples), self._neurons, self.size
        if len(rows) < _PRODUCT_FROM:
            scanned = np.empty((len(rows), size), np.float32)
            scan_all(neurons.weights, neurons.alphas, neurons.vacancy, rows, scanned)
            return scanned
        weights, scaled = neurons.weights[:size], rows * neurons.alphas
        distances: Floats = (-2 * scaled) @ weights.T
        distances += np.square(weights) @ neurons.alphas + neurons.vacancy[:size]
        distances += np.einsum("ij,ij->i", scaled, rows)[:, None]
        return np.abs(distances, out=distances)

    def match(self, samples: Array) -> tuple[Array, Floats]:
        """Each sample's best row and the distance to it. The network must have a neuron."""
        distances = self.distances(samples)
        best = distances.argmin(axis=1)
        return best, distances[np.arange(len(best)), best]

    def learn_samples(self, samples: Array, labels: Labels = None, distances: Floats | None = None) -> Array:
        """Learn samples [x, C_1..C_K] in turn; returns the row that each made or trained.

        `distances`, if the caller has just got them for these samples, spare the scans.
        """
        rows = self._sample_rows(samples)
        require_finite(rows)
        if distances is not None and distances.shape != (len(rows), self.size):
            raise InputError(f"distances must have the shape {(len(rows), self.size)}, not {distances.shape}")
        known = _NO_DISTANCES if distances is None else np.ascontiguousarray(distances, np.float32)
        numbers, winners = self._number(labels, len(rows)), np.empty(len(rows), np.int64)
        learn_samples(self._neurons, self._rule, rows, numbers, known, winners)
        return winners

    def forget(self, label: str) -> bool:
        """Drop a label, and erase its neurons unless they have votes for another. False if it is unknown."""
        number, neurons = self.vocabulary.find(label), self._neurons
        if number == UNLABELLED:
            return False
        self.vocabulary.remove(number)
        neurons.votes[:, number], neurons.shown[number] = 0, False
        owned = np.flatnonzero(self.owners == number)
        neurons.owners[owned] = neurons.votes[owned].argmax(axis=1)
        erased = owned[neurons.votes[owned].max(axis=1) <= 0]
        remove_all(neurons, erased)
        neurons.weights[erased], neurons.columns[:, erased] = 0, 0
        return True

    def rename(self, label: str, new: str) -> None:
        """Give a label's neurons another name. If that is known, the two labels become one."""
        number, other, neurons = self.vocabulary.find(label), self.vocabulary.find(new), self._neurons
        if number == UNLABELLED:
            return
        if other in (UNLABELLED, number):
            self.vocabulary.rename(number, new)
            return
        neurons.votes[:, other] = np.maximum(neurons.votes[:, other], neurons.votes[:, number])
        neurons.owners[neurons.owners == number] = other
        self.forget(label)

    def state(self) -> State:
        return {
            "settings": np.array(json.dumps(asdict(self.settings))),
            "alphas": self.alphas.copy(),
            "dimension": np.array(self.dimension or 0),
            "growth_distance": np.array(self._rule.growth_distance),
            "labels": self.vocabulary.state(),
            **neurons_state(self._neurons),
            **nest("context", self._context.state()),
        }

    @classmethod
    def from_state(cls, state: State, **overrides: Any) -> "GammaGWR":
        """Continue exactly where `state` was taken. `overrides` may change rates and the neuron budget."""
        settings = GwrSettings(**json.loads(str(state["settings"])))
        network = cls(settings.continued(overrides), dimension=int(state["dimension"]) or None, alphas=state["alphas"])
        network.vocabulary = Vocabulary(state["labels"], network.settings.max_neurons)
        network._neurons = with_labels(network._neurons, len(network.vocabulary.names))
        restore(network._neurons, state)
        network._context.restore(unnest("context", state))
        if network.settings.activation_threshold == settings.activation_threshold:
            network.growth_distance = float(state["growth_distance"])
        return network

    def _allocate(self, dimension: int | None) -> None:
        budget, max_edges = self.settings.max_neurons, self.settings.max_edges
        self._neurons = allocate(self.alphas, dimension or 0, budget, max_edges, len(self.vocabulary.names))
        self._context = GammaContext(self.settings, dimension or 0)
        self.dimension = dimension

    def _sample_rows(self, samples: Array) -> Floats:
        shape = (len(self.alphas), self.dimension)
        if samples.shape[1:] != shape:
            raise InputError(f"samples must each have the shape {shape}, not {samples.shape[1:]}")
        return np.ascontiguousarray(samples, np.float32).reshape(len(samples), len(self._neurons.alphas))

    def _number(self, labels: Labels, count: int) -> Array:
        if labels is None or isinstance(labels, str) or not hasattr(labels, "__len__"):
            numbers = np.empty(count, np.int64)
            numbers.fill(self.vocabulary.add(labels if count else None))  # type: ignore[arg-type]
        elif len(labels) == count:
            numbers = self.vocabulary.add_all(labels)
        else:
            raise InputError(f"{count} samples need {count} labels, not {len(labels)}")
        if len(self.vocabulary.names) > len(self._neurons.shown):
            self._neurons = with_labels(self._neurons, len(self.vocabulary.names))
        return numbers

    def _learn_sequence(self, inputs: Floats, labels: Labels) -> None:
        numbers = self._number(labels, len(inputs))
        if self.dimension is None:
            self._allocate(inputs.shape[1])
        self._run(inputs, numbers, learning=True)

    def _predict_sequence(self, inputs: Floats) -> list[str | None]:
        numbers = np.full(len(inputs), UNLABELLED, np.int64)
        if self.dimension is not None:
            self._run(inputs, numbers, learning=False)
        return [self.vocabulary.name(number) for number in numbers.tolist()]

    def _run(self, inputs: Floats, numbers: Array, learning: bool) -> None:
        if self._context.fresh and len(inputs):
            self._context.push(inputs[0])
        run_sequence(self._neurons, self._rule, self._context.samples.reshape(-1), inputs, numbers, learning)


def _rule_of(settings: GwrSettings) -> Rule:
    threshold = settings.activation_threshold
    values = {
        **asdict(settings),
        "growth_distance": -math.log(threshold) if threshold else math.inf,
        "context_from_input": settings.context_rule == "input",
        "equation9": settings.context_rule == "equation9",
    }
    return Rule(*(kind(values[name]) for name, kind in Rule.__annotations__.items()))


def warm_up() -> None:
    """Compile the kernels that a hierarchy with contexts of its own uses."""
    network = GammaGWR(dimension=1, max_neurons=2)
    context = GammaContext(network.settings, 1)
    samples = context.push(np.zeros(1))
    network.learn_samples(samples, "label", network.distances(samples))
    context.advance()
    network.forget("label")
