"""A view: what the memory keeps of a picture in order to know the place again, as numbers in [0, 1]."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.memory import view_kernels as kernels
from gwr_ros.memory.view_kernels import CHANNELS, EDGES, GRID, HEIGHT, LENGTH, WIDTH
from gwr_ros.networks.topoart import complement_code

PAPER_SIZE = (64, 36)
_REACH = 9
"""The farthest sideways shift of a cue, in pixels of the 64x48 planes."""


def _tents(pixels: int) -> Floats:
    """Each cell's weights for a line of pixels. They overlap, so that a small shift changes a view smoothly."""
    position = (np.arange(pixels) + 0.5) * GRID / pixels - 0.5
    tents = np.maximum(0, 1 - np.abs(position - np.arange(GRID)[:, None]))
    return np.asarray(tents / tents.sum(axis=1, keepdims=True), np.float32)


_DOWN, _ACROSS = _tents(HEIGHT), _tents(WIDTH)


def planes_of(image: Pixels) -> Floats:
    """Grey and two colour differences, 64x48 whatever the picture's size."""
    rows = np.require(image, requirements=["C", "W"]).reshape(len(image), -1)
    planes = np.empty((3, HEIGHT, WIDTH), np.float32)
    kernels.shrink(rows, rows.shape[1] // image.shape[1], planes)
    return planes


def view_of(planes: Floats) -> Floats:
    cells, view = np.empty((GRID, GRID, CHANNELS + 1), np.float32), np.empty(LENGTH, np.float32)
    kernels.pool(planes, _DOWN, _ACROSS, cells)
    kernels.normalise(cells, view)
    return view


def paper_view(image: Pixels) -> Floats:
    """The input of Tscherepanow et al. (2012): 64x36 colour pixels under an 11x11 Gaussian blur."""
    small = cv2.resize(image, PAPER_SIZE, interpolation=cv2.INTER_AREA)
    if small.ndim == 2:
        small = cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)
    return np.asarray(cv2.GaussianBlur(small, (11, 11), 0).ravel() / np.float32(255), np.float32)


def quantise(view: Floats) -> Array:
    return (view * 255 + 0.5).astype(np.uint8)


@dataclass(frozen=True)
class Cue:
    """A picture to look for: a few shifts of it for the search, and many for the key frames that come near."""

    rough: Array
    fine: Array
    used: int


@dataclass(frozen=True)
class Preset:
    """What Episodic TopoART learns from a picture, and the distances that matter on that scale."""

    length: int
    """Of a sample, and of a key frame's category."""
    sample: Callable[[Pixels, Floats], Floats]
    """From the picture and its view."""
    cue: Callable[[Pixels], Cue]
    distances: Callable[[Array, Array, Array, Array, Floats], None]
    fits: float
    """The distance at which a score is one half."""
    walks_edges: bool
    """Whether episodes and replays follow the network's own edges."""


def values_used(view: Floats) -> int:
    """How many of its values mean something: a grey picture must still find a colour one, and the other way round."""
    return LENGTH if np.ptp(view[EDGES:]) > 0.01 else EDGES


def _shifted_cue(image: Pixels) -> Cue:
    padded = np.pad(planes_of(image), ((0, 0), (_REACH, _REACH), (_REACH, _REACH)), "edge")

    def shifted(right: int, down: int) -> Floats:
        return view_of(padded[:, _REACH + down :, _REACH + right :][:, :HEIGHT, :WIDTH].copy())

    def grid(rights: tuple[int, ...], downs: tuple[int, ...]) -> Array:
        return np.array([quantise(shifted(right, down)) for down in downs for right in rights])

    return Cue(
        grid((-7, -3, 0, 3, 7), (0,)),
        grid((-9, -6, -4, -2, 0, 2, 4, 6, 9), (-4, -2, 0, 2, 4)),
        values_used(shifted(0, 0)),
    )


def _paper_sample(image: Pixels, _view: Floats | None = None) -> Floats:
    return complement_code(paper_view(image))


def _paper_cue(image: Pixels) -> Cue:
    only = quantise(_paper_sample(image))[None]
    return Cue(only, only, only.size)


PRESETS = {
    "default": Preset(LENGTH, lambda _, view: view, _shifted_cue, kernels.least_distances, 0.085, walks_edges=False),
    "paper": Preset(
        6 * math.prod(PAPER_SIZE), _paper_sample, _paper_cue, kernels.box_distances, 0.05, walks_edges=True
    ),
}
