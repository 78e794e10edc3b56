"""Turns the memory's working state into the rows of its store, and back."""

import io
from dataclasses import asdict

import numpy as np

from gwr_ros.labels import label_key
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.database import COLUMNS, Contents
from gwr_ros.memory.recorder import Recorder
from gwr_ros.memory.settings import MemorySettings


def take_changes(catalogue: Catalogue, recorder: Recorder | None, settings: MemorySettings) -> Contents:
    """Copies of all that is unsaved. If they cannot be written, `put_back` makes them unsaved again."""
    rows, removed = {}, {}
    for name, table in catalogue.tables.items():
        rows[name], removed[name] = table.take_changes(
            "slot" if column == "centre" else column for column in COLUMNS[name]
        )
    rows["moments"] = [(*row[:-1], catalogue.centres[row[-1]].tobytes()) for row in rows["moments"]]
    rows["actions"] = [(*row[:-2], int(row[-2]), row[-1]) for row in rows["actions"]]
    rows["pictures"], removed["pictures"] = list(catalogue.unsaved_pictures.items()), removed["moments"]
    counts = {name: len(table) for name, table in catalogue.tables.items()}
    counts["pictures"] = int(np.count_nonzero(catalogue.moments["bytes"]))
    facts = {
        "settings": {name: np.asarray(value).item() for name, value in asdict(settings).items()},
        "last_ids": {name: table.last_id for name, table in catalogue.tables.items()},
        "dropped": [catalogue.dropped_redundant, catalogue.dropped_old],
    }
    stream = io.BytesIO()
    if recorder is not None:
        np.savez(stream, **recorder.state())  # type: ignore[arg-type]
    return Contents(facts, stream.getvalue(), counts, rows, removed)


def put_back(catalogue: Catalogue, changes: Contents) -> None:
    for name, table in catalogue.tables.items():
        table.put_back(changes.rows[name], changes.removed[name])


def restore(catalogue: Catalogue, recorder: Recorder, contents: Contents) -> None:
    for name, table in catalogue.tables.items():
        rows = contents.rows[name]
        columns = {column: [row[index] for row in rows] for index, column in enumerate(COLUMNS[name])}
        if name == "moments":
            columns["slot"] = list(range(len(rows)))
            for slot, centre in enumerate(columns["centre"]):
                catalogue.centres[slot] = np.frombuffer(centre, np.uint8)
        if name == "actions":
            # One object for each label makes comparing them quick.
            spelt = {label: label for label in columns["label"]}
            columns["label"] = [spelt[label] for label in columns["label"]]
            catalogue.spellings = {label_key(label): label for label in spelt}
        table.load(columns, contents.facts["last_ids"][name])
    catalogue.picture_bytes = int(catalogue.moments["bytes"].sum())
    catalogue.dropped_redundant, catalogue.dropped_old = contents.facts["dropped"]
    if contents.stream:
        with np.load(io.BytesIO(contents.stream), allow_pickle=False) as arrays:
            recorder.restore({name: np.array(arrays[name]) for name in arrays.files})
