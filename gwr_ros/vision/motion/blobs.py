"""Patches of connected change, each summed up by its moments."""

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel

MASS, X, Y, VAR_X, VAR_Y = range(5)
"""The columns of a blob."""
CELL = 4
_CELL_THRESHOLD = 0.06
_MIN_MASS = 1.5
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def connect(cells: Array) -> tuple[int, Array]:
    """Number the groups of marked cells that nearly touch, from 1. Returns one more than their count too."""
    count, labels = cv2.connectedComponents(cv2.dilate(cells, _NEIGHBOURS))
    return count, labels * cells


@kernel
def changed_cells(change: Floats) -> tuple[Array, int]:
    """Which cells changed, and how many."""
    active = np.zeros((change.shape[0] // CELL, change.shape[1] // CELL), np.uint8)
    columns = np.empty(change.shape[1], np.float32)
    for row in range(active.shape[0]):
        top = row * CELL
        for x in range(change.shape[1]):
            columns[x] = change[top, x] + change[top + 1, x] + change[top + 2, x] + change[top + 3, x]
        for column in range(active.shape[1]):
            left = column * CELL
            total = columns[left] + columns[left + 1] + columns[left + 2] + columns[left + 3]
            active[row, column] = total > _CELL_THRESHOLD * CELL * CELL
    return active, int(np.count_nonzero(active))


@kernel
def blobs_of(change: Floats, labels: Array, count: int, owners: Array, owner: int) -> Array:
    """One row of moments for each patch of connected change, as far as its cells are this owner's."""
    blobs = np.zeros((count, 5))
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            label = labels[row, column]
            if label and owners[row, column] == owner:
                for y in range(row * CELL, (row + 1) * CELL):
                    for x in range(column * CELL, (column + 1) * CELL):
                        mass = change[y, x]
                        blobs[label, MASS] += mass
                        blobs[label, X] += mass * x
                        blobs[label, Y] += mass * y
                        blobs[label, VAR_X] += mass * x * x
                        blobs[label, VAR_Y] += mass * y * y
    found = 0
    for label in range(1, count):
        mass = blobs[label, MASS]
        if mass > _MIN_MASS:
            blobs[found, MASS] = mass
            for axis in (X, Y):
                blobs[found, axis] = blobs[label, axis] / mass
                blobs[found, axis + 2] = max(blobs[label, axis + 2] / mass - blobs[found, axis] ** 2, 0.0)
            found += 1
    return blobs[:found]


@kernel
def pool(blobs: Array, minor_share: float) -> Array:
    """Several blobs as one, without those below a share of the largest."""
    pooled, least = np.zeros(5), 0.0
    for i in range(len(blobs)):
        least = max(least, minor_share * blobs[i, MASS])
    for i in range(len(blobs)):
        if blobs[i, MASS] >= least:
            pooled[MASS] += blobs[i, MASS]
    for axis in (X, Y):
        for i in range(len(blobs)):
            if blobs[i, MASS] >= least:
                pooled[axis] += blobs[i, MASS] * blobs[i, axis] / pooled[MASS]
        for i in range(len(blobs)):
            if blobs[i, MASS] >= least:
                spread = blobs[i, axis + 2] + (blobs[i, axis] - pooled[axis]) ** 2
                pooled[axis + 2] += blobs[i, MASS] * spread / pooled[MASS]
    return pooled
