"""One SQLite file of the memory's store. Every row carries a checksum, since SQLite checks only its own structure."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gwr_ros.errors import ModelError
from gwr_ros.memory.table import Row

FORMAT_VERSION = 1
COLUMNS = {
    "header": ("id", "generation", "counts", "facts", "stream"),
    "episodes": ("id", "source", "start", "end", "recency", "origin"),
    "actions": ("id", "episode", "label", "start", "end", "taught", "moment"),
    "moments": ("id", "episode", "stamp", "worth", "used", "bytes", "centre"),
    "pictures": ("id", "jpeg"),
}
# Columns without a type give back exactly what was stored, as the checksums need.
_SCHEMA = [
    f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {', '.join(columns[1:])}, checksum)"
    for table, columns in COLUMNS.items()
]
_PATIENCE = 20.0
"""Seconds that a reader and the writer wait for each other."""


class DamageError(Exception):
    """The file is not as it was written."""


@dataclass
class Contents:
    """A whole save without its pictures, or what has changed since the last one."""

    facts: dict[str, Any]
    stream: bytes
    counts: dict[str, int]
    rows: dict[str, list[Row]]
    removed: dict[str, list[int]] = field(default_factory=dict)
    generation: int = 0


def create(path: Path) -> None:
    path.touch(mode=0o600, exist_ok=False)
    with _connect(path, writing=True) as database:
        statements = ["PRAGMA auto_vacuum = INCREMENTAL", "BEGIN", f"PRAGMA user_version = {FORMAT_VERSION}", *_SCHEMA]
        database.executescript(";".join([*statements, "COMMIT"]))


def read(path: Path, writing: bool) -> Contents:
    """The last save. The writer checks the pictures too, and rolls back what a killed one had begun."""
    with _connect(path, writing) as database:
        database.execute("BEGIN")
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise ModelError(f"{path} has format version {version}")
        if version < 1 or [sql for (sql,) in database.execute("SELECT sql FROM sqlite_master")] != _SCHEMA:
            raise DamageError("it does not have the tables of a memory")
        rows = {table: list(_rows(database, table)) for table in COLUMNS if table != "pictures"}
        if len(rows["header"]) != 1:
            raise DamageError("it has no header")
        _, generation, counts, facts, stream = rows.pop("header")[0]
        contents = Contents(json.loads(facts), stream, json.loads(counts), rows, generation=generation)
        found = {table: len(rows[table]) for table in rows}
        if writing:
            found["pictures"] = sum(1 for _ in _rows(database, "pictures"))
            if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise DamageError(" ".join(verdict.split()))
        if any(count != contents.counts[table] for table, count in found.items()):
            raise DamageError("rows are missing")
        return contents


def read_pictures(path: Path, ids: list[int]) -> dict[int, bytes]:
    with _connect(path, writing=False) as database:
        database.execute("BEGIN")
        return {row[0]: row[1] for row_id in ids for row in _rows(database, "pictures", f"WHERE id = {row_id:d}")}


def write(path: Path, changes: Contents) -> None:
    """Apply the changes in one transaction. Applying them twice does no harm."""
    header = (1, changes.generation, json.dumps(changes.counts), json.dumps(changes.facts), changes.stream)
    with _connect(path, writing=True) as database:
        database.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; BEGIN IMMEDIATE")
        for table, ids in changes.removed.items():
            database.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids))
        for table, rows in {"header": [header], **changes.rows}.items():
            columns = (*COLUMNS[table][1:], "checksum")
            # An update rewrites only the pages that differ; a replacement would rewrite them all.
            database.executemany(
                f"INSERT INTO {table} VALUES (?{', ?' * len(columns)}) ON CONFLICT (id) DO UPDATE SET "
                + ", ".join(f"{column} = excluded.{column}" for column in columns),
                ((*row, _checksum(row)) for row in rows),
            )
        database.execute("COMMIT")
        free, pages = (database.execute(f"PRAGMA {name}_count").fetchone()[0] for name in ("freelist", "page"))
        if free > 32 + pages // 10:
            database.executescript("PRAGMA incremental_vacuum")


@contextmanager
def _connect(path: Path, writing: bool) -> Iterator[sqlite3.Connection]:
    """Raises `DamageError` if the file is at fault, and `OSError` if its surroundings are."""
    address = f"{path.absolute().as_uri()}?mode={'rw' if writing else 'ro'}"
    if not path.exists():
        raise DamageError("it is missing")
    try:
        with closing(sqlite3.connect(address, timeout=_PATIENCE, isolation_level=None, uri=True)) as database:
            yield database
    except sqlite3.OperationalError as error:
        # Python 3.10 has no error codes.
        if any(word in str(error) for word in ("locked", "full", "readonly", "unable to open", "I/O")):
            raise OSError(str(error)) from error
        raise DamageError(str(error)[:80]) from error
    except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
        raise DamageError(str(error)[:80]) from error


def _rows(database: sqlite3.Connection, table: str, condition: str = "") -> Iterator[Row]:
    latest = 0
    for stored in database.execute(f"SELECT * FROM {table} {condition}"):
        row = stored[:-1]
        if _checksum(row) != stored[-1] or row[0] <= latest:
            raise DamageError(f"row {row[0]} of {table} fails its checksum")
        latest = row[0]
        yield row


def _checksum(row: Row) -> int:
    """CRC-32 of the values' ASCII representation, continued over the blob that may end the row."""
    if isinstance(row[-1], bytes):
        return zlib.crc32(row[-1], zlib.crc32(ascii(row[:-1]).encode()))
    return zlib.crc32(ascii(row).encode())
