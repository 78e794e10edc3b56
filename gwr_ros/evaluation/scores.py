"""What the recognizer said about each test clip, and the measures taken from it. Shares are in per cent."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gwr_ros.recognition.results import Result

CALIBRATION_BINS = 10


class Window(NamedTuple):
    guess: str | None
    """The top hypothesis, whatever the state."""
    state: str
    confidence: float
    novelty: float
    label: str | None = None
    """As published."""

    @property
    def nameable(self) -> bool:
        """Whether only the novelty threshold decides if it gets a label."""
        return self.state != "idle" and self.guess is not None

    @classmethod
    def of(cls, result: Result) -> "Window":
        guess = result.hypotheses[0].label if result.hypotheses else None
        return cls(guess, result.state, result.confidence, result.novelty, result.label)


class SeenEvent(NamedTuple):
    """An event, with the stamps of the frames at which its `began` and its `ended` were published."""

    label: str
    start: float
    end: float
    announced: float
    closed: float


@dataclass(frozen=True)
class ScoredClip:
    truth: str | None
    windows: Sequence[Window]
    events: Sequence[SeenEvent] = ()

    @property
    def guess(self) -> str | None:
        """The label that most windows put first; confidence settles a tie."""
        votes: dict[str, list[float]] = defaultdict(list)
        for window in self.windows:
            if window.guess is not None:
                votes[window.guess].append(window.confidence)
        return max(votes, key=lambda label: (len(votes[label]), sum(votes[label])), default=None)


def share(flags: Iterable[bool]) -> float | None:
    """None if there is nothing to count."""
    counts = Counter(map(bool, flags))
    return 100 * counts[True] / counts.total() if counts else None


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def published_accuracy(scored: Iterable[ScoredClip]) -> float | None:
    """Windows whose published label is the right one: `unknown` and `idle` count as wrong."""
    return share(window.label == one.truth for one in scored for window in one.windows)


def window_accuracy(scored: Iterable[ScoredClip]) -> float | None:
    """A window without a hypothesis counts as wrong."""
    return share(window.guess == one.truth for one in scored for window in one.windows)


def clip_accuracy(scored: Iterable[ScoredClip]) -> float | None:
    return share(one.guess == one.truth for one in scored)


def state_share(scored: Iterable[ScoredClip], state: str = "recognized") -> float | None:
    return share(window.state == state for one in scored for window in one.windows)


def of_classes(scored: Iterable[ScoredClip], *labels: str) -> list[ScoredClip]:
    return [one for one in scored if one.truth in labels]


def calibration_error(scored: Iterable[ScoredClip]) -> float | None:
    """Expected calibration error in points, over equal bins of confidence, of the windows with a hypothesis."""
    pairs = [(w.confidence, w.guess == v.truth) for v in scored for w in v.windows if w.guess is not None]
    if not pairs:
        return None
    confidence, right = np.array(pairs, float).T
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(100 * np.abs(np.bincount(bins, right - confidence)).sum() / len(pairs))


def novelty_auroc(untaught: Iterable[ScoredClip], taught: Iterable[ScoredClip]) -> float | None:
    """The chance that a window of an untaught action is more novel than one of a taught action."""
    new, known = (np.sort([w.novelty for v in group for w in v.windows]) for group in (untaught, taught))
    if not (new.size and known.size):
        return None
    below, not_above = np.searchsorted(known, new, "left"), np.searchsorted(known, new, "right")
    return float((below + not_above).mean() / (2 * known.size))


def threshold_naming(untaught: Iterable[ScoredClip], percent: float) -> float:
    """The highest novelty threshold at which at most this share of the windows gets a label."""
    novelties = sorted(w.novelty if w.nameable else math.inf for one in untaught for w in one.windows)
    allowed = math.floor(len(novelties) * percent / 100)
    return min(math.nextafter(novelties[allowed], -math.inf), 1.0) if allowed < len(novelties) else 1.0


def at_threshold(scored: Iterable[ScoredClip], threshold: float) -> list[ScoredClip]:
    """The windows as they would have been published with another `novelty_threshold`."""

    def judged(window: Window) -> Window:
        if not window.nameable:
            return window
        named = window.novelty <= threshold
        return window._replace(state="recognized" if named else "unknown", label=window.guess if named else None)

    return [ScoredClip(one.truth, [judged(window) for window in one.windows]) for one in scored]


def confusion(scored: Iterable[ScoredClip], classes: Sequence[str]) -> list[list[int]]:
    """Windows by true class (rows) and top hypothesis (columns); the last column is for no hypothesis."""
    counts = Counter((one.truth, window.guess) for one in scored for window in one.windows)
    return [[counts[truth, guess] for guess in (*classes, None)] for truth in classes]
