"""G1: a sparse code of how neighbouring cells change, whatever they show while they do not."""

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel
from gwr_ros.vision.descriptors.cells import CHANNELS, GRID, MIRROR

VIEWS = 2
FIELD = 3
"""Cells a side that one neuron sees."""
WINNERS = 16
USUAL_KEPT, CONTEXT_KEPT = 0.6, 0.5
"""The share that is kept at each frame of the cells' running mean, and of the context descriptor."""
BANDS = 2
"""The code tells the upper half of a view from the lower."""

_PLACES = np.arange(VIEWS * GRID * GRID * CHANNELS).reshape(VIEWS, GRID, GRID, CHANNELS)
SIDES = np.stack([_PLACES, _PLACES[:, :, ::-1, MIRROR]], axis=1)
"""Where each value is in a frame's flat cells, by view, as seen and in a mirror. All share the neurons."""
_ROWS, _COLUMNS = GRID - FIELD + 1, (GRID - FIELD + 2) // 2
_FIELDS = np.array(
    [
        side[row : row + FIELD, column : column + FIELD].ravel()
        for view in SIDES
        for side in view
        for row in range(_ROWS)
        for column in range(_COLUMNS)
    ],
    np.uint16,
)
_LOWER = np.repeat(np.linspace(0, 1, _ROWS, dtype=np.float32), _COLUMNS)
SAMPLE_SHAPE = (2, _FIELDS.shape[1])
"""A field's change, and its context."""


class CellContext:
    """One track's running state in G1."""

    def __init__(self, cells: Floats) -> None:
        self._usual, self._context = cells.copy(), np.zeros_like(cells)

    def samples(self, cells: Floats) -> Floats:
        """Move on by one frame of flat cells. Returns a sample for each field."""
        return _samples(cells, self._usual, self._context, _FIELDS)


def code(samples: Floats, neurons: Floats) -> Floats:
    """By how much each neuron beat the field's first loser, summed by band, as (view, side, values)."""
    activities = samples @ neurons
    losers = np.partition(activities, -WINNERS - 1, axis=1)[:, -WINNERS - 1].copy()
    return _pool(activities, losers, _LOWER).reshape(VIEWS, 2, -1)


@kernel
def _samples(cells: Floats, usual: Floats, context: Floats, fields: Array) -> Floats:
    change = np.empty_like(cells)
    for j in range(len(cells)):
        change[j] = cells[j] - usual[j]
        usual[j] += np.float32(1 - USUAL_KEPT) * change[j]
    width = fields.shape[1]
    samples = np.empty((len(fields), 2 * width), np.float32)
    for field in range(len(fields)):
        for j in range(width):
            samples[field, j] = change[fields[field, j]]
            samples[field, width + j] = context[fields[field, j]]
    for j in range(len(cells)):
        context[j] += np.float32(1 - CONTEXT_KEPT) * (change[j] - context[j])
    return samples


@kernel
def _pool(activities: Floats, losers: Floats, lower: Floats) -> Floats:
    pooled = np.zeros((2 * VIEWS, BANDS, activities.shape[1]), np.float32)
    for field in range(len(activities)):
        side, share = field // len(lower), lower[field % len(lower)]
        for neuron in range(activities.shape[1]):
            lead = max(activities[field, neuron] - losers[field], np.float32(0))
            pooled[side, 0, neuron] += (np.float32(1) - share) * lead
            pooled[side, 1, neuron] += share * lead
    return pooled
