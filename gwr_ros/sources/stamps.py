"""Stamps and clip boundaries as headers carry them, on topics and in bags alike."""

import math
import re
from collections import deque
from typing import Any, NamedTuple

from gwr_ros.frames import FRAME_PERIOD, MAX_GAP, WINDOW_FRAMES

_CLIP_FRAME_ID = re.compile(r"clip:\d+:(.*)", re.DOTALL)
_SHORTEST_INTERVAL = 5e-4
_STUCK_IMAGES = 3
_STUCK = "stand still (does `nanosec` hold microseconds, or nothing?)"
_HOP_MEMORY = 10.0
_REMEMBERED = 128


def to_seconds(time: Any) -> float:
    """A builtin_interfaces/Time in seconds."""
    return int(time.sec) + int(time.nanosec) / 1e9


def split_seconds(seconds: float) -> tuple[int, int]:
    """The `sec` and `nanosec` of a builtin_interfaces/Time."""
    whole = int(seconds // 1)
    carry, nanoseconds = divmod(round((seconds - whole) * 1e9), 10**9)
    return whole + carry, nanoseconds


def clip_frame_id(index: int, name: str) -> str:
    """The frame_id that marks images as belonging to one clip of a replay."""
    return f"clip:{index}:{name}"


def clip_name(frame_id: str) -> str | None:
    """The name in a `clip_frame_id`. Other frame_ids mark nothing: some drivers count images in them."""
    match = _CLIP_FRAME_ID.fullmatch(frame_id)
    return match[1] if match else None


class _Timing(NamedTuple):
    stamp: float
    arrival: float


class _Hop(NamedTuple):
    end: _Timing
    size: float
    """Seconds by which the stamps got ahead of the arrivals."""
    breaks: bool


class StampRepair:
    """Lets arrival time stand in for stamps that are missing, stuck or hop about, and notices when time starts over.

    Stamps may run faster or slower than arrivals, and may jump once in a while: that is a bag being replayed.
    """

    def __init__(self) -> None:
        self.looped = False
        """Whether the latest stamp went back, as when a bag starts again."""
        self.fault = ""
        """What is wrong with the stamps, for as long as arrival time stands in for all of them."""
        self._previous: _Timing | None = None
        self._hop: _Hop | None = None
        self._stuck = 0
        self._offset = 0.0
        self._suspect_until = -math.inf
        self._repaired: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED)

    def repair(self, stamp: float, arrival: float) -> float:
        previous, self.looped = self._previous, False
        interval = math.inf if previous is None else stamp - previous.stamp
        self._stuck = self._stuck + 1 if stamp == 0 or 0 <= interval < _SHORTEST_INTERVAL else 0
        if self._stuck >= _STUCK_IMAGES:
            # Such stamps move on once a second, if they hold microseconds in `nanosec` or nothing at all.
            self._suspect("are zero" if stamp == 0 else _STUCK, arrival + (0.0 if stamp == 0 else MAX_GAP))
        elif not self._stuck and previous is not None and self._hops_again(previous, _Timing(stamp, arrival)):
            self._suspect("hop back and forth", arrival + _HOP_MEMORY)
        elif not self._stuck and arrival >= self._suspect_until:
            self.looped = stamp <= arrival + self._offset - FRAME_PERIOD if self.fault else interval <= -FRAME_PERIOD
            self.fault, self._offset = "", stamp - arrival
        if stamp != 0:
            self._previous = _Timing(stamp, arrival)
        repaired = arrival + self._offset if self._stuck or self.fault else stamp
        self._repaired.append((stamp, repaired))
        return repaired

    def translate(self, stamp: float) -> float:
        """What became of a recent image's stamp, for a detector that copies it into its own message."""
        return next((repaired for given, repaired in reversed(self._repaired) if given == stamp), stamp)

    def forget_hops(self) -> None:
        """At a clip's boundary, stamps may jump as they like."""
        self._hop = None

    def _suspect(self, fault: str, until: float) -> None:
        self.fault, self._suspect_until = fault, max(until, self._suspect_until)

    def _hops_again(self, previous: _Timing, now: _Timing) -> bool:
        """Whether the stream breaks here, and this undoes the hop before or leaves no time for a window since."""
        interval = now.stamp - previous.stamp
        size = interval - (now.arrival - previous.arrival)
        breaks = interval <= -FRAME_PERIOD or (interval > MAX_GAP and size > MAX_GAP / 2)
        if not breaks and not (interval > 2 * FRAME_PERIOD and size > FRAME_PERIOD):
            return False
        before, self._hop = self._hop, _Hop(now, size, breaks)
        if before is None or not (breaks or before.breaks) or now.arrival - before.end.arrival > _HOP_MEMORY:
            return False
        is_undone = abs(size + before.size) < abs(size) / 4
        # One image after each gap is a slow camera, replayed fast.
        is_brief = 0 < previous.stamp - before.end.stamp < (WINDOW_FRAMES - 1.5) * FRAME_PERIOD
        return is_undone or (is_brief and breaks and before.breaks)
