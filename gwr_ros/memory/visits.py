"""Finds when people come and go before a fixed camera."""

from collections.abc import Sequence

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.frames import Doing, Frame

_ARRIVAL = 1.0
"""Seconds in view that make a visit; anything briefer is a flicker of the tracker."""
_ABSENCE = 2.0
"""Seconds of an empty room that part two visits."""
_UNSURE, _MOTIONLESS = 10.0, 120.0
"""How long a visit outlasts its tracks: if the empty room was never seen, and if somebody seems to be there still."""
_VISIBLE, _SHARE = 20, 0.1
"""A box holds somebody if that share of it differs by so many grey levels from the empty room."""

Box = tuple[int, int, int, int]


class Visits:
    """Tracks say who is there. When one ends, the look of the empty room shows whether its person has left."""

    def __init__(self, stamp: float) -> None:
        self.people = 0
        """How many are in view; zero between visits."""
        self._empty_room: Floats | None = None
        self._boxes: list[Box] = []
        self._empty_since = self._last_seen = self._last_suspected = stamp
        self._arriving: float | None = None

    def push(self, frame: Frame, grey: Floats, doings: Sequence[Doing]) -> float | None:
        """The stamp at which a visit began or ended, once that is certain. `grey` is a small copy of the frame."""
        stamp = frame.stamp
        if seen := [one.box for one in doings if one.action or self._holds_somebody(one.box, frame, grey)]:
            self._boxes, self._last_seen, self._last_suspected = seen, stamp, stamp
            return self._stay(stamp, len(seen))
        if self.people:
            return self._leave(frame, grey)
        if stamp - self._last_seen > _ARRIVAL / 2:
            self._arriving = None
        if self._arriving is None:
            room = grey if self._empty_room is None else self._empty_room
            self._empty_room = room + np.float32(0.2) * (grey - room)
        return None

    def _stay(self, stamp: float, people: int) -> float | None:
        if self.people:
            self.people = people
            return None
        began = self._arriving = stamp if self._arriving is None else self._arriving
        if stamp - began < _ARRIVAL:
            return None
        self.people, self._arriving = people, None
        if began - self._empty_since >= _ABSENCE:
            return began
        # The first frames of a stream have no tracks yet, whoever is in them.
        self._empty_room = None
        return None

    def _leave(self, frame: Frame, grey: Floats) -> float | None:
        stamp, patience = frame.stamp, _UNSURE if self._empty_room is None else _MOTIONLESS
        if any(self._holds_somebody(box, frame, grey) for box in self._boxes):
            self._last_suspected = stamp
        if stamp - self._last_suspected >= _ABSENCE:
            left = self._last_suspected
        elif stamp - self._last_seen >= patience:
            left, self._empty_room = self._last_seen, None
        else:
            return None
        self.people, self._empty_since = 0, left
        return left + _ARRIVAL / 2

    def _holds_somebody(self, box: Box, frame: Frame, grey: Floats) -> bool:
        if self._empty_room is None:
            return True
        down, across = (small / full for small, full in zip(grey.shape, frame.image.shape, strict=False))
        left, top, width, height = box
        rows = slice(max(int(top * down), 0), max(int((top + height) * down) + 1, 0))
        columns = slice(max(int(left * across), 0), max(int((left + width) * across) + 1, 0))
        differs = np.abs(grey[rows, columns] - self._empty_room[rows, columns]) > _VISIBLE
        return bool(np.count_nonzero(differs) > _SHARE * differs.size)
