"""Everything that is remembered, but for the saved pictures: episodes, their key frames and their actions."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.labels import label_key
from gwr_ros.memory.table import Table
from gwr_ros.memory.times import CALENDAR
from gwr_ros.memory.view_kernels import least_distances


class Worth(IntEnum):
    """Why a key frame is kept."""

    REDUNDANT = 0
    PLAIN = 1
    OPENS_EPISODE = 2
    RECOGNISED = 3
    TAUGHT = 4


class Catalogue:
    """A key frame (a moment) has the centre of its Episodic TopoART category, in its `slot` of `centres`."""

    def __init__(self, length: int, capacity: int) -> None:
        self.episodes = Table({"source": object, "start": float, "end": float, "recency": float, "origin": int})
        self.moments = Table({"episode": int, "stamp": float, "worth": int, "used": int, "bytes": int, "slot": int})
        self.actions = Table(
            {"episode": int, "label": object, "start": float, "end": float, "taught": bool, "moment": int}
        )
        self.tables = {"episodes": self.episodes, "moments": self.moments, "actions": self.actions}
        self.centres = np.empty((capacity, length), np.uint8)
        """Its pages take no memory until they are used."""
        self.free_slots: list[int] = []
        self.unsaved_pictures: dict[int, bytes] = {}
        self.picture_bytes = 0
        self.spellings: dict[str, str] = {}
        """Each label as it was first spelt, by its key."""
        self.dropped_redundant = self.dropped_old = 0

    def add_episode(self, source: str, start: float, end: float) -> int:
        episodes = self.episodes
        # Dates order different sources. Within a source, and without dates, what was seen later is newer.
        if start > CALENDAR:
            later = np.flatnonzero(episodes["recency"] > start)
            recency = episodes["recency"][later[episodes["source"][later] == source]].max(initial=start)
        else:
            recency = episodes["recency"].max(initial=0.0)
        return episodes.add(source=source, start=start, end=end, recency=recency, origin=episodes.last_id + 1)

    def add_moment(self, centre: Array, picture: bytes | None, **values: Any) -> int:
        slot = self.free_slots.pop() if self.free_slots else len(self.moments)
        if slot == len(self.centres):
            self.centres = np.concatenate((self.centres, np.empty_like(self.centres[:64])))
        self.centres[slot] = centre
        moment = self.moments.add(slot=slot, bytes=len(picture or b""), **values)
        if picture:
            self.unsaved_pictures[moment] = picture
            self.picture_bytes += len(picture)
        return moment

    def spelling(self, label: str) -> str:
        return self.spellings.setdefault(label_key(label), label)

    def distances(self, rows: Array, cues: Array, used: int) -> Floats:
        """How far the nearest of the cues is from the centre of each of these key frames."""
        distances = np.empty(len(rows), np.float32)
        lengths = np.minimum(self.moments["used"][rows], used)
        least_distances(self.centres, self.moments["slot"][rows], lengths, cues, distances)
        return distances

    def hand_over(self, episode: int, heir: int, since: float) -> None:
        """Move an episode's key frames and actions that begin at `since` or later to another."""
        for table, column in ((self.moments, "stamp"), (self.actions, "start")):
            for row in np.flatnonzero((table["episode"] == episode) & (table[column] >= since)).tolist():
                table.set(row, episode=heir)

    def carve(self, rows: Array, start: float, end: float, shortest: Array | float = 0.05) -> None:
        """Take a span out of these actions, and keep what is left on either side if it is long enough."""
        gone = []
        for row, least in zip(rows.tolist(), np.broadcast_to(shortest, len(rows)), strict=True):
            action = self.actions.get(row)
            sides = ((action["start"], min(start, action["end"])), (max(end, action["start"]), action["end"]))
            parts = [self._part(action, *side) for side in sides if side[1] - side[0] >= least]
            if not parts:
                gone.append(row)
                continue
            self.actions.set(row, **parts[0])
            for part in parts[1:]:
                self.actions.add(**part)
        self.actions.remove(gone)

    def remove_moments(self, rows: Array) -> None:
        moments = self.moments
        self.free_slots += moments["slot"][rows].tolist()
        self.picture_bytes -= int(moments["bytes"][rows].sum())
        for moment in moments["id"][rows].tolist():
            self.unsaved_pictures.pop(moment, None)
        moments.remove(rows)

    def remove_episodes(self, ids: Sequence[int] | Array) -> None:
        if len(ids):
            self.remove_moments(np.flatnonzero(np.isin(self.moments["episode"], ids)))
            self.actions.remove(np.flatnonzero(np.isin(self.actions["episode"], ids)))
            self.episodes.remove(np.flatnonzero(np.isin(self.episodes["id"], ids)))

    def drop_unused_spellings(self) -> None:
        used = set(self.actions["label"].tolist())
        self.spellings = {key: label for key, label in self.spellings.items() if label in used}

    def _part(self, action: dict[str, Any], start: float, end: float) -> dict[str, Any]:
        row = self.moments.find(action["moment"])
        shown = row is not None and start <= self.moments["stamp"][row] <= end
        return {**action, "start": start, "end": end, "moment": action["moment"] if shown else 0}
