"""From one track's results, frame by frame, to events: one for each doing of an action."""

import math
from collections.abc import Iterator
from dataclasses import replace

from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.recognition.results import Event, Result

ANNOUNCE_AT = 5.5
"""The sum, over frames in a row, of the log odds by which a label passes the threshold."""
MOST_A_FRAME = 2.0
FOLLOWING = 1.6
"""The factor on that sum for another event within the same movement: lowering an arm is no second gesture."""
HOLD_MARGIN = 2.5
"""An event goes on while its label is best, and its log odds are no further than this below the threshold."""
PAUSE_SECONDS = 0.45
"""Stillness that ends a movement. The front end takes some 0.3 s more to notice it."""
LAPSE_SECONDS = 0.75
"""For how long an event outlasts its label while the person moves on."""
ECHO_PAUSE, ECHO_SECONDS, ECHO = 1.25, 2.0, 5.0
"""After a shorter pause a movement may be going on, as when hands rest together in a clap. A label that comes back
within it, this soon, is most likely the same doing, and needs this many times the sum."""
_LONGEST_RUN_UP = 2.0


def _log_odds(novelty: float) -> float:
    return math.log((1 - novelty + 1e-9) / (novelty + 1e-9))


class EventDetector:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._event: Event | None = None
        self._ended: Event | None = None
        """The latest event of the present movement, if it is over."""
        self._candidate: str | None = None
        self._evidence = self._candidate_since = 0.0
        self._stamp = self._onset = self._active_at = self._supported_at = -math.inf

    def step(self, result: Result, active: bool, threshold: float, bias: float = 0.0) -> list[Event]:
        """The events that end or begin at this frame. A person is `active` who moves, or holds a taught pose.

        `bias` is added to the result's log odds.
        """
        now, frames = result.end, min((result.end - self._stamp) / FRAME_PERIOD, 2.0)
        margin, best = _log_odds(result.novelty) + bias - _log_odds(threshold), result.hypotheses[:1]
        label = best[0].label if best and margin >= 0 and result.state != "idle" else None
        still, self._stamp = now - self._active_at - FRAME_PERIOD * active, now
        events = self.finish() if still > PAUSE_SECONDS else []
        if still > PAUSE_SECONDS:
            self._onset, self._candidate = now, None
        if still > ECHO_PAUSE:
            self._ended = None
        if active:
            self._active_at = now
            self._gather(label, now, min(margin, MOST_A_FRAME) * frames)
            if self._event and best and best[0].label == self._event.label and margin > -HOLD_MARGIN:
                self._supported_at = now
        due = self._is_due()
        if self._event and (due or now - self._supported_at > LAPSE_SECONDS):
            events += self.finish()
        if due and label and result.track:
            events.append(self._begin(result, label, result.track))
        return events

    def finish(self) -> list[Event]:
        """End the event that is going on, if any."""
        if self._event is None:
            return []
        self._ended, self._event = replace(self._event, end=self._supported_at), None
        return [self._ended]

    def _gather(self, label: str | None, now: float, evidence: float) -> None:
        if label is not None and label != self._candidate:
            self._candidate, self._evidence, self._candidate_since = label, 0.0, now
        self._evidence += evidence if label else min(evidence, 0.0)
        if self._evidence < 0 or (self._event and self._event.label == self._candidate):
            self._candidate = None

    def _is_due(self) -> bool:
        ended = self._ended
        if self._candidate is None:
            return False
        if ended and ended.label == self._candidate and self._candidate_since - self._supported_at < ECHO_SECONDS:
            return self._evidence >= ECHO * ANNOUNCE_AT
        return self._evidence >= ANNOUNCE_AT * (FOLLOWING if self._supported_at >= self._onset else 1)

    def _begin(self, result: Result, label: str, track: int) -> Event:
        from_onset = self._supported_at < self._onset and self._candidate_since - self._onset < _LONGEST_RUN_UP
        start = self._onset if from_onset else max(self._candidate_since, self._supported_at)
        confidence = result.confidence * (1 - result.novelty)
        self._event = Event(next(self._ids), track, label, start, result.end, None, confidence, result.roi)
        self._candidate, self._supported_at = None, result.end
        return self._event
