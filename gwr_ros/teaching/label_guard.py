"""A guard against a label that flickers."""

from collections import Counter, deque
from typing import Generic, TypeVar

from gwr_ros.labels import label_key

T = TypeVar("T")
_RECENT_LABELS = 10
_CONVINCING_RUN = 3


class LabelGuard(Generic[T]):
    """Holds back a label that the last second's labels outvote, until it has come three times in a row."""

    def __init__(self) -> None:
        self._recent: deque[str | None] = deque(maxlen=_RECENT_LABELS)
        self._held: list[T] = []

    def admit(self, label: str | None, frame: T) -> list[T]:
        """The frames that this label may teach now: none, this one, or also those held back."""
        key = None if label is None else label_key(label)
        if self._recent and self._recent[-1] != key:
            self._held = []
        self._recent.append(key)
        if key is None:
            return []
        self._held.append(frame)
        votes = Counter(filter(None, self._recent))
        if votes[key] < max(votes.values()) and list(self._recent)[-_CONVINCING_RUN:] != [key] * _CONVINCING_RUN:
            return []
        admitted, self._held = self._held, []
        return admitted
