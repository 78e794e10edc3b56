"""Rows held as NumPy columns, which remember what has changed since they were saved."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.storage.database import Row


class Table:
    """Rows stay in the order of their ids, which start at 1 and are never used again."""

    def __init__(self, columns: Mapping[str, type]) -> None:
        self._columns: dict[str, Array] = {name: np.empty(64, kind) for name, kind in {"id": int, **columns}.items()}
        self._size = 0
        self.last_id = 0
        self.changed: set[int] = set()
        self.removed: set[int] = set()
        self._last_saved_id = 0

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, column: str) -> Array:
        return self._columns[column][: self._size]

    def find(self, row_id: int) -> int | None:
        ids = self["id"]
        if self._size and ids.item(-1) == row_id:
            return self._size - 1
        row = int(ids.searchsorted(row_id)) if 0 < row_id <= self.last_id else self._size
        return row if row < self._size and ids.item(row) == row_id else None

    def get(self, row: int) -> dict[str, Any]:
        return {name: column.item(row) for name, column in self._columns.items()}

    def add(self, **values: Any) -> int:
        """Append a row, under a new id whatever `values` says, and return that id."""
        if self._size == len(self._columns["id"]):
            self._reserve(2 * self._size)
        self.last_id += 1
        self._size += 1
        self.set(self._size - 1, **{**values, "id": self.last_id})
        return self.last_id

    def set(self, row: int, **values: Any) -> None:
        for name, value in values.items():
            self._columns[name][row] = value
        self.changed.add(self._columns["id"].item(row))

    def remove(self, rows: Sequence[int] | Array) -> None:
        if not len(rows):
            return
        ids = self["id"][rows].tolist()
        self.changed.difference_update(ids)
        self.removed.update(row_id for row_id in ids if row_id <= self._last_saved_id)
        first = int(np.min(rows))
        kept = np.ones(self._size - first, bool)
        kept[np.asarray(rows) - first] = False
        size = first + int(np.count_nonzero(kept))
        for column in self._columns.values():
            column[first:size] = column[first : self._size][kept]
        self._size = size

    def take_changes(self, everything: bool) -> dict[int, Row | None]:
        """The changed rows by their ids, and None for the removed ones. From now on they count as saved."""
        rows = slice(None) if everything else self["id"].searchsorted(sorted(self.changed))
        # SQLite has no truth values, and must give back exactly what it was given.
        columns = (self[name][rows] for name in self._columns)
        values = ((column.astype(int) if column.dtype == bool else column).tolist() for column in columns)
        changes = dict.fromkeys(self.removed) | {row[0]: row for row in zip(*values, strict=True)}
        self.changed, self.removed, self._last_saved_id = set(), set(), self.last_id
        return changes

    def put_back(self, ids: Iterable[int]) -> None:
        """Undo `take_changes` after a save that failed."""
        for row_id in ids:
            (self.removed if self.find(row_id) is None else self.changed).add(row_id)

    def load(self, columns: Mapping[str, Sequence[Any] | Array], last_id: int) -> None:
        self._reserve(2 * len(columns["id"]) + 64)
        self._size = len(columns["id"])
        for name in self._columns:
            self[name][:] = columns[name]
        self.last_id = self._last_saved_id = last_id

    def _reserve(self, capacity: int) -> None:
        for name, old in self._columns.items():
            self._columns[name] = np.empty(capacity, old.dtype)
            self[name][:] = old[: self._size]
