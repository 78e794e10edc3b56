"""From a track's cells, frame by frame, to the samples that G2 and STS match. Nothing here depends on the lessons."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import inlined, kernel
from gwr_ros.recognition import cell_layer
from gwr_ros.recognition.backdrops import backdrop_of
from gwr_ros.recognition.cell_layer import SIDES, VIEWS, CellContext
from gwr_ros.recognition.priors import Priors
from gwr_ros.vision.descriptors.cells import GRID
from gwr_ros.vision.percept import BODY, MOTION_CROP, Percept

KEPT = np.array([0.3, 0.75, 0.95], np.float32)
"""The share of the past that three running sums keep at each frame."""
NOW, LATELY, SO_FAR = range(3)
G2_CELL_AXES = 96
CODE_WEIGHT, BODY_WEIGHT = 0.7, 0.8
"""Beside the cells, and beside the motion crop. How the body is framed depends on what has been seen of it so far."""
REST_FRAMES = 6
"""After this many still frames, the next movement is judged afresh."""
CHANGE_COSINE, CHANGE_AGE = 0.55, 12
"""So is one that has lately become this unlike all that went before it, if that lasted this many frames."""
SURGE = 4.0
"""And so is one that is this many times as lively."""
_CARRIED_AGE = 3
_LEFT = np.ascontiguousarray(SIDES[:, :, :, : GRID // 2].reshape(VIEWS, 2, -1), np.uint16)
CELL_WIDTH = _LEFT.shape[2]
"""Of each half of one view's folded cells."""


@dataclass(frozen=True, eq=False)
class Encoding:
    """One frame of a track, as mirrored vectors. The samples have length 1."""

    g2: Floats
    """The last few frames of the motion crop."""
    sts: Floats
    """The movement so far, in both views."""
    crop: Floats
    """The motion crop's mean cells so far, on the priors' axes."""
    backdrop: Floats
    age: int
    """For how many frames the movement has lasted."""


class MovementContext:
    """One track's running sums, since its present movement began."""

    def __init__(self, priors: Priors) -> None:
        self.g1: CellContext | None = None
        self.cells, self.projected, self.codes = (
            np.zeros((len(KEPT), VIEWS, 2, width), np.float32)
            for width in (CELL_WIDTH, priors.cell_axes.shape[-1], priors.code_axes.shape[-2])
        )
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
        self._cell_centre = np.einsum("vi,via->va", priors.cell_mean, priors.cell_axes[:, 0])
        self._code_centre = np.einsum("vi,via->va", priors.code_mean, priors.code_axes[:, 0])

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
        _accumulate(context.projected, folded[:, :, None] @ self._priors.cell_axes, KEPT)
        _accumulate(context.codes, cell_layer.code(context.g1.samples(cells), self._g1_neurons), KEPT)
        context.latest, steadiness = self._read(context)
        if steadiness < CHANGE_COSINE and context.age > CHANGE_AGE and percept.moving:
            return self.start_over(context)
        return context.latest

    def start_over(self, context: MovementContext) -> Encoding:
        """Take the last few frames as the beginning of another movement."""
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
        centred = _centred(context.cells, context.projected, self._cell_centre)
        g2, sts, steadiness = _samples(centred, codes, self._code_centre)
        backdrop = backdrop_of(context.cells[SO_FAR, BODY, 0])
        return Encoding(g2, sts, centred[SO_FAR, MOTION_CROP].copy(), backdrop, context.age), steadiness


def fold(cells: Floats) -> Floats:
    """A frame's flat cells as a mirrored vector for each view."""
    return _fold(cells, _LEFT)


@kernel
def _fold(cells: Floats, left: Array) -> Floats:
    halves = np.empty(left.shape, np.float32)
    for view in range(VIEWS):
        for j in range(left.shape[2]):
            halves[view, 0, j] = cells[left[view, 0, j]] + cells[left[view, 1, j]]
            halves[view, 1, j] = cells[left[view, 0, j]] - cells[left[view, 1, j]]
    return halves


@kernel
def _accumulate(sums: Floats, frame: Floats, kept: Floats) -> None:
    values = frame.ravel()
    for span in range(len(kept)):
        running = sums[span].ravel()
        for j in range(len(values)):
            running[j] = kept[span] * running[j] + values[j]


@kernel
def folded_roots(codes: Floats) -> Floats:
    """Sums of G1's code as unit vectors (view, half, sum, width). The root keeps busy neurons from ruling."""
    halves = np.empty((VIEWS, 2, len(codes), codes.shape[3]), np.float32)
    for span in range(len(codes)):
        for view in range(VIEWS):
            sides = codes[span, view]
            scale = np.float32(1) / np.sqrt(np.float32(2) * sides.sum() + np.float32(1e-9))
            for j in range(sides.shape[1]):
                left, right = np.sqrt(sides[0, j]), np.sqrt(sides[1, j])
                halves[view, 0, span, j], halves[view, 1, span, j] = scale * (left + right), scale * (left - right)
    return halves


@inlined
def _square(values: Floats) -> np.float32:
    total = np.float32(1e-12)
    for j in range(len(values)):
        total += values[j] * values[j]
    return total


@inlined
def _dot(one: Floats, other: Floats) -> np.float32:
    total = np.float32(1e-12)
    for half in range(2):
        for j in range(one.shape[1]):
            total += one[half, j] * other[half, j]
    return total


@inlined
def _place(part: Floats, weight: float, sample: Floats, first: int) -> int:
    """Put a part into a sample at this length. Returns where the next one goes."""
    scale = weight / np.sqrt(_dot(part, part))
    for half in range(2):
        for j in range(part.shape[1]):
            sample[half, first + j] = scale * part[half, j]
    return int(first + part.shape[1])


@kernel
def _centred(cells: Floats, projected: Floats, centre: Floats) -> Floats:
    """The projections of the summed cells at length 1, less that of everyday movement's."""
    centred = np.empty_like(projected)
    for span in range(len(cells)):
        for view in range(VIEWS):
            scale = np.float32(1) / np.sqrt(_square(cells[span, view].ravel()))
            for j in range(centre.shape[1]):
                centred[span, view, 0, j] = scale * projected[span, view, 0, j] - centre[view, j]
                centred[span, view, 1, j] = scale * projected[span, view, 1, j]
    return centred


@kernel
def _samples(cells: Floats, codes: Floats, code_centre: Floats) -> tuple[Floats, Floats, float]:
    """G2's sample, STS's, and the cosine between the motion crop lately and so far."""
    for view in range(VIEWS):
        for span in range(codes.shape[2]):
            for j in range(codes.shape[3]):
                codes[view, 0, span, j] -= code_centre[view, j]
    lately, so_far = cells[LATELY, MOTION_CROP], cells[SO_FAR, MOTION_CROP]

    g2, weight = np.empty((2, 2 * G2_CELL_AXES + codes.shape[3]), np.float32), (2 + CODE_WEIGHT**2) ** -0.5
    end = _place(cells[NOW, MOTION_CROP, :, :G2_CELL_AXES], weight, g2, 0)
    end = _place(lately[:, :G2_CELL_AXES], weight, g2, end)
    _place(codes[MOTION_CROP, :, 0], weight * CODE_WEIGHT, g2, end)

    sts, end = np.empty((2, VIEWS * (cells.shape[3] + codes.shape[3])), np.float32), 0
    for view in range(VIEWS):
        weight = (1.0 if view == MOTION_CROP else BODY_WEIGHT) / np.sqrt((1 + CODE_WEIGHT**2) * (1 + BODY_WEIGHT**2))
        end = _place(cells[SO_FAR, view], weight, sts, end)
        end = _place(codes[view, :, 1], weight * CODE_WEIGHT, sts, end)
    return g2, sts, float(_dot(lately, so_far) / np.sqrt(_dot(lately, lately) * _dot(so_far, so_far)))
