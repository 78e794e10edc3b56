"""What stood behind the people who taught, to tell when a movement is seen somewhere else."""

import numpy as np

from gwr_ros.arrays import Floats, State
from gwr_ros.labels import MAX_LABELS
from gwr_ros.vision.descriptors.cells import CHANNELS, EDGE_CHANNELS, GRID

_WIDTH = GRID * (EDGE_CHANNELS.stop - EDGE_CHANNELS.start)
_USUAL_DISTANCE = 1.15
"""From the lessons' mean backdrop, in their own spread."""
_LEAST_LIKENESS = 0.55


def backdrop_of(body: Floats) -> Floats:
    """The edges in the outer columns, from the half of the body view's folded cells that a mirror keeps."""
    edges = body.reshape(GRID, -1, CHANNELS)[..., EDGE_CHANNELS]
    return np.asarray(edges[:, 0].ravel() / np.sqrt(np.vdot(edges, edges) + np.float32(1e-9)))


class Backdrops:
    def __init__(self) -> None:
        self._sums = np.zeros((MAX_LABELS, _WIDTH + 2))
        """For each label: of its lessons' backdrops, of their squared lengths, and of the lessons."""
        self._take_stock()

    def likeness(self, backdrop: Floats) -> float:
        """1 where the lessons were given, and less the further this is from there."""
        distance = float(np.linalg.norm(backdrop - self._mean))
        return float(min(max((_USUAL_DISTANCE * self._spread / (distance + 1e-9)) ** 0.5, _LEAST_LIKENESS), 1.0))

    def learn(self, backdrop: Floats, owner: int) -> None:
        self._sums[owner] += [*backdrop, backdrop @ backdrop, 1]
        self._take_stock()

    def forget(self, owner: int) -> None:
        self._sums[owner] = 0
        self._take_stock()

    def state(self) -> State:
        return {"sums": self._sums[: np.flatnonzero(self._sums[:, -1]).max(initial=-1) + 1].copy()}

    def restore(self, state: State) -> None:
        self._sums[:] = 0
        self._sums[: len(state["sums"])] = state["sums"]
        self._take_stock()

    def _take_stock(self) -> None:
        total = self._sums.sum(axis=0)
        self._mean, square = total[:_WIDTH] / max(total[-1], 1), total[_WIDTH] / max(total[-1], 1)
        self._spread = max(float(square - self._mean @ self._mean), 0.0) ** 0.5
