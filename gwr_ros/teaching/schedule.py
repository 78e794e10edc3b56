"""Which label a frame is taught with: the one rule behind the `label` and `label_span` topics."""

import math
from collections import deque
from dataclasses import dataclass

from gwr_ros.errors import InputError
from gwr_ros.labels import clean_label, require_label
from gwr_ros.settings import Settings, setting

LABEL_TIMEOUT = 3.0
SPAN_HORIZON = 30.0
"""Seconds after its end within which a span of up to that length still teaches all its frames."""
MAX_PENDING_SPANS = 1000
_ROUNDING = 1e-6


@dataclass(frozen=True)
class TeachingSettings(Settings):
    label_timeout: float = setting(
        LABEL_TIMEOUT, "Seconds of image time for which a message on `label` teaches, unless it is repeated.", 0.1, 1e9
    )


@dataclass(frozen=True)
class Span:
    """A label for the frames stamped `start` to `end`, both included."""

    label: str
    start: float
    end: float


class LabelSchedule:
    def __init__(self, timeout: float = LABEL_TIMEOUT) -> None:
        self.timeout = timeout
        self._label: str | None = None
        self._age: float | None = None
        """Image time since the label's first frame; None until that frame."""
        self._heard: float | None = None
        """The time of day of the label's message or, if later, of the latest frame."""
        self._spans: deque[Span] = deque()
        self._latest = -math.inf

    def set_label(self, text: str | None, now: float | None = None) -> None:
        """Teach the frames that follow, until the next label or the timeout. Empty text ends it."""
        self._label = None  # Even a refused label ends the one before it.
        self._label, self._age, self._heard = clean_label(text), None, now

    def add_span(self, text: str, start: float, end: float) -> Span | None:
        """Schedule the part of a span that is still to come, and return the part that is past."""
        label = require_label(text, "a label span")
        if not -math.inf < start <= end < math.inf:
            raise InputError(f"the span of {label!r} ends ({end:.3f}) before it starts ({start:.3f})")
        if end > self._latest + _ROUNDING:
            if len(self._spans) >= MAX_PENDING_SPANS:
                raise InputError(f"at most {MAX_PENDING_SPANS} label spans can wait for their frames")
            self._spans.append(Span(label, start, end))
        return Span(label, start, min(end, self._latest)) if start <= self._latest + _ROUNDING else None

    def label_at(self, stamp: float, now: float | None = None) -> str | None:
        """The label of the next frame; call it once for each. The newest span wins, then the `label` topic.

        Image time stands still while the camera is down, so with `now` a label also expires while it waits.
        """
        if now is not None and self._heard is not None and now - self._heard > self.timeout:
            self._label = None
        self._heard = now
        self._age = 0.0 if self._age is None else self._age + max(stamp - self._latest, 0.0)
        self._latest = stamp
        if self._age >= self.timeout - _ROUNDING:
            self._label = None
        if self._spans:
            self._spans = deque(span for span in self._spans if stamp <= span.end + _ROUNDING)
        return next((span.label for span in reversed(self._spans) if span.start - _ROUNDING <= stamp), self._label)

    def clear(self) -> None:
        """Time started over. Only a label that no frame has used yet can be meant for the new pass."""
        self._spans.clear()
        if self._age is not None:
            self._label = None
