"""Reads a memory of format 1, which knew neither the time of day, nor tracks, nor footage."""

import json
import sqlite3
from pathlib import Path

import numpy as np

from gwr_ros.memory.catalogue import NO_NODE
from gwr_ros.memory.clocks import UNKNOWN
from gwr_ros.memory.times import CALENDAR
from gwr_ros.storage.database import DamageError, Row, Save, checked_rows


def read_version_1(database: sqlite3.Connection) -> Save:
    headers = list(checked_rows(database, "header"))
    if len(headers) != 1:
        raise DamageError("it has no header")
    _, generation, counts, facts, _ = headers[0]
    counts, facts = json.loads(counts), json.loads(facts)
    rows = {table: list(checked_rows(database, table)) for table in counts}
    if {table: len(found) for table, found in rows.items()} != counts:
        raise DamageError("rows are missing")
    last_written = Path(database.execute("PRAGMA database_list").fetchone()[2]).stat().st_mtime
    rows["episodes"] = [(*row, *_learnt(row[2], row[3], last_written), 0, 0) for row in rows["episodes"]]
    rows["actions"] = [(*row, 0) for row in rows["actions"]]
    if facts["settings"]["memory_preset"] == "paper":
        rows["moments"] = _as_nodes(rows["moments"])
    else:
        rows["moments"] = [(*row[:-1], NO_NODE, row[-1]) for row in rows["moments"]]
    facts["last_ids"]["footage"] = facts["erasures"] = 0
    return Save(generation, facts, {**rows, "footage": [], "stream": []}, version=1)


def _learnt(start: float, end: float, last_written: float) -> tuple[float, float]:
    return (start, end) if start > CALENDAR else (UNKNOWN, last_written)


def _as_nodes(moments: list[Row]) -> list[Row]:
    """Each centre becomes a box without extent, which leads on to the next key frame of its episode."""
    nodes: list[Row] = []
    following: dict[int, int] = {}
    for moment, episode, stamp, worth, _, size, centre in sorted(moments, key=lambda row: row[2], reverse=True):
        box = centre + (255 - np.frombuffer(centre, np.uint8)).tobytes()
        nodes.append((moment, episode, stamp, worth, len(box), size, following.get(episode, 0), box))
        following[episode] = moment
    return sorted(nodes)
