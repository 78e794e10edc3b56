"""Turns the catalogue into the rows of its store, and back. docs/storage.md describes the format."""

import io
from dataclasses import asdict
from typing import Any

import numpy as np

from gwr_ros.arrays import State
from gwr_ros.labels import label_key
from gwr_ros.memory.catalogue import COLUMNS, Catalogue
from gwr_ros.memory.settings import MemorySettings
from gwr_ros.memory.version_1 import read_version_1
from gwr_ros.storage.database import Changes, Layout, Row, Save

LAYOUT = Layout(
    ("catalogue.sqlite", "spare.sqlite"),
    {
        **{table: tuple("category" if name == "slot" else name for name in names) for table, names in COLUMNS.items()},
        "pictures": ("jpeg",),
        "films": ("film",),
        "stream": ("state",),
    },
    read_version_1,
    on_demand=frozenset({"pictures", "films"}),
    page_size=2048,  # A picture would leave much of a larger page empty.
)
_SIZE = 1 + list(COLUMNS["moments"]).index("bytes")


def facts_of(catalogue: Catalogue, settings: MemorySettings) -> dict[str, Any]:
    return {
        "settings": {name: np.asarray(value).item() for name, value in asdict(settings).items()},
        "last_ids": {name: table.last_id for name, table in catalogue.tables.items()},
        "dropped": [catalogue.dropped_redundant, catalogue.dropped_old],
        "erasures": catalogue.erasures,
    }


def take_changes(catalogue: Catalogue, stream: State | None, everything: bool) -> Changes:
    """Copies of all that is unsaved. Follow with `confirm` once they are written, or else with `put_back`."""
    changes = {name: table.take_changes(everything) for name, table in catalogue.tables.items()}
    moments = changes["moments"]
    changes["pictures"] = {moment: None for moment, row in moments.items() if row is None or not row[_SIZE]}
    changes["films"] = {film: None for film, row in changes["footage"].items() if row is None}
    for table, unsaved in catalogue.unsaved.items():
        changes[table] |= {row[0]: row for row in unsaved.items()}
    moments |= {row[0]: (*row[:-1], catalogue.categories[row[-1]].tobytes()) for row in moments.values() if row}
    changes["stream"] = {1: None if stream is None else (1, _pack(stream))}
    return changes


def confirm(catalogue: Catalogue, changes: Changes) -> None:
    for table, unsaved in catalogue.unsaved.items():
        for row_id in changes[table]:
            unsaved.pop(row_id, None)


def put_back(catalogue: Catalogue, changes: Changes) -> None:
    for name, table in catalogue.tables.items():
        table.put_back(changes[name])


def restore(catalogue: Catalogue, save: Save) -> State | None:
    """Fill the catalogue, and return the state of the stream if the memory was closed in one."""
    for name, table in catalogue.tables.items():
        rows = save.rows[name]
        columns = {column: [row[index] for row in rows] for index, column in enumerate(("id", *COLUMNS[name]))}
        if name == "moments":
            for slot, category in enumerate(columns["slot"]):
                catalogue.categories[slot] = np.frombuffer(category, np.uint8)
            columns["slot"] = list(range(len(rows)))
        if name == "actions":
            # One object for each label makes comparing them quick.
            spelt = {label: label for label in columns["label"]}
            columns["label"] = [spelt[label] for label in columns["label"]]
            catalogue.spellings = {label_key(label): label for label in spelt}
        table.load(columns, save.facts["last_ids"][name])
    catalogue.unsaved["pictures"] = dict(save.rows.get("pictures", ()))
    catalogue.picture_bytes = int(catalogue.moments["bytes"].sum())
    catalogue.film_bytes = int(catalogue.footage["bytes"].sum())
    catalogue.dropped_redundant, catalogue.dropped_old = save.facts["dropped"]
    catalogue.erasures = save.facts["erasures"]
    return _unpack(save.rows["stream"][0]) if save.rows["stream"] else None


def _pack(state: State) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, **state)  # type: ignore[arg-type]
    return packed.getvalue()


def _unpack(row: Row) -> State:
    with np.load(io.BytesIO(row[1]), allow_pickle=False) as arrays:
        return {name: np.array(arrays[name]) for name in arrays.files}
