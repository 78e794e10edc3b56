"""Patches of connected change, each summed up by its moments."""

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel

MASS, X, Y, VAR_X, VAR_Y = range(5)
"""The columns of a blob."""
_CELL = 4
_CELL_THRESHOLD = 0.06
_MIN_MASS = 1.5
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def find_blobs(change: Floats) -> Array:
    """One row of moments for each patch of connected change."""
    active = _active_cells(change)
    count, labels = cv2.connectedComponents(cv2.dilate(active, _NEIGHBOURS))
    blobs = _blob_moments(change, labels * active, count)
    return np.asarray(blobs[blobs[:, MASS] > _MIN_MASS])


@kernel
def _active_cells(change: Floats) -> Array:
    active = np.zeros((change.shape[0] // _CELL, change.shape[1] // _CELL), np.uint8)
    for row in range(active.shape[0]):
        for column in range(active.shape[1]):
            total = np.float32(0)
            for y in range(_CELL):
                for x in range(_CELL):
                    total += change[row * _CELL + y, column * _CELL + x]
            active[row, column] = total > _CELL_THRESHOLD * _CELL * _CELL
    return active


@kernel
def _blob_moments(change: Floats, labels: Array, count: int) -> Array:
    blobs = np.zeros((count, 5))
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            label = labels[row, column]
            if label:
                for y in range(row * _CELL, (row + 1) * _CELL):
                    for x in range(column * _CELL, (column + 1) * _CELL):
                        mass = change[y, x]
                        blobs[label, MASS] += mass
                        blobs[label, X] += mass * x
                        blobs[label, Y] += mass * y
                        blobs[label, VAR_X] += mass * x * x
                        blobs[label, VAR_Y] += mass * y * y
    for label in range(1, count):
        for axis in (X, Y):
            blobs[label, axis] /= blobs[label, MASS]
            blobs[label, axis + 2] = max(blobs[label, axis + 2] / blobs[label, MASS] - blobs[label, axis] ** 2, 0.0)
    return blobs


@kernel
def pool(blobs: Array) -> Array:
    """Several blobs as one."""
    pooled = np.zeros(5)
    for i in range(len(blobs)):
        pooled[MASS] += blobs[i, MASS]
    for axis in (X, Y):
        for i in range(len(blobs)):
            pooled[axis] += blobs[i, MASS] * blobs[i, axis] / pooled[MASS]
        for i in range(len(blobs)):
            spread = blobs[i, axis + 2] + (blobs[i, axis] - pooled[axis]) ** 2
            pooled[axis + 2] += blobs[i, MASS] * spread / pooled[MASS]
    return pooled
