"""What the recognizer says about a window."""

from dataclasses import dataclass
from typing import Literal

WindowState = Literal["recognized", "unknown", "idle"]


@dataclass(frozen=True)
class Hypothesis:
    label: str
    score: float


@dataclass(frozen=True)
class Result:
    """The result of the window whose first and last frames have the stamps `start` and `end`."""

    start: float
    end: float
    state: WindowState
    label: str | None
    """None unless the state is `recognized`."""
    confidence: float
    novelty: float
    hypotheses: tuple[Hypothesis, ...]
    """Best first, in every state."""
    roi: tuple[int, int, int, int] | None = None
    """Left, top, width and height of the attended actor in the source's pixels."""
