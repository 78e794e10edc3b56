"""Keeps slow work out of the frames' way."""

import threading
import time

from gwr_ros.fair_lock import FairLock
from gwr_ros.frames import FRAME_PERIOD

_CLEAR_FROM, _CLEAR_UNTIL = 0.75 * FRAME_PERIOD, 1.3 * FRAME_PERIOD
"""Seconds after a frame arrived: from when a slice of work would run into the next, and until when that is expected."""


class RightOfWay:
    """Beside a slice of a rebuild, a frame waits for its lock and then shares the interpreter with it."""

    def __init__(self) -> None:
        self.frame = FairLock()
        """Held while the stream is being stepped."""
        self._arrival = 0.0
        self._passed = threading.Event()

    def note_frame(self, arrival: float) -> None:
        """`arrival` is a time of day."""
        self._arrival = arrival
        self._passed.set()

    def give_way(self) -> None:
        """Call it before each slice. It waits for a frame that is under way or about to come."""
        self._passed.clear()
        if _CLEAR_FROM < (since := time.time() - self._arrival) < _CLEAR_UNTIL:
            self._passed.wait(_CLEAR_UNTIL - since)
        with self.frame:
            pass
