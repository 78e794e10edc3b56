"""The hierarchy as Parisi et al. (2017) print it, with the parameters of their Table 1."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gwr_ros.arrays import Array, Floats, State, nest, unnest
from gwr_ros.errors import InputError
from gwr_ros.fingerprint import fingerprint
from gwr_ros.labels import MAX_LABELS
from gwr_ros.networks.gamma_context import GammaContext
from gwr_ros.networks.gamma_gwr import GammaGWR
from gwr_ros.networks.gwr_settings import PAPER, paper_alphas
from gwr_ros.networks.vocabulary import UNLABELLED, Vocabulary
from gwr_ros.recognition.contract import Hierarchy, Judgement
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.teaching.heritage import Heritage
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.vision.percept import Percept

SIDE = 30
_G1_PATCH, _G2_PATCH = 3, 4
_G1_GRID = SIDE - _G1_PATCH + 1
_G2_GRID = _G1_GRID // _G2_PATCH
_PATHWAYS = ("pose", "motion")
_FAMILIAR_DISTANCE = 3.0
"""The paper has no unknown action. Here novelty is one half at this distance from STS's winner."""


@dataclass(frozen=True)
class Reading:
    """One way to read what the paper leaves open or prints in two ways."""

    context_rule: str = "winner"
    """Step 7 of Algorithm 1, or "equation9"."""
    rising_alphas: bool = False
    """Eq. 14 as printed, in place of Table 2."""
    root_activation: bool = False
    """The activation of the distance's root, as in Eq. 1."""
    pool_contexts: bool = False
    """Whether Eq. 13's maximum runs over a winner's contexts too."""
    signed_flow: bool = False
    """A flow picture of horizontal plus vertical flow, in place of its magnitude."""
    full_flow: float = 2.0
    """The flow, in pixels of the 30 x 30 picture a frame, that the flow picture shows as white."""


@dataclass
class _LayerContext:
    gamma: GammaContext
    winners: Array | None = None
    gaps: Floats | None = None


PaperContext = dict[str, _LayerContext]


class _Layer:
    """A network that all patch positions share, each with a context of its own."""

    def __init__(self, depth: int, threshold: float, shape: tuple[int, int], budget: int, reading: Reading) -> None:
        self._positions, self._dimension = shape
        alphas = paper_alphas(depth, reading.rising_alphas)
        rules = PAPER.overridden(
            {"depth": depth, "activation_threshold": threshold, "context_rule": reading.context_rule}
        )
        self.network = GammaGWR(rules, dimension=self._dimension, alphas=alphas, max_neurons=budget)
        self.network.growth_distance **= 2 if reading.root_activation else 1
        self._pooled_rows = None if reading.pool_contexts else 1

    def new_context(self) -> _LayerContext:
        return _LayerContext(GammaContext(self.network.settings, self._dimension, self._positions))

    def push(self, context: _LayerContext, inputs: Array) -> Floats:
        if context.winners is not None:
            context.gamma.advance(self.network.weights[context.winners])
        return context.gamma.push(inputs)

    def match(self, context: _LayerContext, samples: Floats) -> None:
        if len(self.network):
            context.winners, context.gaps = self.network.match(samples)

    def pool(self, context: _LayerContext, patches: Array, learn: bool) -> Floats:
        """Eq. 13: the greatest weight of each patch's winner."""
        samples = self.push(context, patches)
        if learn:
            self.network.learn_samples(samples)
        self.match(context, samples)
        if context.winners is None:
            return np.zeros(len(samples), np.float32)
        return np.asarray(self.network.weights[context.winners, : self._pooled_rows].max(axis=(1, 2)))


class PaperHierarchy(Hierarchy):
    learns_unlabelled = True
    merges_heritages = False

    def __init__(self, settings: RecognizerSettings, reading: Reading | None = None) -> None:
        self._reading = reading = reading or Reading()
        self._layers = {
            **{f"g1_{p}": _Layer(1, 0.6, (_G1_GRID**2, _G1_PATCH**2), settings.g1_neurons, reading) for p in _PATHWAYS},
            **{f"g2_{p}": _Layer(3, 0.9, (_G2_GRID**2, _G2_PATCH**2), settings.g2_neurons, reading) for p in _PATHWAYS},
            "sts": _Layer(5, 0.7, (1, len(_PATHWAYS) * _G2_GRID**2), settings.sts_neurons, reading),
        }

    @property
    def sts(self) -> GammaGWR:
        return self._layers["sts"].network

    @property
    def fingerprint(self) -> str:
        return fingerprint(self._reading, self.budgets, modules=(__name__,))

    @property
    def max_labels(self) -> int:
        return min(MAX_LABELS, self.budgets["sts"])

    @property
    def vocabulary(self) -> Vocabulary:
        return self.sts.vocabulary

    @property
    def sizes(self) -> dict[str, int]:
        return {name: len(layer.network) for name, layer in self._layers.items()}

    @property
    def budgets(self) -> dict[str, int]:
        return {name: layer.network.settings.max_neurons for name, layer in self._layers.items()}

    def new_context(self) -> PaperContext:
        return {name: layer.new_context() for name, layer in self._layers.items()}

    def pathways(self, context: PaperContext, percept: Percept, learn: bool) -> Floats:
        """STS's input: both pathways' pooled 7 x 7 responses."""
        pooled = []
        for pathway, picture in zip(_PATHWAYS, self._pictures(percept), strict=True):
            g1, g2 = f"g1_{pathway}", f"g2_{pathway}"
            first = self._layers[g1].pool(context[g1], sliding_window_view(picture, (_G1_PATCH, _G1_PATCH)), learn)
            patches = first.reshape(_G2_GRID, _G2_PATCH, _G2_GRID, _G2_PATCH).swapaxes(1, 2)
            pooled.append(self._layers[g2].pool(context[g2], patches, learn))
        return np.concatenate(pooled)

    def perceive(self, context: PaperContext, observation: Percept, learn: bool) -> Floats:
        sample = self._layers["sts"].push(context["sts"], self.pathways(context, observation, learn)).copy()
        self._layers["sts"].match(context["sts"], sample)
        return sample

    def learn(self, trace: Floats, lesson: Lesson | None) -> None:
        self.sts.learn_samples(trace, lesson.label if lesson else None)

    def judge(self, context: PaperContext, without: str | None = None) -> Judgement:
        """The winner's row of the label matrix; nothing if it has no label."""
        winners, gaps = context["sts"].winners, context["sts"].gaps
        if (
            winners is None
            or gaps is None
            or self.sts.owners[winners[0]] in (UNLABELLED, self.vocabulary.find(without))
        ):
            return Judgement(np.zeros(len(self.vocabulary.names)), 1.0)
        votes, gap = np.maximum(self.sts.votes[winners[0]], 0), float(gaps[0])
        return Judgement(votes / max(float(votes.sum()), 1e-9), gap / (gap + _FAMILIAR_DISTANCE))

    def inherit(self, heritage: Heritage, labels: Mapping[str, str]) -> None:
        for name, budget in self.budgets.items():
            self._layers[name].network = heritage.network(name, labels, max_neurons=budget)

    def forget(self, label: str) -> None:
        self.sts.forget(label)

    def state(self) -> State:
        state: State = {}
        for name, layer in self._layers.items():
            state |= nest(name, layer.network.state())
        return state

    def restore(self, state: State) -> None:
        for name, budget in self.budgets.items():
            self._layers[name].network = GammaGWR.from_state(unnest(name, state), max_neurons=budget)

    def _pictures(self, percept: Percept) -> tuple[Array, Array]:
        if percept.pose is None or percept.flow is None:
            raise InputError("the paper preset needs a percept with its pictures")
        pose, flow = (
            cv2.resize(one, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for one in (percept.pose, percept.flow)
        )
        motion = flow.sum(axis=2) if self._reading.signed_flow else np.linalg.norm(flow, axis=2)
        motion = np.clip(motion * (SIDE / len(percept.flow) / self._reading.full_flow), -1, 1)
        return pose * (1 / 255), motion
