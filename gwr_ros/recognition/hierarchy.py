"""The default hierarchy: G1 and G2 in a pose and a motion pathway, STS above both, and a linear read-out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from gwr_ros.arrays import Array, Floats, State, nest, unnest
from gwr_ros.fingerprint import fingerprint
from gwr_ros.labels import MAX_LABELS
from gwr_ros.networks.gamma_context import GammaContext
from gwr_ros.networks.streaming_lda import StreamingLda
from gwr_ros.networks.vocabulary import UNLABELLED, Vocabulary
from gwr_ros.recognition.cell_layer import CellLayer
from gwr_ros.recognition.contract import Hierarchy, Judgement
from gwr_ros.recognition.effective_samples import EffectiveSamples
from gwr_ros.recognition.evidence import weigh
from gwr_ros.recognition.labelled_layer import LabelledLayer
from gwr_ros.recognition.layer import Layer
from gwr_ros.recognition.part_layer import PART, PartLayer
from gwr_ros.recognition.recent import MOTION, POSE, STS, Recent
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.recognition.sts_layer import StsLayer
from gwr_ros.teaching.heritage import Heritage
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.recording import Recording
from gwr_ros.vision.descriptors.cells import GRID, MOTION_MIRROR, POSE_CHANNELS, POSE_MIRROR
from gwr_ros.vision.percept import MOTION_CROP, Percept

_MIRRORS = {"pose": POSE_MIRROR, "motion": MOTION_MIRROR}
_PART_GROWTH = {"pose": 0.07, "motion": 0.14}
_VOICES = {"pose": POSE, "motion": MOTION}
_BANDS = ("upper", "lower")


@dataclass(frozen=True, eq=False)
class Trace:
    """All that it takes to teach a frame later."""

    samples: list[Floats]
    """For each G2 layer, then for STS."""
    halves: Floats
    moving: bool
    cells: list[Floats]


@dataclass
class Context:
    layers: dict[Layer, GammaContext]
    recent: Recent


class RobotHierarchy(Hierarchy):
    def __init__(self, settings: RecognizerSettings) -> None:
        self._parts = {
            (pathway, band): PartLayer(mirror, band == "upper", settings.g2_neurons // 2, _PART_GROWTH[pathway])
            for pathway, mirror in _MIRRORS.items()
            for band in _BANDS
        }
        self._cells = {pathway: CellLayer(len(mirror), settings.g1_neurons) for pathway, mirror in _MIRRORS.items()}
        side_width = len(_BANDS) * (PART // 2) ** 2 * sum(map(len, _MIRRORS.values()))
        self._sts = StsLayer(side_width, settings.sts_neurons)
        self._labelled: dict[str, LabelledLayer] = {
            **{f"g2_{pathway}/{band}": layer for (pathway, band), layer in self._parts.items()},
            "sts": self._sts,
        }
        self._layers: dict[str, Layer] = {f"g1_{pathway}": layer for pathway, layer in self._cells.items()}
        self._layers |= self._labelled
        mirror = _mirror_of_cells()
        self._width = len(mirror)
        self._readout = StreamingLda(mirror)
        self._variety = EffectiveSamples()
        self._latest: tuple[Trace, list[Floats]] | None = None

    @property
    def fingerprint(self) -> str:
        parts = (RobotHierarchy, CellLayer, PartLayer, StsLayer, Layer, StreamingLda, Recent)
        return fingerprint(self.budgets, modules=tuple(part.__module__ for part in parts))

    @property
    def max_labels(self) -> int:
        return min(MAX_LABELS, *(layer.network.settings.max_neurons for layer in self._labelled.values()))

    @property
    def vocabulary(self) -> Vocabulary:
        return self._sts.network.vocabulary

    @property
    def sizes(self) -> dict[str, int]:
        return _by_layer({name: len(layer.network) for name, layer in self._layers.items()})

    @property
    def budgets(self) -> dict[str, int]:
        return _by_layer({name: layer.network.settings.max_neurons for name, layer in self._layers.items()})

    @property
    def stale(self) -> bool:
        return self._readout.stale

    def new_context(self) -> Context:
        return Context({layer: layer.new_context() for layer in self._layers.values()}, Recent(self._width))

    def perceive(self, context: Context, observation: Percept, learn: bool) -> Trace:
        assert observation.cells is not None
        view, recent = observation.cells[MOTION_CROP], context.recent
        cells = {"pose": view[..., :POSE_CHANNELS], "motion": view[..., POSE_CHANNELS:]}
        labels, samples, distances, pooled = len(self.vocabulary.names), [], [], []
        for (pathway, _), layer in self._parts.items():
            samples.append(layer.sample(context.layers[layer], cells[pathway]))
            distances.append(layer.distances(samples[-1]))
            pooled.append(layer.pool(samples[-1], distances[-1]))
            recent.gather(_VOICES[pathway], distances[-1], layer.network.owners, labels)
        samples.append(self._sts.sample(context.layers[self._sts], np.concatenate(pooled, axis=1)))
        distances.append(self._sts.distances(samples[-1]))
        recent.gather(STS, distances[-1], self._sts.network.owners, labels)
        recent.add(np.concatenate(list(cells.values()), axis=None), labels, True)
        trace = Trace(samples, self._readout.fold(recent.pattern), observation.moving, list(cells.values()))
        self._latest = trace, distances
        return trace

    def acting(self, recording: Recording, posture: bool) -> Array:
        return np.asarray(recording.moving | posture)

    def learn(self, trace: Trace, lesson: Lesson | None) -> None:
        if lesson is None or not lesson.label or not (trace.moving or lesson.posture):
            return
        layers = self._labelled.values()
        if self._latest is not None and self._latest[0] is trace:
            distances = self._latest[1]
        else:
            distances = [layer.distances(one) for layer, one in zip(layers, trace.samples, strict=True)]
        self._latest = None
        for layer, samples, gaps in zip(layers, trace.samples, distances, strict=True):
            layer.learn(samples, gaps, lesson.label)
        for cell_layer, cells in zip(self._cells.values(), trace.cells, strict=True):
            cell_layer.encode(cell_layer.new_context(), cells, True)
        number = self.vocabulary.find(lesson.label)
        self._readout.learn(trace.halves, number)
        self._variety.count(number, lesson.id)

    def judge(self, context: Context, without: str | None = None) -> Judgement:
        reading = self._readout.read(self._readout.fold(context.recent.pattern))
        variety = self._variety.frames.copy()
        variety[self.vocabulary.find(without)] *= without is None
        return weigh(reading, context.recent, variety)

    def consolidate(self) -> Callable[[], None]:
        return partial(self._readout.adopt, self._readout.solve())

    def inherit(self, heritage: Heritage, labels: Mapping[str, str]) -> None:
        numbers = {heritage.lesson_ids.index(lesson_id): label for lesson_id, label in labels.items()}
        for name, layer in self._labelled.items():
            for old, label in numbers.items():
                neurons = heritage.state[f"{name}/weights"][heritage.state[f"{name}/owners"] == old]
                layer.adopt(neurons.reshape(len(neurons), 2, -1), label)
        renumbered = {old: self.vocabulary.find(label) for old, label in numbers.items()}
        self._readout.inherit(unnest("readout", heritage.state), renumbered)
        for old, number in renumbered.items():
            self._variety.frames[number] += heritage.state["variety"][old]
        self._latest = None

    def forget(self, label: str) -> None:
        if (number := self.vocabulary.find(label)) == UNLABELLED:
            return
        self._readout.forget(number)
        self._variety.frames[number] = 0
        for layer in self._labelled.values():
            layer.forget(label)
        self._latest = None

    def state(self) -> State:
        state = {"variety": self._variety.frames.copy(), **nest("readout", self._readout.state())}
        for name, layer in self._layers.items():
            state |= nest(name, layer.state())
        return state

    def restore(self, state: State) -> None:
        self._variety.frames[:] = state["variety"]
        self._readout.restore(unnest("readout", state))
        for name, layer in self._layers.items():
            layer.restore(unnest(name, state))


def _by_layer(counts: dict[str, int]) -> dict[str, int]:
    """With the two bands of a G2 layer added up."""
    totals: dict[str, int] = {}
    for name, count in counts.items():
        layer = name.partition("/")[0]
        totals[layer] = totals.get(layer, 0) + count
    return totals


def _mirror_of_cells() -> Array:
    """For each value of both pathways' cells, the one that takes its place in a mirror."""
    places: list[int] = []
    for mirror in _MIRRORS.values():
        cells = len(places) + np.arange(GRID * GRID * len(mirror)).reshape(GRID, GRID, -1)
        places += cells[:, ::-1, mirror].ravel().tolist()
    return np.array(places)
