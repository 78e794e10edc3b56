"""Everything that is remembered, but for the saved pictures: episodes, their key frames, actions and footage."""

import copy
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.labels import label_key
from gwr_ros.memory.clocks import UNKNOWN, Clocks
from gwr_ros.memory.spans import Spans
from gwr_ros.memory.table import Table
from gwr_ros.memory.times import CALENDAR
from gwr_ros.memory.views import Preset

NO_NODE = -1
"""As a key frame's `successor`: it is not a node of the paper's network. Zero ends a walk."""
COLUMNS: dict[str, dict[str, type]] = {
    "episodes": {
        "source": object,
        "start": float,
        "end": float,
        "recency": float,
        "stream": int,
        "learnt_start": float,
        "learnt_end": float,
        "live": bool,
        "people": int,
    },
    "actions": {
        "episode": int,
        "label": object,
        "start": float,
        "end": float,
        "taught": bool,
        "moment": int,
        "track": int,
    },
    "moments": {"episode": int, "stamp": float, "worth": int, "used": int, "bytes": int, "successor": int, "slot": int},
    "footage": {"stream": int, "start": float, "end": float, "learnt": float, "bytes": int},
}


class Worth(IntEnum):
    """Why a key frame is kept."""

    REDUNDANT = 0
    PLAIN = 1
    OPENS_EPISODE = 2
    RECOGNISED = 3
    TAUGHT = 4


class Catalogue:
    """A key frame (a moment) has its Episodic TopoART category in its `slot` of `categories`.

    Episodes that follow each other without a break share a `stream`, to which the footage of their actions belongs.
    """

    def __init__(self, preset: Preset, capacity: int) -> None:
        self.preset = preset
        self.tables = {name: Table(columns) for name, columns in COLUMNS.items()}
        self.episodes, self.actions, self.moments, self.footage = self.tables.values()
        self.categories = np.empty((capacity, preset.length), np.uint8)
        """Its pages take no memory until they are used."""
        self.free_slots: list[int] = []
        self.unsaved: dict[str, dict[int, bytes]] = {"pictures": {}, "films": {}}
        """The pictures of key frames and the films of footage, until they are on disk."""
        self.picture_bytes = self.film_bytes = 0
        self.spellings: dict[str, str] = {}
        """Each label as it was first spelt, by its key."""
        self.dropped_redundant = self.dropped_old = self.erasures = 0

    def draft(self) -> "Catalogue":
        """A copy to try a removal on."""
        return copy.deepcopy(self, {id(self.categories): self.categories, id(self.preset): self.preset})

    def add_episode(self, source: str, start: float, learnt: float, live: bool) -> int:
        """The first episode of a stream."""
        episodes = self.episodes
        span = {"start": start, "end": start, "learnt_start": learnt, "learnt_end": learnt}
        recency = self._recency(source, start)
        return episodes.add(source=source, recency=recency, stream=episodes.last_id + 1, live=live, people=0, **span)

    def divide(self, row: int, end: float, start: float) -> int:
        """End an episode early, and give what it holds from `start` on to a new one."""
        episode = self.episodes.get(row)
        recency = max(episode["recency"], start) if start > CALENDAR else episode["recency"]
        heir = self.episodes.add(**{**episode, "recency": recency})
        self.trim(len(self.episodes) - 1, start, episode["end"])
        self.trim(row, episode["start"], end)
        for table, column in ((self.moments, "stamp"), (self.actions, "start")):
            for moved in np.flatnonzero((table["episode"] == episode["id"]) & (table[column] >= start)).tolist():
                table.set(moved, episode=heir)
        return heir

    def trim(self, row: int, start: float, end: float) -> None:
        first, last = Clocks.of(self.episodes, slice(row, row + 1)).learnt(np.array([start, end])).tolist()
        known = self.episodes["learnt_start"][row] != UNKNOWN
        self.episodes.set(row, start=start, end=end, learnt_start=first if known else UNKNOWN, learnt_end=last)

    def add_moment(self, category: Array, picture: bytes | None, **values: Any) -> int:
        slot = self.free_slots.pop() if self.free_slots else len(self.moments)
        if slot == len(self.categories):
            self.categories = np.concatenate((self.categories, np.empty_like(self.categories[:64])))
        self.categories[slot] = category
        moment = self.moments.add(**{"successor": NO_NODE, **values}, slot=slot, bytes=len(picture or b""))
        if picture:
            self.unsaved["pictures"][moment] = picture
            self.picture_bytes += len(picture)
        return moment

    def add_footage(self, film: bytes, **values: Any) -> None:
        self.unsaved["films"][self.footage.add(bytes=len(film), **values)] = film
        self.film_bytes += len(film)

    def spelling(self, label: str) -> str:
        return self.spellings.setdefault(label_key(label), label)

    def episode_rows(self, ids: Array) -> Array:
        return np.asarray(self.episodes["id"].searchsorted(ids))

    def in_streams(self, spans: Spans) -> Spans:
        """Spans of episodes as spans of their streams."""
        return Spans(self.episodes["stream"][self.episode_rows(spans.owners)], spans.starts, spans.ends)

    def footage_spans(self) -> Spans:
        return Spans(self.footage["stream"], self.footage["start"], self.footage["end"])

    def action_spans(self) -> Spans:
        return self.in_streams(Spans(self.actions["episode"], self.actions["start"], self.actions["end"]))

    def distances(self, rows: Array, cues: Array, used: int) -> Floats:
        """How far the nearest of the cues is from the category of each of these key frames."""
        distances = np.empty(len(rows), np.float32)
        lengths = np.minimum(self.moments["used"][rows], used)
        self.preset.distances(self.categories, self.moments["slot"][rows], lengths, cues, distances)
        return distances

    def carve(self, rows: Array, start: Array | float, end: Array | float, shortest: Array | float = 0.05) -> None:
        """Take a span out of each of these actions, and keep what is left on either side if it is long enough."""
        gone = []
        for row, first, last, least in zip(*np.broadcast_arrays(rows, start, end, shortest), strict=True):
            action = self.actions.get(row)
            sides = ((action["start"], min(first, action["end"])), (max(last, action["start"]), action["end"]))
            parts = [self._part(action, *side) for side in sides if side[1] - side[0] >= least]
            if not parts:
                gone.append(row)
                continue
            self.actions.set(row, **parts[0])
            for part in parts[1:]:
                self.actions.add(**part)
        self.actions.remove(gone)

    def drop_pictures(self, rows: Array) -> None:
        self._release_pictures(rows)
        for row in rows.tolist():
            self.moments.set(row, bytes=0)

    def remove_moments(self, rows: Array) -> None:
        self.free_slots += self.moments["slot"][rows].tolist()
        self._release_pictures(rows)
        self.moments.remove(rows)

    def remove_footage(self, rows: Array) -> None:
        self.film_bytes -= int(self.footage["bytes"][rows].sum())
        for film in self.footage["id"][rows].tolist():
            self.unsaved["films"].pop(film, None)
        self.footage.remove(rows)

    def remove_episodes(self, ids: Sequence[int] | Array) -> None:
        if len(ids):
            self.remove_moments(np.flatnonzero(np.isin(self.moments["episode"], ids)))
            self.actions.remove(np.flatnonzero(np.isin(self.actions["episode"], ids)))
            self.episodes.remove(np.flatnonzero(np.isin(self.episodes["id"], ids)))

    def drop_orphans(self) -> None:
        """After actions have gone: the labels and the footage that no other needs."""
        used = set(self.actions["label"].tolist())
        self.spellings = {key: label for key, label in self.spellings.items() if label in used}
        self.remove_footage(np.flatnonzero(~self.action_spans().overlapping(self.footage_spans())))

    def _release_pictures(self, rows: Array) -> None:
        self.picture_bytes -= int(self.moments["bytes"][rows].sum())
        for moment in self.moments["id"][rows].tolist():
            self.unsaved["pictures"].pop(moment, None)

    def _recency(self, source: str, start: float) -> float:
        """Dates order different sources. Within a source, and without dates, what was seen later is newer."""
        recencies = self.episodes["recency"]
        if start <= CALENDAR:
            return float(recencies.max(initial=0.0))
        later = np.flatnonzero(recencies > start)
        return float(recencies[later[self.episodes["source"][later] == source]].max(initial=start))

    def _part(self, action: dict[str, Any], start: float, end: float) -> dict[str, Any]:
        row = self.moments.find(action["moment"])
        shown = row is not None and start <= self.moments["stamp"][row] <= end
        return {**action, "start": start, "end": end, "moment": action["moment"] if shown else 0}
