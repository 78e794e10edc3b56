"""From one track's results, frame by frame, to events."""

from collections.abc import Iterator
from dataclasses import replace

from gwr_ros.recognition.results import Event, Result

_ONSET_FRAMES, _LAPSE_FRAMES = 4, 6


class EventDetector:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._run: list[Result] = []
        self._event: Event | None = None
        self._last_seen, self._lapse = 0.0, 0

    def step(self, result: Result) -> list[Event]:
        """The events that end or begin at this frame."""
        events = []
        if self._event is not None and result.label == self._event.label:
            self._last_seen, self._lapse = result.end, 0
        elif self._event is not None:
            self._lapse += 1
            events = self.finish() if self._lapse >= _LAPSE_FRAMES else []
        goes_on = self._run and self._run[0].label == result.label
        self._run = [*self._run[1 - _ONSET_FRAMES :], result] if goes_on else [result]
        if self._event is None and result.label and result.track and len(self._run) >= _ONSET_FRAMES:
            start, confidence = self._run[0].end, result.confidence
            self._event = Event(
                next(self._ids), result.track, result.label, start, result.end, None, confidence, result.roi
            )
            self._last_seen, self._lapse = result.end, 0
            events.append(self._event)
        return events

    def finish(self) -> list[Event]:
        """End the event that is going on, if any."""
        event, self._event = self._event, None
        return [] if event is None else [replace(event, end=self._last_seen)]
