"""What the memory answers with."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gwr_ros.memory.times import format_clocks


@dataclass(frozen=True)
class Action:
    """One occurrence: a stretch of an episode in which a label was taught to one track, or recognised in it."""

    label: str
    start: float
    end: float
    taught: bool
    track: int | None
    id: int
    episode_id: int
    source: str
    start_time_of_day: float | None = field(compare=False)
    end_time_of_day: float | None = field(compare=False)
    picture: bytes | None = field(default=None, repr=False)
    """A JPEG from about a second into it, where it was asked for and is stored."""

    def title(self) -> str:
        how = ("taught" if self.taught else "recognised") + ("" if self.track is None else f", track {self.track}")
        when = format_clocks(self.start, self.end, self.start_time_of_day)
        return f"action {self.id}  {when}  {self.end - self.start:.1f} s  {self.label} ({how})"


@dataclass(frozen=True)
class Occurrences:
    actions: tuple[Action, ...]
    """Newest first."""
    total: int
    """How many fit, listed or not."""


@dataclass(frozen=True)
class Episode:
    """An unbroken stay in one place, seen by one source. Before a fixed camera: a visit, or the time between two."""

    id: int
    source: str
    start: float
    end: float
    at: float
    """The moment that matched the cue."""
    score: float
    """From 0 to 1: how like the image cue that moment is; 1 without an image."""
    actions: tuple[Action, ...]
    """Those in the time that was asked for, in time order; of very many, those nearest to `at`."""
    action_count: int
    """How many there are, listed or not."""
    people: int
    """The most who were in view at once."""
    start_time_of_day: float | None = field(compare=False)
    end_time_of_day: float | None = field(compare=False)
    picture: bytes | None = field(default=None, repr=False)
    """The key frame nearest to `at` as a JPEG, if one is stored."""

    def title(self, scored: bool = False) -> str:
        score = f"  score {self.score:.2f}" if scored else ""
        people = f"  {self.people} in view" if self.people else ""
        when = format_clocks(self.start, self.end, self.start_time_of_day)
        return f"episode {self.id}  {self.source}  {when}{people}{score}"


@dataclass(frozen=True)
class Overview:
    episodes: tuple[Episode, ...]
    """Newest first, without actions or pictures."""
    total_episodes: int
    occurrences: Occurrences
    earliest: float | None
    latest: float | None
    """The times of day between which the whole memory lies."""


@dataclass(frozen=True)
class Moment:
    """A key frame of an episode, or a frame of an action's footage."""

    stamp: float
    action: str | None
    picture: bytes | None = field(default=None, repr=False)
    """A JPEG, if one is stored."""


@dataclass(frozen=True)
class Replay:
    """An episode and its key frames, or one of its actions and that action's footage, in time order."""

    episode: Episode
    moments: tuple[Moment, ...]


@dataclass(frozen=True)
class Forgotten:
    """What a call to `forget` removed, or would."""

    episodes: int = 0
    """Whole ones."""
    moments: int = 0
    actions: int = 0
    seconds: float = 0.0
    sources: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.episodes or self.moments or self.actions or self.sources)

    def __str__(self) -> str:
        counts = f"{self.episodes} whole episode(s), {self.moments} key frame(s) and {self.actions} action(s)"
        labels = f" ({listed(self.labels)})" if self.labels else ""
        return f"{_duration(self.seconds)} of {listed(self.sources)}, with {counts}{labels}"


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
    erasures: int
    """Rises whenever something is forgotten or pictures expire."""
    save_error: str
    """Why the last save failed; empty if it did not."""
    notice: str
    """Damage that was found and repaired, or that the budget is reached; empty if all is well."""


def listed(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _duration(seconds: float) -> str:
    return (
        f"{seconds:.1f} s"
        if seconds < 120
        else f"{seconds / 60:.0f} min"
        if seconds < 7200
        else f"{seconds / 3600:.1f} h"
    )
