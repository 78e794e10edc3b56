"""Figures: connected outlines and motion, shared out among the tracks."""

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel
from gwr_ros.vision.tracking.background import OUTLINE_CELL
from gwr_ros.vision.tracking.blobs import CELL, blobs_of, connect
from gwr_ros.vision.tracking.bounds import Bounds

_NOBODY = -1
_MIN_OUTLINE = 0.8
_TAILS = np.array([0.03, 0.01])
"""The share of a figure that may lie beyond each end of its bounds, sideways and vertically."""
_CHANGE_WEIGHT = 0.1
_MAX_NEWCOMERS = 24
P=np.array([.08,.04,1.25,1.08,.1])
_ANYWHERE = Bounds(0.0, 0.0, 1e6, 1e6)


class Figures:
    """One frame's figures. Owners are numbered as the claims are, and the figures that nobody claims follow."""

    def __init__(self, change: Floats, changed: Array, outlines: Floats, claims: Array) -> None:
        """`claims` has a row for each track: left, top, right, bottom, and how far beyond that it may own cells."""
        self._change, self._outlines = change, outlines
        self._blob_count, self._blobs = connect(changed)
        count, labels = connect(_occupied(changed, outlines))
        self._owners, self.owner_count, self.touching = _share_out(labels, count, changed, claims)
        """`touching[a, b]` is whether two tracks share a figure."""

    def blobs(self, owner: int) -> Array:
        return blobs_of(self._change, self._blobs, self._blob_count, self._owners, owner)

    def extent(self, owner: int, window: Bounds = _ANYWHERE) -> tuple[Bounds, float]:
        """The bounds of an owner's cells within a window, and how much outline they hold."""
        left, top, right, bottom, weight = _extent(
            self._outlines, self._change, self._owners, owner, np.array(window), P[:2], P[4]
        ).tolist()
        return Bounds.around((left + right) / 2, (top + bottom) / 2, (right - left) * P[2], (bottom - top) * P[3]), weight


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
    newcomers, owner_count = np.full(count, _NOBODY), tracks
    touching = np.zeros((tracks, tracks), np.bool_)
    for label in range(1, count):
        claimed = False
        for i in range(tracks):
            claimed |= reached[label, i]
            for j in range(tracks):
                touching[i, j] |= reached[label, i] and reached[label, j]
        if moving[label] and not claimed and owner_count < tracks + _MAX_NEWCOMERS:
            newcomers[label] = owner_count
            owner_count += 1
    owners = np.full(labels.shape, _NOBODY)
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            label, x, y = labels[row, column], (column + 0.5) * CELL, (row + 0.5) * CELL
            if label:
                owners[row, column], nearest = newcomers[label], np.inf
                for i in range(tracks):
                    across, down = max(claims[i, 0] - x, x - claims[i, 2]), max(claims[i, 1] - y, y - claims[i, 3])
                    # Within two claims, a cell goes to the one that it is further into.
                    depth = max(across / (claims[i, 2] - claims[i, 0]), down / (claims[i, 3] - claims[i, 1]))
                    distance = max(across, down) if depth > 0 else depth
                    if reached[label, i] and distance < min(nearest, claims[i, 4]):
                        owners[row, column], nearest = i, distance
    return owners, owner_count, touching


@kernel
def _extent(
    outlines: Floats, change: Floats, owners: Array, owner: int, window: Array, tails: Array, cw: float
) -> Array:
    profiles = np.zeros((2, max(outlines.shape)))
    extent, total = np.zeros(5), 0.0
    for row in range(owners.shape[0]):
        for column in range(owners.shape[1]):
            x, y = (column + 0.5) * CELL, (row + 0.5) * CELL
            if owners[row, column] == owner and window[0] <= x <= window[2] and window[1] <= y <= window[3]:
                for down in range(2 * row, 2 * row + 2):
                    for across in range(2 * column, 2 * column + 2):
                        moved = change[2 * down, 2 * across] + change[2 * down + 1, 2 * across + 1]
                        weight = outlines[down, across] + cw * moved + 1e-4
                        profiles[0, across] += weight
                        profiles[1, down] += weight
                        total += weight
                        extent[4] += outlines[down, across]
    for axis in range(2):
        passed = 0.0
        for i in range(profiles.shape[1]):
            for end in range(2):
                mark = total * (1 - tails[axis] if end else tails[axis])
                if passed < mark <= passed + profiles[axis, i]:
                    extent[axis + 2 * end] = OUTLINE_CELL * (i + (mark - passed) / profiles[axis, i]) + end - 1
            passed += profiles[axis, i]
    return extent
