"""Which of the things that move is the actor, and where the actor is."""

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel
from gwr_ros.vision.track import MASS, Track, pool

_CELL = 4
_CELL_THRESHOLD = 0.06
_MIN_MASS = 3.0
_HOLD_FRAMES = 300
_PATIENCE_FRAMES = 30
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Attention:
    """Stays with one actor. Whatever else moves is tracked as a rival, so that it can pass without being followed."""

    def __init__(self, height: int, width: int) -> None:
        self._height, self._width = height, width
        self.actor: Track | None = None
        self.rival: Track | None = None

    def update(self, change: Floats, warp: Array, steps: float) -> None:
        """Take in one frame's change; `steps` is the time since the frame before, in frames."""
        for track in (self.actor, self.rival):
            if track is not None:
                track.advance(warp, steps)
        blobs = _find_blobs(change)
        if self.actor is None:
            self.actor, blobs = self._acquire(blobs)
        else:
            blobs = self._share_out(self.actor, blobs)
        if self.rival is None:
            self.rival, _ = self._acquire(blobs)
        elif self.rival.still_for > 3:
            self.rival = None
        self._reconsider()

    def _acquire(self, blobs: Array) -> tuple[Track | None, Array]:
        """A track on the largest blob and those near it, such as the other hand; and the blobs left over."""
        if not len(blobs) or blobs[:, MASS].max() < _MIN_MASS:
            return None, blobs
        near = Track(blobs[blobs[:, MASS].argmax()]).gaps(blobs) < self._reach
        return Track(pool(blobs[near])), blobs[~near]

    @property
    def _reach(self) -> float:
        return float(0.16 * (self._height * self._width) ** 0.5)

    def _share_out(self, actor: Track, blobs: Array) -> Array:
        gaps = actor.gaps(blobs)
        own = gaps < self._reach * (1.0 if actor.age < 8 else 0.5)
        rival = self.rival
        if rival is not None:
            rival_gaps = rival.gaps(blobs)
            if rival.travels and rival.age > 3:
                own &= rival_gaps > 0
            theirs = ~own & (rival_gaps < self._reach / 2)
            contested = (theirs & (gaps < 0)).any()
            if contested:
                actor.coast()
                rival.coast()
                return blobs[:0]
            rival.observe(pool(blobs[theirs]))
        actor.observe(pool(blobs[own]))
        return blobs[~own]

    def _reconsider(self) -> None:
        actor, rival = self.actor, self.rival
        if actor is None:
            return
        gone = actor.still_for > _HOLD_FRAMES or actor.has_left(self._height, self._width)
        fleeting = actor.sightings < 3 and actor.still_for > 2
        outdone = (
            rival is not None
            and rival.sightings >= 2
            and rival.still_for == 0
            and (
                actor.still_for > _PATIENCE_FRAMES
                or (actor.still_for >= 2 and (actor.vanished or not rival.travels) and rival.mass > actor.mass / 4)
                or (rival.mass > 4 * actor.mass and (actor.sightings < 8 or not rival.travels))
            )
        )
        if gone or fleeting or outdone:
            self.actor, self.rival = rival, None


def _find_blobs(change: Floats) -> Array:
    """One row of moments for each patch of connected change."""
    active = _active_cells(change, _CELL_THRESHOLD)
    count, labels = cv2.connectedComponents(cv2.dilate(active, _NEIGHBOURS))
    blobs = _blob_moments(change, labels * active, count)
    return blobs[blobs[:, MASS] > _MIN_MASS / 2]


@kernel
def _active_cells(change: Floats, threshold: float) -> Array:
    active = np.zeros((change.shape[0] // _CELL, change.shape[1] // _CELL), np.uint8)
    for row in range(active.shape[0]):
        for column in range(active.shape[1]):
            total = np.float32(0)
            for y in range(_CELL):
                for x in range(_CELL):
                    total += change[row * _CELL + y, column * _CELL + x]
            active[row, column] = total > threshold * _CELL * _CELL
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
                        blobs[label, 0] += mass
                        blobs[label, 1] += mass * x
                        blobs[label, 2] += mass * y
                        blobs[label, 3] += mass * x * x
                        blobs[label, 4] += mass * y * y
    for label in range(1, count):
        for axis in (1, 2):
            blobs[label, axis] /= blobs[label, 0]
            blobs[label, axis + 2] = max(blobs[label, axis + 2] / blobs[label, 0] - blobs[label, axis] ** 2, 0.0)
    return blobs
