"""Match the events that were published with what truly happened."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gwr_ros.evaluation.experiment import Cell
from gwr_ros.evaluation.scores import ScoredClip, SeenEvent, share
from gwr_ros.evaluation.takes import Occurrence, Take

TOLERANCE = 0.5
"""Seconds by which an event may miss its action."""


@dataclass
class Matching:
    matched: list[tuple[Occurrence, list[SeenEvent]]] = field(default_factory=list)
    """Each true action, with the events of its label that lie on it. An event counts for one action only."""
    false: list[SeenEvent] = field(default_factory=list)
    seconds: float = 0.0

    def add(self, takes: Sequence[Take], scored: Sequence[ScoredClip]) -> "Matching":
        for take, one in zip(takes, scored, strict=True):
            matched: list[tuple[Occurrence, list[SeenEvent]]] = [(truth, []) for truth in take.occurrences]
            for event in one.events:
                candidates = [pair for pair in matched if pair[0].clip.label == event.label and lies_on(event, pair[0])]
                best = max(candidates, key=lambda pair: _overlap(event, pair[0]), default=None)
                (self.false if best is None else best[1]).append(event)
            self.matched += matched
            self.seconds += take.seconds
        return self

    def figures(self) -> dict[str, Cell]:
        found = [(truth, events) for truth, events in self.matched if events]
        return {
            "found as exactly one event, %": share(len(events) == 1 for _, events in self.matched),
            "doubled, %": share(len(events) > 1 for _, events in self.matched),
            "missed, %": share(not events for _, events in self.matched),
            "median delay to began, s": _median(events[0].announced - truth.start for truth, events in found),
            "median delay to ended, s": _median(events[-1].closed - truth.end for truth, events in found),
            "false events an hour": hourly(len(self.false), self.seconds),
            "false events": len(self.false),
            "actions": len(self.matched),
            "minutes": self.seconds / 60,
        }


def lies_on(event: SeenEvent, truth: Occurrence) -> bool:
    return _overlap(event, truth) >= -TOLERANCE


def hourly(count: int, seconds: float) -> float | None:
    return 3600 * count / seconds if seconds else None


def _overlap(event: SeenEvent, truth: Occurrence) -> float:
    return min(event.end, truth.end) - max(event.start, truth.start)


def _median(values: Iterable[float]) -> float | None:
    known = list(values)
    return float(np.median(known)) if known else None
