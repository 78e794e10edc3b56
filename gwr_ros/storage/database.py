"""One SQLite file that holds one save. Rows carry checksums, since SQLite checks only its own structure."""

import json
import sqlite3
import zlib
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gwr_ros.errors import ModelError

FORMAT_VERSION = 2
_HEADER = {"header": ("generation", "totals", "facts")}
_PATIENCE = 20.0
"""Seconds that a reader and the writer wait for each other."""
_SURROUNDINGS = ("locked", "full", "readonly", "unable to open", "I/O")
"""Words of the errors that are not the file's fault. Python 3.10 has no error codes."""

Row = tuple[Any, ...]
"""A positive id, then numbers and text. Only the last value may be bytes."""
Changes = Mapping[str, Mapping[int, Row | None]]
"""For each table, rows by their ids; None removes one."""


class DamageError(Exception):
    """The file does not hold what was saved."""


@dataclass(frozen=True)
class Save:
    generation: int
    """Counts saves."""
    facts: dict[str, Any]
    rows: dict[str, list[Row]]
    version: int = FORMAT_VERSION


@dataclass(frozen=True)
class Layout:
    """What one kind of store keeps."""

    files: tuple[str, str]
    tables: Mapping[str, tuple[str, ...]]
    """Each table's columns after `id`."""
    read_version_1: Callable[[sqlite3.Connection], Save]
    """Gives all of an old file, in today's tables."""
    on_demand: frozenset[str] = field(default_factory=frozenset)
    """Tables too large to load, whose rows are fetched by id."""
    page_size: int = 4096

    @property
    def schema(self) -> list[str]:
        # Columns without a type give back exactly what was stored, as the checksums need.
        return [
            f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {', '.join(columns)}, checksum)"
            for table, columns in {**_HEADER, **self.tables}.items()
        ]


def create(path: Path, layout: Layout, generation: int, facts: dict[str, Any], changes: Changes) -> None:
    path.touch(mode=0o600, exist_ok=False)
    with _connect(path, writing=True) as database:
        shape = [f"PRAGMA page_size = {layout.page_size}", "PRAGMA auto_vacuum = INCREMENTAL"]
        database.executescript(";".join([*shape, "BEGIN", f"PRAGMA user_version = {FORMAT_VERSION}", *layout.schema]))
        _commit(database, layout, generation, dict.fromkeys(layout.tables, 0), facts, changes)


def update(path: Path, layout: Layout, since: int, generation: int, facts: dict[str, Any], changes: Changes) -> None:
    """Bring a file from the generation `since`, or a later one, up to date in one transaction."""
    with _connect(path, writing=True) as database:
        database.execute("BEGIN IMMEDIATE")
        found, totals, _ = _header(database, layout)
        if not since <= found <= generation:
            raise DamageError("something else has changed it")
        _commit(database, layout, generation, totals, facts, changes)
        free, pages = (database.execute(f"PRAGMA {name}_count").fetchone()[0] for name in ("freelist", "page"))
        if free > 32 + pages // 10:
            database.executescript("PRAGMA incremental_vacuum")


def peek(path: Path, layout: Layout, writing: bool) -> tuple[int, int]:
    """The file's version and generation. A writer rolls back what a killed one had begun."""
    with _connect(path, writing) as database:
        database.execute("BEGIN")
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise ModelError(
                f"{path} has format version {version}, but this gwr_ros reads up to {FORMAT_VERSION}; upgrade it"
            )
        return version, layout.read_version_1(database).generation if version == 1 else _header(database, layout)[0]


def read(path: Path, layout: Layout, tables: Container[str], thorough: bool) -> Save:
    """The save, with the rows of these tables. A `thorough` reading checks the rest of the file too."""
    with _connect(path, writing=False) as database:
        database.execute("BEGIN")
        if database.execute("PRAGMA user_version").fetchone()[0] == 1:
            return layout.read_version_1(database)
        generation, totals, facts = _header(database, layout)
        rows = {table: list(checked_rows(database, table, totals[table])) for table in totals if table in tables}
        if thorough:
            for table in totals.keys() - rows.keys():
                deque(checked_rows(database, table, totals[table]), maxlen=0)
            if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise DamageError(" ".join(verdict.split()))
        return Save(generation, facts, rows)


def fetch(path: Path, table: str, ids: Iterable[int]) -> dict[int, Row]:
    with _connect(path, writing=False) as database:
        database.execute("BEGIN")
        query = f"SELECT * FROM {table} WHERE id = ?"
        return {row_id: _checked(row, table) for row_id in ids for row in database.execute(query, (row_id,))}


def root_pages(path: Path) -> list[int]:
    with _connect(path, writing=False) as database:
        return [page for (page,) in database.execute("SELECT rootpage FROM sqlite_master")]


def checked_rows(database: sqlite3.Connection, table: str, total: int | None = None) -> Iterator[Row]:
    """All of a table. `total` is the sum of its checksums, which shows a row that is missing or out of date."""
    latest = found = 0
    for stored in database.execute(f"SELECT * FROM {table}"):
        yield _checked(stored, table)
        if stored[0] <= latest:
            raise DamageError(f"the rows of {table} are out of order")
        latest, found = stored[0], found + stored[-1]
    if total not in (None, found):
        raise DamageError(f"rows of {table} are missing or out of date")


@contextmanager
def _connect(path: Path, writing: bool) -> Iterator[sqlite3.Connection]:
    """Raises `DamageError` if the file is at fault, and `OSError` if its surroundings are."""
    if not path.exists():
        raise DamageError("it is missing")
    address = f"{path.absolute().as_uri()}?mode={'rw' if writing else 'ro'}"
    try:
        with closing(sqlite3.connect(address, timeout=_PATIENCE, isolation_level=None, uri=True)) as database:
            # EXTRA syncs the folder too; secure_delete overwrites what is removed.
            database.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
            yield database
    except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
        if isinstance(error, sqlite3.OperationalError) and any(word in str(error) for word in _SURROUNDINGS):
            raise OSError(str(error)) from error
        raise DamageError(str(error)[:80]) from error


def _header(database: sqlite3.Connection, layout: Layout) -> tuple[int, dict[str, int], dict[str, Any]]:
    if [sql for (sql,) in database.execute("SELECT sql FROM sqlite_master")] != layout.schema:
        raise DamageError("it does not have the right tables")
    for _, generation, totals, facts in checked_rows(database, "header"):
        return generation, json.loads(totals), json.loads(facts)
    raise DamageError("it has no header")


def _commit(
    database: sqlite3.Connection,
    layout: Layout,
    generation: int,
    totals: dict[str, int],
    facts: dict[str, Any],
    changes: Changes,
) -> None:
    for table, rows in changes.items():
        totals[table] += _apply(database, table, layout.tables[table], rows)
    _apply(database, "header", _HEADER["header"], {1: (1, generation, json.dumps(totals), json.dumps(facts))})
    database.execute("COMMIT")


def _apply(database: sqlite3.Connection, table: str, columns: tuple[str, ...], rows: Mapping[int, Row | None]) -> int:
    """Returns by how much the sum of the table's checksums has changed."""
    # An update rewrites only the pages that differ; a replacement would rewrite them all.
    assignments = ", ".join(f"{column} = excluded.{column}" for column in (*columns, "checksum"))
    upsert = f"INSERT INTO {table} VALUES (?, {'?, ' * len(columns)}?) ON CONFLICT (id) DO UPDATE SET {assignments}"
    difference = 0
    for row_id in sorted(rows):
        for (old,) in database.execute(f"SELECT checksum FROM {table} WHERE id = ?", (row_id,)).fetchall():
            if not isinstance(old, int):
                raise DamageError(f"row {row_id} of {table} has no checksum")
            difference -= old
        if (row := rows[row_id]) is None:
            database.execute(f"DELETE FROM {table} WHERE id = ?", (row_id,))
        else:
            checksum = _checksum(row)
            database.execute(upsert, (*row, checksum))
            difference += checksum
    return difference


def _checked(stored: Row, table: str) -> Row:
    if _checksum(stored[:-1]) != stored[-1]:
        raise DamageError(f"row {stored[0]} of {table} fails its checksum")
    return stored[:-1]


def _checksum(row: Row) -> int:
    """CRC-32 of the values' ASCII representation, continued over the bytes that may end the row."""
    if isinstance(row[-1], bytes | memoryview):
        return zlib.crc32(row[-1], zlib.crc32(ascii(row[:-1]).encode()))
    return zlib.crc32(ascii(row).encode())
