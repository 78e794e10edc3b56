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
    track: int | None = None
    """None with nobody in view."""
    detection_id: str = ""


@dataclass(frozen=True)
class Event:
    """One doing of a taught action by one track."""

    id: int
    track: int
    label: str
    start: float
    announced: float
    """The stamp of the frame at which it became known."""
    end: float | None
    """None while it lasts."""
    confidence: float
    roi: tuple[int, int, int, int] | None

    @property
    def phase(self) -> Literal["began", "ended"]:
        return "began" if self.end is None else "ended"
