"""The part of the memory that a recall or a forgetting is about."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.labels import clean_label, label_key
from gwr_ros.memory.catalogue import Catalogue


@dataclass(frozen=True)
class Spans:
    """Stretches of episodes, in the order of the episodes' ids and then of time."""

    episodes: Array
    starts: Array
    ends: Array
    actions: Array | None
    """The rows of the actions that they are, if a label was asked for."""

    def holding(self, episodes: Array, stamps: Array) -> Array:
        """Which of these moments lie in a span."""
        if not len(self.episodes):
            return np.zeros(len(stamps), bool)
        # Complex numbers sort by their real part first: here by episode, then by time.
        spans = np.searchsorted(self.episodes + 1j * self.starts, episodes + 1j * stamps, "right") - 1
        return np.asarray((spans >= 0) & (self.episodes[spans] == episodes) & (stamps <= self.ends[spans]))


@dataclass(frozen=True)
class Selection:
    """All that fits every part that is given."""

    label: str | None = None
    since: float | None = None
    until: float | None = None
    source: str | None = None
    episode_id: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", clean_label(self.label))
        check_time("since", self.since)
        check_time("until", self.until)
        if self.first > self.last:
            raise InputError(f"since ({self.since}) is later than until ({self.until})")

    @property
    def first(self) -> float:
        return -math.inf if self.since is None else self.since

    @property
    def last(self) -> float:
        return math.inf if self.until is None else self.until

    def spans(self, catalogue: Catalogue) -> Spans:
        episodes, actions = catalogue.episodes, catalogue.actions
        fits = (episodes["end"] >= self.first) & (episodes["start"] <= self.last)
        if self.episode_id is not None:
            fits &= episodes["id"] == self.episode_id
        if self.source:
            names = {name for name in set(episodes["source"].tolist()) if _is_called(name, self.source)}
            fits &= np.array([name in names for name in episodes["source"].tolist()], bool)
        if self.label is None:
            table, rows, owners = episodes, np.flatnonzero(fits), episodes["id"]
        else:
            rows = np.flatnonzero((actions["end"] >= self.first) & (actions["start"] <= self.last))
            rows = rows[actions["label"][rows] == catalogue.spellings.get(label_key(self.label))]
            rows = rows[fits[episodes["id"].searchsorted(actions["episode"][rows])]]
            table, owners = actions, actions["episode"]
            rows = rows[np.lexsort((actions["start"][rows], owners[rows]))]
        starts, ends = np.maximum(table["start"][rows], self.first), np.minimum(table["end"][rows], self.last)
        return Spans(owners[rows], starts, ends, None if self.label is None else rows)


def check_time(name: str, value: float | None) -> None:
    if value is not None and (not isinstance(value, Real) or math.isnan(value)):
        raise InputError(f"{name} must be a time in seconds, not {value!r}")


def _is_called(source: str, name: str) -> bool:
    return source == name or source.endswith(f"/{name}")
