"""The part of the memory that a recall or a forgetting is about."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.labels import clean_label, label_key
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.clocks import Clocks
from gwr_ros.memory.spans import Spans
from gwr_ros.memory.times import CALENDAR, format_time

_CLOCK_SLACK = 10.0
"""Seconds by which the two stores may differ on when they learnt a frame."""


@dataclass(frozen=True)
class Selection:
    """All that fits every part that is given."""

    label: str | None = None
    since: float | None = None
    until: float | None = None
    source: str | None = None
    episode_id: int | None = None
    time_of_day: bool = field(default=False, compare=False)
    """Whether `since` and `until` are times of day even where they could be a camera's stamps."""
    learnt: tuple[float, float] = field(default=(-math.inf, math.inf), compare=False)
    """What was learnt before or after these times of day is no part of it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", clean_label(self.label))
        object.__setattr__(self, "source", self.source or None)
        check_time("since", self.since)
        check_time("until", self.until)
        if self.since is not None and self.until is not None and self.since > self.until:
            raise InputError(f"since ({format_time(self.since)}) is later than until ({format_time(self.until)})")

    @property
    def has_range(self) -> bool:
        return self.since is not None or self.until is not None

    @property
    def is_whole_label(self) -> bool:
        return self.label is not None and self == Selection(self.label)

    def require_something(self) -> None:
        if self == Selection():
            raise InputError("say what to forget: a label, an episode, a source or a time range")

    @classmethod
    def of_episode(cls, source: str, start: float, end: float, seen: tuple[float | None, float | None]) -> "Selection":
        """An episode's frames without its id. Seconds come again after each boot, so they need the time of day too."""
        if start > CALENDAR or seen[0] is None or seen[1] is None:
            return cls(None, start, end, source)
        return cls(None, start, end, source, learnt=(seen[0] - _CLOCK_SLACK, seen[1] + _CLOCK_SLACK))

    def within(self, episode: "Selection") -> "Selection":
        """This one, with an episode's frames in place of its id."""
        firsts, lasts = (
            [time for time in pair if time is not None]
            for pair in ((self.since, episode.since), (self.until, episode.until))
        )
        if self.has_range and (self.time_of_day or len({time > CALENDAR for time in firsts + lasts}) > 1):
            return replace(self, source=episode.source, episode_id=None, learnt=episode.learnt)
        return replace(episode, label=self.label, since=max(firsts), until=min(lasts))

    def bounds(self, clocks: Clocks) -> tuple[Array, Array]:
        lows, highs = clocks.bounds(self.since, self.until, self.time_of_day)
        if self.learnt != (-math.inf, math.inf):
            lows = np.maximum(lows, clocks.first_since(self.learnt[0]))
            highs = np.minimum(highs, clocks.last_until(self.learnt[1]))
        return lows, highs


class Scope:
    """A selection applied to a catalogue: which episodes fit, and between which of its own stamps each does."""

    def __init__(self, catalogue: Catalogue, selection: Selection, exact_source: bool = False) -> None:
        self.catalogue, self.selection = catalogue, selection
        episodes = catalogue.episodes
        self.lows, self.highs = selection.bounds(Clocks.of(episodes))
        self.fits = (episodes["end"] >= self.lows) & (episodes["start"] <= self.highs)
        if selection.episode_id is not None:
            self.fits &= episodes["id"] == selection.episode_id
        if selection.source is not None:
            sources = episodes["source"].tolist()
            names = {selection.source} if exact_source else sources_called(selection.source, set(sources))
            self.fits &= np.array([source in names for source in sources], bool)

    def actions(self) -> tuple[Array, Array]:
        """The rows of the actions that fit, and of their episodes."""
        actions, label = self.catalogue.actions, self.selection.label
        rows = np.arange(len(actions))
        if label is not None:
            rows = np.flatnonzero(actions["label"] == self.catalogue.spellings.get(label_key(label), ""))
        owners = self.catalogue.episode_rows(actions["episode"][rows])
        timely = (actions["end"][rows] >= self.lows[owners]) & (actions["start"][rows] <= self.highs[owners])
        fitting = timely & self.fits[owners]
        return rows[fitting], owners[fitting]

    def spans(self) -> tuple[Spans, Array]:
        """What fits of the label's actions or, without a label, of the episodes; and the rows of those."""
        episodes = self.catalogue.episodes
        if self.selection.label is None:
            table, rows = episodes, np.flatnonzero(self.fits)
            owners = rows
        else:
            table, (rows, owners) = self.catalogue.actions, self.actions()
        starts = np.maximum(table["start"][rows], self.lows[owners])
        return Spans(episodes["id"][owners], starts, np.minimum(table["end"][rows], self.highs[owners])), rows


def sources_called(name: str, sources: Collection[str]) -> set[str]:
    """The source of exactly that name or, if there is none, those whose paths end in it."""
    return {name} if name in sources else {source for source in sources if source.endswith(f"/{name}")}


def check_time(name: str, value: float | None) -> None:
    if value is not None and (not isinstance(value, Real) or math.isnan(value)):
        raise InputError(f"{name} must be a time in seconds, not {value!r}")
