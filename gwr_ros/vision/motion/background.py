"""A model of the empty room, and the outlines of whoever stands out from it.

Nobody holds still to a fraction of a pixel, so within a second this shows the trunk of someone who only waves a hand.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from gwr_ros.arrays import Floats, Pixels
from gwr_ros.kernel import kernel
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.motion.change import fit_exposure
from gwr_ros.vision.motion.sensor import Motion

OUTLINE_CELL = 2
_OPEN_RATE = 0.1
"""The share of the room and of the outlines that is replaced in a frame where nobody is."""
_PASSING_RATE, _PASSING_HASTE = 0.3, 30
"""How fast a passing edge is forgotten: at most, and as a multiple of the rate in its box."""
_FIT_PERIOD = 4
_TRUSTED_FRAMES = 15
"""A cell that has been calm and free for this long shows the room, and not someone who was there from the start."""
_RESTING_SLACK, _RELIT_SLACK = 0.12, 5.0
_FULL_SLOPE, _FULL_SHARPNESS = 60.0, 20.0
"""Grey levels across two pixels at which an outline counts in full: of the picture, and of its difference."""
_FLAT = 0.4
"""A cell with less slope than this, over its four pixels, has lost its edge."""
_MIN_SHARPNESS = 1.2
"""Of the difference itself. A shadow is softer."""


class Background:
    def __init__(self, width: int, height: int) -> None:
        self._room: Floats | None = None
        self._unfitted_for = 0
        self.outlines = np.zeros((height // OUTLINE_CELL, width // OUTLINE_CELL), np.float32)
        """For each cell, from 1 down to 0: how plainly and how lately it showed an edge that is not the room's."""
        self._trust, self._fading = np.zeros_like(self.outlines), np.zeros_like(self.outlines)

    def forget(self) -> None:
        self._room = None
        self.outlines[:] = 0

    def update(
        self, motion: Motion, people: Sequence[tuple[Bounds, float]], fixtures: Sequence[Bounds], frames: int
    ) -> None:
        """Each person comes with the rate at which what lies in their box is forgotten.

        `frames` have passed since the last update.
        """
        rates = np.full(self.outlines.shape, _OPEN_RATE, np.float32)
        moved = self._room is None or motion.camera.moved
        for bounds, rate in people:
            rates[bounds.scaled(1 / OUTLINE_CELL).slices()] = max(rate, _OPEN_RATE * moved)
        gain, offset, slack = motion.pair.gain, motion.pair.offset, motion.slack
        if self._room is None or moved:
            # A warped model would blur more with each frame, so a moving camera has only the frame before.
            self._room, self._trust[:] = motion.aligned.astype(np.float32), 0
            warp = motion.camera.warp * (1, 1, 1 / OUTLINE_CELL)
            self.outlines = np.asarray(cv2.warpAffine(self.outlines, warp, self.outlines.shape[::-1]))
        else:
            self._unfitted_for += frames
            if self._unfitted_for >= _FIT_PERIOD:
                # The changes of light from frame to frame do not add up exactly.
                self._unfitted_for, (gain, offset, _, _) = 0, fit_exposure(self._room, motion.picture)
            slack = _RESTING_SLACK + _RELIT_SLACK * abs(gain - 1)
        edges = _foreign_edges(motion.picture, self._room, gain, offset, motion.floor, slack)
        _absorb(
            motion.picture, self._room, motion.change, edges, rates, self.outlines, self._trust, self._fading, frames
        )
        for bounds in fixtures:
            self.outlines[bounds.scaled(1 / OUTLINE_CELL).slices()] = 0


@kernel
def _foreign_edges(picture: Pixels, room: Floats, gain: float, offset: float, floor: float, slack: float) -> Floats:
    """Relight the room, and grade the picture's edges that differ from it.

    Where somebody has left, the edges are the room's and not the picture's, and do not count. An edge that does
    not differ gets its slope with a minus sign.
    """
    height, width = picture.shape
    edges = np.zeros((height, width), np.float32)
    least, share = np.float32(floor), np.float32(slack / 2)
    for y in range(height):
        for x in range(width):
            room[y, x] = np.float32(gain) * room[y, x] + np.float32(offset)
    for y in range(1, height - 1):
        above, here, below = picture[y - 1, 1:], picture[y], picture[y + 1, 1:]
        room_above, room_here, room_below = room[y - 1, 1:], room[y], room[y + 1, 1:]
        grades = edges[y, 1:]
        for x in range(width - 2):
            across, down = np.float32(here[x + 2]) - np.float32(here[x]), np.float32(below[x]) - np.float32(above[x])
            room_across, room_down = room_here[x + 2] - room_here[x], room_below[x] - room_above[x]
            slope, difference = abs(across) + abs(down), abs(np.float32(here[x + 1]) - room_here[x + 1])
            sharpness = abs(across - room_across) + abs(down - room_down)
            foreign = (
                (difference > least + share * slope)
                & (sharpness > least + np.float32(_MIN_SHARPNESS) * difference)
                & (slope > least + np.float32(0.5) * (abs(room_across) + abs(room_down)))
            )
            grade = min(slope / np.float32(_FULL_SLOPE), sharpness / np.float32(_FULL_SHARPNESS), np.float32(1))
            grades[x] = grade if foreign else -slope / np.float32(_FULL_SLOPE)
    return edges


@kernel
def _absorb(
    picture: Pixels,
    room: Floats,
    change: Floats,
    edges: Floats,
    rates: Floats,
    outlines: Floats,
    trust: Floats,
    fading: Floats,
    frames: int,
) -> None:
    """Take what rests into the room. A cell stays an outline until it fades, or changes to something that is none."""
    zero, one = np.float32(0), np.float32(1)
    row_rates = np.zeros(room.shape[1], np.float32)
    for row in range(outlines.shape[0]):
        upper, lower = 2 * row, 2 * row + 1
        for column in range(outlines.shape[1]):
            left, right = 2 * column, 2 * column + 1
            a, b, c, d = edges[upper, left], edges[upper, right], edges[lower, left], edges[lower, right]
            grade = max(a, zero) + max(b, zero) + max(c, zero) + max(d, zero)
            changed = change[upper, left] + change[upper, right] + change[lower, left] + change[lower, right]
            rate, resting = rates[row, column], max(one - changed, zero)
            # An untrusted cell starts afresh at each change, so that whoever was there at first leaves no ghost.
            passing = (changed > zero) & (trust[row, column] < _TRUSTED_FRAMES)
            kept = (
                outlines[row, column]
                * (one - max(rate, min(fading[row, column], np.float32(_PASSING_HASTE) * rate)))
                * resting
            )
            kept = min(kept, max(abs(a) + abs(b) + abs(c) + abs(d) - np.float32(_FLAT), zero))
            strength = min(grade / np.float32(2), one)
            if strength > max(kept, np.float32(0.1)):
                kept, fading[row, column] = strength, np.float32(_PASSING_RATE) if passing else zero
            outlines[row, column] = kept if kept > np.float32(0.01) else zero
            if (rate == np.float32(_OPEN_RATE)) & (changed == zero):
                trust[row, column] = zero if grade > zero else trust[row, column] + np.float32(frames)
            row_rates[left] = row_rates[right] = one if passing else rate * resting
        for y in range(upper, lower + 1):
            for x in range(room.shape[1]):
                room[y, x] += row_rates[x] * (np.float32(picture[y, x]) - room[y, x])
