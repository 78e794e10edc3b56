"""From a track's cells, frame by frame, to the samples that G2 and STS match. Nothing here depends on the lessons."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import inlined, kernel
from gwr_ros.recognition import cell_layer
from gwr_ros.recognition.cell_layer import SIDES, CellContext
from gwr_ros.recognition.priors import Priors
from gwr_ros.vision.descriptors.cells import GRID
from gwr_ros.vision.percept import Percept

KEPT = np.array([0.3, 0.75, 0.95], np.float32)
"""The share of the past that three running sums keep at each frame."""
NOW, LATELY, SO_FAR = range(3)
G2_CELL_AXES, G2_CODE_AXES = 96, 48
G2_CODE_WEIGHT, STS_CODE_WEIGHT = 0.8, 0.7
REST_FRAMES = 6
"""After this many still frames, the next movement is judged afresh."""
CHANGE_COSINE, CHANGE_AGE = 0.55, 12
"""So is one that has lately become this unlike all that went before it, if that lasted this many frames."""
SURGE = 4.0
"""And so is one that is this many times as lively."""
_CARRIED_AGE = 3
_LEFT = np.ascontiguousarray(SIDES[:, :, :, : GRID // 2].reshape(2, -1), np.uint16)
CELL_WIDTH = _LEFT.shape[1]
"""Of each half of the folded cells. The motion crop's values come first."""


@dataclass(frozen=True, eq=False)
class Encoding:
    """One frame of a track, as mirrored vectors of length 1."""

    g2: Floats
    """The last few frames."""
    sts: Floats
    """The movement so far."""
    cells: Floats
    """Its mean cells."""
    age: int
    """For how many frames the movement has lasted."""


class MovementContext:
    """One track's running sums, since its present movement began."""

    def __init__(self, priors: Priors) -> None:
        self.g1: CellContext | None = None
        self.cells = np.zeros((len(KEPT), 2, CELL_WIDTH), np.float32)
        self.projected = np.zeros((len(KEPT), 2, priors.cell_axes.shape[2]), np.float32)
        self.codes = np.zeros((len(KEPT), 2, priors.code_axes.shape[1]), np.float32)
        self.age = self.still_for = 0
        self.activity = 0.0
        self.latest: Encoding | None = None

    @property
    def resting(self) -> bool:
        return self.still_for >= REST_FRAMES

    def restart(self, carried: bool) -> None:
        """Drop the past, but for the last few frames if these are `carried` over."""
        for sums in (self.cells, self.projected, self.codes):
            sums[SO_FAR] = sums[LATELY]
            sums *= carried
        self.age = _CARRIED_AGE * carried


class Encoder:
    def __init__(self, priors: Priors, g1_budget: int) -> None:
        self._priors = priors
        self.g1_size = min(g1_budget, priors.g1_neurons.shape[1])
        self._g1_neurons = priors.g1_neurons * (np.arange(priors.g1_neurons.shape[1]) < self.g1_size)
        self._cell_centre = priors.cell_mean @ priors.cell_axes[0]
        self._code_centre = priors.code_mean @ priors.code_axes[0]

    def new_context(self) -> MovementContext:
        return MovementContext(self._priors)

    def encode(self, context: MovementContext, percept: Percept) -> Encoding:
        """Rest adds nothing: it gives the encoding of the movement before it, the same object."""
        assert percept.cells is not None
        if context.latest is not None and context.resting and not percept.moving:
            return context.latest
        cells = percept.cells.ravel()
        if percept.moving and (context.resting or percept.activity > SURGE * context.activity):
            context.restart(carried=False)
        context.still_for = 0 if percept.moving else context.still_for + 1
        context.age += 1
        context.activity += (percept.activity - context.activity) / min(context.age, 10)
        context.g1 = context.g1 or CellContext(cells)
        folded = fold(cells)
        _accumulate(context.cells, folded, KEPT)
        _accumulate(context.projected, (folded[:, None] @ self._priors.cell_axes)[:, 0], KEPT)
        _accumulate(context.codes, cell_layer.code(context.g1.samples(cells), self._g1_neurons), KEPT)
        context.latest, steadiness = self._read(context)
        if steadiness < CHANGE_COSINE and context.age > CHANGE_AGE and percept.moving:
            context.restart(carried=True)
            context.latest, _ = self._read(context)
        return context.latest

    def encode_all(self, percepts: Iterable[Percept]) -> Iterator[Encoding]:
        """As a track that shows these frames is encoded."""
        context = self.new_context()
        for percept in percepts:
            context = self.new_context() if percept.fresh else context
            yield self.encode(context, percept)

    def _read(self, context: MovementContext) -> tuple[Encoding, float]:
        codes = folded_roots(context.codes[LATELY:]) @ self._priors.code_axes
        g2, sts, cells, steadiness = _samples(
            context.cells, context.projected, self._cell_centre, codes, self._code_centre
        )
        return Encoding(g2, sts, cells, context.age), steadiness


def fold(cells: Floats) -> Floats:
    """A frame's flat cells as a mirrored vector."""
    return _fold(cells, _LEFT)


@kernel
def _fold(cells: Floats, left: Array) -> Floats:
    halves = np.empty(left.shape, np.float32)
    for j in range(left.shape[1]):
        halves[0, j] = cells[left[0, j]] + cells[left[1, j]]
        halves[1, j] = cells[left[0, j]] - cells[left[1, j]]
    return halves


@kernel
def _accumulate(sums: Floats, frame: Floats, kept: Floats) -> None:
    for span in range(len(kept)):
        for half in range(2):
            for j in range(frame.shape[1]):
                sums[span, half, j] = kept[span] * sums[span, half, j] + frame[half, j]


@kernel
def folded_roots(codes: Floats) -> Floats:
    """Sums of G1's code by side, as unit vectors (2, sums, width). The root keeps busy neurons from ruling."""
    halves = np.empty((2, len(codes), codes.shape[2]), np.float32)
    for span in range(len(codes)):
        scale = np.float32(1) / np.sqrt(np.float32(2) * codes[span].sum() + np.float32(1e-9))
        for j in range(codes.shape[2]):
            left, right = np.sqrt(codes[span, 0, j]), np.sqrt(codes[span, 1, j])
            halves[0, span, j], halves[1, span, j] = scale * (left + right), scale * (left - right)
    return halves


@inlined
def _length(halves: Floats) -> np.float32:
    square = np.float32(1e-12)
    for half in range(2):
        for j in range(halves.shape[1]):
            square += halves[half, j] * halves[half, j]
    return np.float32(np.sqrt(square))


@inlined
def _place(part: Floats, weight: float, sample: Floats, first: int) -> int:
    """Put a part into a sample at this length. Returns where the next one goes."""
    scale = weight / _length(part)
    for half in range(2):
        for j in range(part.shape[1]):
            sample[half, first + j] = scale * part[half, j]
    return int(first + part.shape[1])


@kernel
def _samples(
    cells: Floats, projected: Floats, cell_centre: Floats, codes: Floats, code_centre: Floats
) -> tuple[Floats, Floats, Floats, float]:
    """G2's sample, STS's, the mean cells, and the cosine between the cells lately and so far."""
    centred = projected.copy()
    for span in range(len(cells)):
        length = _length(cells[span])
        for j in range(len(cell_centre)):
            centred[span, 0, j] -= length * cell_centre[j]
    for span in range(codes.shape[1]):
        for j in range(len(code_centre)):
            codes[0, span, j] -= code_centre[j]

    g2 = np.empty((2, 2 * G2_CELL_AXES + G2_CODE_AXES), np.float32)
    weight = 1 / np.sqrt(2 + G2_CODE_WEIGHT**2)
    end = _place(centred[NOW, :, :G2_CELL_AXES], weight, g2, 0)
    end = _place(centred[LATELY, :, :G2_CELL_AXES], weight, g2, end)
    _place(codes[:, 0, :G2_CODE_AXES], weight * G2_CODE_WEIGHT, g2, end)

    sts = np.empty((2, centred.shape[2] + codes.shape[2]), np.float32)
    weight = 1 / np.sqrt(1 + STS_CODE_WEIGHT**2)
    end = _place(centred[SO_FAR], weight, sts, 0)
    _place(codes[:, 1], weight * STS_CODE_WEIGHT, sts, end)

    mean = np.empty_like(cells[SO_FAR])
    _place(cells[SO_FAR], 1.0, mean, 0)
    overlap = np.float32(0)
    for half in range(2):
        for j in range(centred.shape[2]):
            overlap += centred[LATELY, half, j] * centred[SO_FAR, half, j]
    return g2, sts, mean, float(overlap / (_length(centred[LATELY]) * _length(centred[SO_FAR])))
