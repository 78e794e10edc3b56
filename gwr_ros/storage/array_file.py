"""One SQLite file that holds one saved state, cut into blocks. docs/model.md describes the format."""

import hashlib
import json
import os
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gwr_ros.arrays import State
from gwr_ros.errors import ModelError
from gwr_ros.storage.files import require_format, sync_folder

FORMAT_VERSION = 1
MAX_STATE_BYTES = 2**30
_BLOCK_BYTES = 2**16
"""A block is the unit of comparison; within one, SQLite itself rewrites only the pages that differ."""
_BUSY_SECONDS = 20
_PLAIN_KINDS = "biufSU"
_SCHEMA = f"""
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE save (generation INTEGER NOT NULL, layout TEXT NOT NULL, checksum BLOB NOT NULL);
    CREATE TABLE blocks (array TEXT NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (array, number));
    INSERT INTO save VALUES (0, '', x'');
"""

Blocks = dict[tuple[str, int], memoryview]


class DamageError(Exception):
    """The file does not hold what was saved."""


@dataclass(frozen=True)
class Contents:
    """What a state consists of: enough to tell which blocks of another one differ."""

    layout: str
    digests: dict[tuple[str, int], bytes]

    @classmethod
    def of(cls, layout: str, blocks: Blocks) -> "Contents":
        return cls(layout, {key: hashlib.sha256(block).digest() for key, block in blocks.items()})

    def checksum(self, generation: int) -> bytes:
        digests = b"".join(self.digests[key] for key in sorted(self.digests))
        return hashlib.sha256(f"{generation}{self.layout}".encode() + digests).digest()


def cut(state: State) -> tuple[Contents, Blocks]:
    size = sum(array.nbytes for array in state.values())
    if size > MAX_STATE_BYTES:
        raise ModelError(f"the model takes {size >> 20} MiB; at most {MAX_STATE_BYTES >> 20} MiB can be saved")
    blocks = {}
    for name, array in state.items():
        if array.dtype.kind not in _PLAIN_KINDS:
            raise TypeError(f"{name} holds {array.dtype}; only numbers and text can be saved")
        data = np.ravel(array).view(np.uint8).data
        for number, start in enumerate(range(0, len(data), _BLOCK_BYTES)):
            blocks[name, number] = data[start : start + _BLOCK_BYTES]
    layout = json.dumps({name: [array.dtype.str, array.shape] for name, array in state.items()})
    return Contents.of(layout, blocks), blocks


class ArrayFile:
    """Remembers what its file holds, so that a write changes only what differs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.generation = 0
        self.contents: Contents | None = None
        """None while the file is missing, damaged or unread."""
        self._attempt: tuple[int, Contents] | None = None

    def read(self, writer: bool) -> State | None:
        """The saved state. None if a write was cut short, which only a writer may roll back."""
        self.generation, self.contents = 0, None
        if not os.access(self.path, os.R_OK):
            raise ModelError(f"cannot read {self.path}: permission denied")
        if self.path.stat().st_size > 2 * MAX_STATE_BYTES:
            raise ModelError(f"{self.path} is larger than a model can be ({MAX_STATE_BYTES >> 20} MiB)")
        try:
            with closing(_connect(self.path, "rw" if writer else "ro")) as database:
                database.execute("BEGIN")
                require_format(database.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION, self.path)
                generation, layout, checksum = database.execute("SELECT * FROM save").fetchone()
                blocks = {(name, n): memoryview(data) for name, n, data in database.execute("SELECT * FROM blocks")}
                verdict = database.execute("PRAGMA integrity_check(1)").fetchone()[0]
            contents = Contents.of(layout, blocks)
            if contents.checksum(generation) != checksum or verdict != "ok":
                raise DamageError("its checksum does not match" if verdict == "ok" else "its structure is broken")
            state = _join(layout, blocks)
        except (sqlite3.DatabaseError, TypeError, ValueError) as error:
            if "is locked" in str(error):
                raise ModelError(f"cannot read {self.path}: another program keeps it locked") from error
            if isinstance(error, sqlite3.OperationalError) and not writer and Path(f"{self.path}-journal").exists():
                return None
            raise DamageError(str(error)) from error
        self.generation, self.contents = generation, contents
        return state

    def update(self, generation: int, contents: Contents, blocks: Blocks) -> None:
        """Change the file in one transaction."""
        if self.contents is None or not self.path.exists():
            raise DamageError("it is missing")
        try:
            with closing(_connect(self.path, "rw")) as database:
                database.execute("BEGIN IMMEDIATE")
                found = database.execute("SELECT checksum FROM save").fetchall()
                # An interrupt may have come between the last commit and its record here.
                if self._attempt and found == [(self._attempt[1].checksum(self._attempt[0]),)]:
                    self.generation, self.contents = self._attempt
                elif found != [(self.contents.checksum(self.generation),)]:
                    raise DamageError("something else has changed it")
                self._attempt = generation, contents
                _commit(database, generation, self.contents, contents, blocks)
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError) and "no such" not in str(error):
                raise
            raise DamageError(str(error)) from error
        self.generation, self.contents = generation, contents

    def create(self, generation: int, contents: Contents, blocks: Blocks) -> None:
        """Write the file under another name first, so that an empty one can only mean damage."""
        draft = self.path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        try:
            with closing(_connect(draft, "rwc")) as database:
                database.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA}")
                _commit(database, generation, Contents("", {}), contents, blocks)
            Path(f"{self.path}-journal").unlink(missing_ok=True)
            self.generation, self.contents = generation, contents
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)
        sync_folder(self.path.parent)


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode={mode}"
    database = sqlite3.connect(address, timeout=_BUSY_SECONDS, isolation_level=None, uri=True)
    try:
        # EXTRA syncs the folder too; secure_delete leaves nothing of a forgotten label in free pages.
        database.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
    except BaseException:
        database.close()
        raise
    return database


def _commit(database: sqlite3.Connection, generation: int, old: Contents, new: Contents, blocks: Blocks) -> None:
    database.executemany("DELETE FROM blocks WHERE array = ? AND number = ?", old.digests.keys() - new.digests.keys())
    for key, digest in new.digests.items():
        if key not in old.digests:
            database.execute("INSERT INTO blocks VALUES (?, ?, ?)", (*key, blocks[key]))
        elif digest != old.digests[key]:
            database.execute("UPDATE blocks SET data = ? WHERE array = ? AND number = ?", (blocks[key], *key))
    save = (generation, new.layout, new.checksum(generation))
    database.execute("UPDATE save SET generation = ?, layout = ?, checksum = ?", save)
    database.execute("COMMIT")


def _join(layout: str, blocks: Blocks) -> State:
    parts = defaultdict(list)
    for key in sorted(blocks):
        parts[key[0]].append(blocks[key])
    state = {}
    for name, (dtype, shape) in json.loads(layout).items():
        if np.dtype(dtype).kind not in _PLAIN_KINDS:
            raise DamageError(f"{name} is neither numbers nor text")
        state[name] = np.frombuffer(bytearray().join(parts[name]), dtype).reshape(shape)
    return state
