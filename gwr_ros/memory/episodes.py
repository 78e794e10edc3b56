"""What the memory answers with."""

from dataclasses import dataclass, field

from gwr_ros.memory.times import format_span


@dataclass(frozen=True)
class Action:
    """A stretch of an episode in which a label was taught or recognised."""

    label: str
    start: float
    end: float
    taught: bool = False


@dataclass(frozen=True)
class Episode:
    """An unbroken stay in one place, seen by one source."""

    id: int
    source: str
    start: float
    end: float
    at: float
    """The moment that matched the cue."""
    score: float
    """From 0 to 1: how like the image cue that moment is; 1 without an image."""
    actions: tuple[Action, ...]
    """In time order; of very many, those nearest to `at`."""
    picture: bytes | None = field(default=None, repr=False)
    """The key frame nearest to `at` as a JPEG, if one is stored."""

    def title(self, scored: bool = False) -> str:
        score = f"  score {self.score:.2f}" if scored else ""
        return f"episode {self.id}  {self.source}  {format_span(self.start, self.end)}{score}"


@dataclass(frozen=True)
class Moment:
    """A key frame of an episode."""

    stamp: float
    action: str | None
    picture: bytes | None = field(default=None, repr=False)
    """A JPEG, if one is stored."""


@dataclass(frozen=True)
class Replay:
    """An episode, and its key frames in time order."""

    episode: Episode
    moments: tuple[Moment, ...]


@dataclass(frozen=True)
class Forgotten:
    """How much a call to `forget` removed."""

    episodes: int
    moments: int
    actions: int
    seconds: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.episodes or self.moments or self.actions or self.seconds)

    def __str__(self) -> str:
        counts = f"{self.episodes} whole episode(s), {self.moments} key frame(s) and {self.actions} action(s)"
        return f"{self.seconds:.1f} s with {counts}"


@dataclass(frozen=True)
class Summary:
    """What the memory holds, and how near it is to its budgets."""

    episodes: int
    moments: int
    actions: int
    labels: tuple[str, ...]
    seconds: float
    """The length of all episodes together."""
    disk_bytes: int
    fullness: float
    """The share of the tightest budget that is used."""
    dropped_redundant: int
    dropped_old: int
    """Key frames given up to stay within the budgets, as look-alikes of others or as old and uneventful."""
    notice: str
    """Damage that was found and repaired, or that the budget is reached; empty if all is well."""
