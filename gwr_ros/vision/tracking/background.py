"""A model of the empty room, and the outlines of whoever stands out from it.

Nobody holds still to a fraction of a pixel, so within a second this shows the whole of someone who only waves a hand.
"""

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.kernel import kernel
from gwr_ros.vision.tracking.change import fit_exposure
from gwr_ros.vision.tracking.motion_sensor import Motion

OUTLINE_CELL = 2
OPEN_RATE = 0.1
"""The share of the background that is replaced in a frame where nobody is."""
_RESTING_SLACK = 0.12
_MOVED_RATE = 0.1
P = np.array([15, 0.3, 60.0, 1.2, 1.0, 0.5, 0.0, 10.])


class Background:
    def __init__(self, width: int, height: int) -> None:
        self._room: Floats | None = None
        self.outlines = np.zeros((height // OUTLINE_CELL, width // OUTLINE_CELL), np.float32)
        """For each cell, from 1 down to 0: how lately it showed an edge that is not the room's."""

        self._cells = np.zeros((2, *self.outlines.shape), np.float32)

    def forget(self) -> None:
        self._room = None
        self.outlines[:] = 0

    def update(self, motion: Motion, people: Array) -> None:
        """`people` has a row for each: left, top, right, bottom, and the rate at which what is within is forgotten."""
        rates = np.full(self.outlines.shape, OPEN_RATE, np.float32)
        _paint_rates(rates, people)
        gain, offset, slack = motion.gain, motion.offset, motion.slack
        if self._room is None or motion.camera.moved:
            # A warped model would blur more with each frame, so a moving camera has only the frame before.
            self._room = motion.aligned.astype(np.float32)
            warp = motion.camera.warp * (1, 1, 1 / OUTLINE_CELL)
            self.outlines = np.asarray(cv2.warpAffine(self.outlines, warp, self.outlines.shape[::-1]))
            self._cells[0] = 0
            np.maximum(rates, _MOVED_RATE, out=rates)
        else:
            gain, offset, _, _ = fit_exposure(self._room, motion.picture)
            slack = _RESTING_SLACK + 5 * abs(gain - 1)
        edges = _foreign_edges(motion.picture, self._room, gain, offset, P[4] * motion.floor, slack, P)
        _absorb(motion.picture, self._room, motion.change, edges, rates, self.outlines, self._cells, P)


@kernel
def _paint_rates(rates: Floats, people: Array) -> None:
    for i in range(len(people)):
        for row in range(
            max(int(people[i, 1]) // OUTLINE_CELL, 0), min(int(people[i, 3]) // OUTLINE_CELL + 1, rates.shape[0])
        ):
            for column in range(
                max(int(people[i, 0]) // OUTLINE_CELL, 0), min(int(people[i, 2]) // OUTLINE_CELL + 1, rates.shape[1])
            ):
                rates[row, column] = people[i, 4]


@kernel
def _foreign_edges(picture: Pixels, room: Floats, gain: float, offset: float, floor: float, slack: float, P) -> Floats:
    """Relight the room, and mark the picture's edges that differ from it.

    A shadow differs too softly to count. Where somebody has left, the edges are the room's and not the picture's.
    """
    height, width = picture.shape
    edges = np.zeros((height, width), np.float32)
    a, b, c = np.float32(1 / (P[2] + 1e-3)), np.float32(P[3]), np.float32(P[5])
    d = np.float32(1 / P[7])
    least, share, half = np.float32(floor), np.float32(slack / 2), np.float32(0.5)
    for y in range(height):
        for x in range(width):
            room[y, x] = np.float32(gain) * room[y, x] + np.float32(offset)
    for y in range(1, height - 1):
        above, here, below = picture[y - 1, 1:], picture[y], picture[y + 1, 1:]
        room_above, room_here, room_below = room[y - 1, 1:], room[y], room[y + 1, 1:]
        marks = edges[y, 1:]
        for x in range(width - 2):
            across, down = np.float32(here[x + 2]) - np.float32(here[x]), np.float32(below[x]) - np.float32(above[x])
            room_across, room_down = room_here[x + 2] - room_here[x], room_below[x] - room_above[x]
            slope, difference = abs(across) + abs(down), abs(np.float32(here[x + 1]) - room_here[x + 1])
            sharp = abs(across - room_across) + abs(down - room_down)
            marks[x] = min(slope * a, sharp * d, np.float32(1)) * np.float32(
                (difference > least + share * slope)
                & (sharp > least + b * difference)
                & (slope > least + c * (abs(room_across) + abs(room_down)))
            )
    return edges


@kernel
def _absorb(
    picture: Pixels, room: Floats, change: Floats, edges: Pixels, rates: Floats, outlines: Floats, cells: Floats, P
) -> None:
    """Take what rests into the room. A cell stays an outline until it fades, or changes to something that is none."""
    for row in range(outlines.shape[0]):
        upper, lower = 2 * row, 2 * row + 1
        for column in range(outlines.shape[1]):
            left, right = 2 * column, 2 * column + 1
            marks = edges[upper, left] + edges[upper, right] + edges[lower, left] + edges[lower, right]
            changed = change[upper, left] + change[upper, right] + change[lower, left] + change[lower, right]
            resting = max(np.float32(1) - changed, np.float32(0))
            rate, trusted = rates[row, column], cells[0, row, column] >= P[0]
            kept = outlines[row, column] * (np.float32(1) - max(rate, cells[1, row, column])) * resting
            strength = min(marks / np.float32(2), np.float32(1))
            passing = changed > P[6] and not trusted
            if strength > max(kept, 0.5 if P[2] == 0 else 0.1):
                kept, cells[1, row, column] = strength, P[1] * passing
            outlines[row, column] = kept if kept > 0.01 else np.float32(0)
            if rate == np.float32(OPEN_RATE) and changed == 0:
                cells[0, row, column] = 0 if marks > 0 else cells[0, row, column] + 1
            rate = np.float32(1) if passing else rate * resting
            room[upper, left] += rate * (np.float32(picture[upper, left]) - room[upper, left])
            room[upper, right] += rate * (np.float32(picture[upper, right]) - room[upper, right])
            room[lower, left] += rate * (np.float32(picture[lower, left]) - room[lower, left])
            room[lower, right] += rate * (np.float32(picture[lower, right]) - room[lower, right])
