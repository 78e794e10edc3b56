"""Stamps and clip boundaries as headers carry them, on topics and in bags alike."""

import re
from typing import Any

from gwr_ros.frames import FRAME_PERIOD

_CLIP_FRAME_ID = re.compile(r"clip:\d+:(.*)", re.DOTALL)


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


class StampRepair:
    """Lets arrival time stand in for a stamp that is zero or stuck, and notices when time starts over."""

    def __init__(self) -> None:
        self.looped = False
        """Whether the latest stamp went back, as when a bag starts again."""
        self._trusted: float | None = None
        self._offset = 0.0

    def repair(self, stamp: float, arrival: float) -> float:
        if stamp == 0 or stamp == self._trusted:
            self.looped = False
            return arrival + self._offset
        self.looped = self._trusted is not None and stamp <= self._trusted - FRAME_PERIOD
        self._trusted, self._offset = stamp, stamp - arrival
        return stamp
