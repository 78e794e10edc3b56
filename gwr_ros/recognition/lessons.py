"""Which frames a label teaches: the recent frames, and a guard against a label that flickers."""

from collections import Counter, deque
from dataclasses import dataclass
from typing import Any

from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.labels import label_key

HISTORY_SECONDS = 60.0
"""Enough for a span of 30 s that is named 30 s after its end."""
_STAMP_TOLERANCE = 1e-4
_RECENT_LABELS = 10
_CONVINCING_RUN = 3


@dataclass
class Recalled:
    """An attended frame that can still be taught."""

    stamp: float
    trace: Any
    moving: bool
    taught: str | None = None
    """The key of the label that it has taught."""


class History:
    def __init__(self) -> None:
        self._frames: deque[Recalled] = deque(maxlen=round(HISTORY_SECONDS / FRAME_PERIOD))

    def advance(self, stamp: float) -> None:
        """Drop what is too old, and everything if time went back, since stamps would then be ambiguous."""
        while self._frames and not self._frames[-1].stamp < stamp <= self._frames[0].stamp + HISTORY_SECONDS:
            self._frames.popleft()

    def add(self, frame: Recalled) -> None:
        self._frames.append(frame)

    def between(self, start: float, end: float) -> list[Recalled]:
        return [frame for frame in self._frames if start - _STAMP_TOLERANCE <= frame.stamp <= end + _STAMP_TOLERANCE]


class LabelGuard:
    """Holds back a label that the last second's labels outvote, until it has come three times in a row."""

    def __init__(self) -> None:
        self._recent: deque[str | None] = deque(maxlen=_RECENT_LABELS)
        self._held: list[Recalled] = []

    def admit(self, label: str | None, frame: Recalled | None) -> list[Recalled]:
        """The frames that this label may teach now: none, this one, or also those held back."""
        key = None if label is None else label_key(label)
        if self._recent and self._recent[-1] != key:
            self._held = []
        self._recent.append(key)
        if key is None:
            return []
        if frame is not None:
            self._held.append(frame)
        votes = Counter(filter(None, self._recent))
        if votes[key] < max(votes.values()) and list(self._recent)[-_CONVINCING_RUN:] != [key] * _CONVINCING_RUN:
            return []
        admitted, self._held = self._held, []
        return admitted
