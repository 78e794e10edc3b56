"""The default hierarchy: G1 and G2 in a pose and a motion pathway, STS above both, and a linear read-out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from gwr_ros.arrays import Array, Floats, State, nest, unnest
from gwr_ros.networks.streaming_lda import StreamingLda
from gwr_ros.networks.vocabulary import Vocabulary
from gwr_ros.recognition.cell_layer import CellLayer
from gwr_ros.recognition.contract import Hierarchy, Verdict
from gwr_ros.recognition.effective_samples import TAKE_GAP, EffectiveSamples
from gwr_ros.recognition.evidence import weigh
from gwr_ros.recognition.labelled_layer import LabelledLayer
from gwr_ros.recognition.layer import Layer
from gwr_ros.recognition.part_layer import PART, PartLayer
from gwr_ros.recognition.recent import MOTION, POSE, STS, Recent
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.recognition.sts_layer import StsLayer
from gwr_ros.vision.cells import GRID, MOTION_MIRROR, POSE_MIRROR
from gwr_ros.vision.percept import Percept

_MIRRORS = {"pose": POSE_MIRROR, "motion": MOTION_MIRROR}
_PART_GROWTH = {"pose": 0.07, "motion": 0.14}
_VOICES = {"pose": POSE, "motion": MOTION}
_UNLABELLED_STRIDE = 5
"""Most of a robot's life is unlabelled, and each neuron that changes has to be written to its disk."""
_BANDS = ("upper", "lower")


@dataclass(frozen=True, eq=False)
class Trace:
    """All that it takes to teach a frame later."""

    samples: list[Floats]
    """For each G2 layer, then for STS."""
    halves: Floats
    serial: int


class RobotHierarchy(Hierarchy[Percept]):
    def __init__(self, settings: RecognizerSettings, ablation: str | None = None) -> None:
        self._ablation = ablation
        self._cells = {
            pathway: CellLayer(len(mirror), settings.g1_neurons, ablation == "g1_frozen")
            for pathway, mirror in _MIRRORS.items()
        }
        self._parts = {
            (pathway, band): PartLayer(
                mirror, band == "upper", settings.g2_neurons // 2, _PART_GROWTH[pathway], ablation == "g2_frozen"
            )
            for pathway, mirror in _MIRRORS.items()
            for band in _BANDS
        }
        side_width = len(_BANDS) * (PART // 2) ** 2 * sum(map(len, _MIRRORS.values()))
        self._sts = StsLayer(side_width, settings.sts_neurons, ablation == "sts_frozen")
        self._labelled: list[LabelledLayer] = [*self._parts.values(), self._sts]
        self._smallest = min(self._labelled, key=lambda layer: layer.network.settings.max_neurons)
        self._layers: dict[str, Layer] = {
            **{f"g1_{pathway}": layer for pathway, layer in self._cells.items()},
            **{f"g2_{pathway}/{band}": layer for (pathway, band), layer in self._parts.items()},
            "sts": self._sts,
        }
        mirror = _mirror_of_cells()
        self._readout = StreamingLda(mirror)
        self._recent = Recent(len(mirror))
        self._variety = EffectiveSamples()
        self._frames = self._serial = 0
        self._latest: tuple[Trace, list[Floats]] | None = None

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

    def perceive(self, percept: Percept, learn: bool) -> Trace:
        cells = {
            "pose": self._encode("pose", percept.pose_cells, learn),
            "motion": self._encode("motion", percept.motion_cells, learn),
        }
        labels, samples, distances, pooled = len(self.vocabulary.names), [], [], []
        for (pathway, _), layer in self._parts.items():
            samples.append(layer.sample(cells[pathway]))
            distances.append(layer.distances(samples[-1]))
            pooled.append(layer.pool(samples[-1], None if self._ablation == "g2_bypassed" else distances[-1]))
            self._recent.gather(_VOICES[pathway], distances[-1], layer.network.owners, labels)
        samples.append(self._sts.sample(np.concatenate(pooled, axis=1)))
        distances.append(self._sts.distances(samples[-1]))
        self._recent.gather(STS, distances[-1], self._sts.network.owners, labels)
        # A label that is being taught has few neurons yet, and must not seem to give way to another.
        self._recent.add(
            np.concatenate(list(cells.values()), axis=None), labels, not self._variety.is_open(self._serial)
        )
        self._frames += 1
        self._serial += 1
        trace = Trace(samples, self._readout.fold(self._recent.pattern), self._serial)
        self._latest = trace, distances
        return trace

    def learn(self, trace: Trace, label: str | None) -> None:
        if label is None and self._frames % _UNLABELLED_STRIDE != 1:
            return
        # Every layer numbers the labels alike; the smallest has to refuse one too many before any other takes it.
        number = self._smallest.network.vocabulary.add(label)
        if self._latest is not None and self._latest[0] is trace:
            distances = self._latest[1]
        else:
            distances = [layer.distances(one) for layer, one in zip(self._labelled, trace.samples, strict=True)]
        self._latest = None
        for layer, samples, gaps in zip(self._labelled, trace.samples, distances, strict=True):
            if label is not None or layer.is_surprised(gaps):
                layer.learn(samples, gaps, label)
        if label is not None:
            self._readout.learn(trace.halves, number)
            self._variety.count(number, trace.serial)

    def judge(self) -> Verdict:
        reading = self._readout.read(self._readout.fold(self._recent.pattern))
        return weigh(reading, self._recent, self._variety.frames, self._ablation)

    def consolidate(self) -> Callable[[], None]:
        return partial(self._readout.adopt, self._readout.solve())

    def reset_context(self) -> None:
        for layer in self._layers.values():
            layer.context.reset()
        self._recent.reset()
        self._frames = 0
        self._serial += TAKE_GAP

    def forget(self, label: str) -> None:
        number = self.vocabulary.find(label)
        self._readout.forget(number)
        self._recent.forget(number)
        self._variety.frames[number] = 0
        for layer in self._labelled:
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

    def _encode(self, pathway: str, cells: Floats | None, learn: bool) -> Floats:
        if cells is None or self._ablation == f"no_{pathway}":
            return np.zeros((GRID, GRID, len(_MIRRORS[pathway])), np.float32)
        return cells if self._ablation in ("g1_bypassed", "all_bypassed") else self._cells[pathway].encode(cells, learn)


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
