"""Figures: connected outlines and motion, shared out among the tracks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.motion.background import OUTLINE_CELL
from gwr_ros.vision.motion.blobs import CELL, blobs_of, connect, pool
from gwr_ros.vision.motion.legs import standing_extent
from gwr_ros.vision.motion.sensor import Motion

MINOR_SHARE = 0.3
"""A sway of the legs must not decide whether a wave is framed by the arm or the body."""
_NOBODY = -1
_MIN_OUTLINE = 0.8
_TAILS, _STRETCH = (0.08, 0.04), (1.25, 1.08)
"""Sideways and vertically: the share of a figure left out at each end, as stray; and what makes up for that."""
_CHANGE_WEIGHT = 0.1
_MIN_TRUNK_ASPECT = 0.6
_MIN_GAP = 2
"""Empty columns of outline cells."""
_MAX_NEWCOMERS = 24
_SIDE = 0.16
_ANYWHERE = Bounds(0.0, 0.0, 1e6, 1e6)


class Extent(NamedTuple):
    bounds: Bounds
    weight: float
    """How many cells of outline it holds."""
    gap: float
    """The middle of the widest run of empty columns within it, or 0."""


class Figures:
    """One frame's figures. Owners are numbered as the claims are, and the figures that nobody claims follow."""

    def __init__(self, motion: Motion, changed: Array, outlines: Floats, claims: Array) -> None:
        """A track's row of `claims`: its bounds, and how far beyond it may own cells; anywhere, and at the sides."""
        self.motion, self.outlines = motion, outlines
        self.blob_count, self.blobs = connect(changed)
        count, labels = connect(_occupied(changed, outlines))
        self.owners, self.owner_count, self._touching = _share_out(labels, count, changed, claims)

    def of(self, owner: int) -> "Figure":
        return Figure(self, owner)

    def touch(self, one: int, other: int) -> bool:
        return bool(self._touching[one, other])


@dataclass
class Figure:
    """The cells of one owner."""

    figures: Figures
    owner: int

    def motion(self) -> Array:
        """The main blobs as one. In a grainy picture a small blob may be all that shows of a whole limb."""
        figures = self.figures
        blobs = blobs_of(figures.motion.change, figures.blobs, figures.blob_count, figures.owners, self.owner)
        return pool(blobs, 0.0 if figures.motion.grainy else MINOR_SHARE)

    def change_within(self, bounds: Bounds) -> Floats:
        """Whoever owns it."""
        return self.figures.motion.change[bounds.slices()]

    def extent(self, window: Bounds = _ANYWHERE) -> Extent:
        figures = self.figures
        left, top, right, bottom, weight, gap = _extent(
            figures.outlines, figures.motion.change, figures.owners, self.owner, *map(float, window)
        ).tolist()
        width, height = _STRETCH[0] * (right - left), _STRETCH[1] * (bottom - top)
        return Extent(Bounds.around((left + right) / 2, (top + bottom) / 2, width, height), weight, gap)

    def standing(self, bounds: Bounds) -> Bounds:
        """With the legs and the head, if these are the bounds of an upright trunk."""
        if bounds.height <= _MIN_TRUNK_ASPECT * bounds.width:
            return bounds
        top, bottom = standing_extent(self.figures.motion.picture, *bounds)
        return Bounds(bounds.left, top, bounds.right, bottom)


@kernel
def _occupied(changed: Array, outlines: Floats) -> Array:
    cells = changed.copy()
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            y, x = 2 * row, 2 * column
            if outlines[y, x] + outlines[y, x + 1] + outlines[y + 1, x] + outlines[y + 1, x + 1] > _MIN_OUTLINE:
                cells[row, column] = 1
    return cells


@kernel
def _share_out(labels: Array, count: int, changed: Array, claims: Array) -> tuple[Array, int, Array]:
    """Each cell goes to the nearest of the tracks that reach its figure."""
    tracks = len(claims)
    reached, moving = np.zeros((count, tracks), np.bool_), np.zeros(count, np.int64)
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            label, x, y = labels[row, column], (column + 0.5) * CELL, (row + 0.5) * CELL
            if label:
                moving[label] += changed[row, column]
                for i in range(tracks):
                    if claims[i, 0] <= x <= claims[i, 2] and claims[i, 1] <= y <= claims[i, 3]:
                        reached[label, i] = True
    touching = np.zeros((tracks, tracks), np.bool_)
    for label in range(1, count):
        for i in range(tracks):
            for j in range(tracks):
                touching[i, j] |= reached[label, i] and reached[label, j]
    owners, newcomers, owner_count = np.full(labels.shape, _NOBODY), np.full(count, _NOBODY), tracks
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            label, x, y = labels[row, column], (column + 0.5) * CELL, (row + 0.5) * CELL
            if not label:
                continue
            at_side = min(column + 1, labels.shape[1] - column) <= _SIDE * labels.shape[1]
            nearest, free = np.inf, True
            for i in range(tracks):
                across, down = max(claims[i, 0] - x, x - claims[i, 2]), max(claims[i, 1] - y, y - claims[i, 3])
                # Within two claims, a cell goes to the one that it is further into.
                depth = max(across / (claims[i, 2] - claims[i, 0]), down / (claims[i, 3] - claims[i, 1]))
                distance = max(across, down) if depth > 0 else depth
                if reached[label, i] and not (at_side and across > claims[i, 5]):
                    free = False
                    if distance < min(nearest, claims[i, 4]):
                        owners[row, column], nearest = i, distance
            if free and moving[label]:
                if newcomers[label] == _NOBODY and owner_count < tracks + _MAX_NEWCOMERS:
                    newcomers[label], owner_count = owner_count, owner_count + 1
                owners[row, column] = newcomers[label]
    return owners, owner_count, touching


@kernel
def _extent(
    outlines: Floats, change: Floats, owners: Array, owner: int, left: float, top: float, right: float, bottom: float
) -> Array:
    profiles = np.zeros((2, max(outlines.shape)))
    extent, total = np.zeros(6), 0.0
    for row in range(owners.shape[0]):
        for column in range(owners.shape[1]):
            x, y = (column + 0.5) * CELL, (row + 0.5) * CELL
            if owners[row, column] == owner and left <= x <= right and top <= y <= bottom:
                for down in range(2 * row, 2 * row + 2):
                    for across in range(2 * column, 2 * column + 2):
                        moved = change[2 * down, 2 * across] + change[2 * down + 1, 2 * across + 1]
                        weight = outlines[down, across] + _CHANGE_WEIGHT * moved + 1e-4
                        profiles[0, across] += weight
                        profiles[1, down] += weight
                        total += weight
                        extent[4] += outlines[down, across]
    for axis in range(2):
        passed = 0.0
        for i in range(profiles.shape[1]):
            for end in range(2):
                mark = total * (1 - _TAILS[axis] if end else _TAILS[axis])
                if passed < mark <= passed + profiles[axis, i]:
                    extent[axis + 2 * end] = OUTLINE_CELL * (i + (mark - passed) / profiles[axis, i]) + end - 1
            passed += profiles[axis, i]
    widest, run = _MIN_GAP - 1, 0
    for i in range(int(extent[0]) // OUTLINE_CELL + 1, int(extent[2]) // OUTLINE_CELL):
        run = run + 1 if profiles[0, i] < 0.3 else 0
        if run > widest:
            widest, extent[5] = run, OUTLINE_CELL * (i + 1 - run / 2)
    return extent
