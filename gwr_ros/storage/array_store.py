"""A store of named arrays that survives a crash at any moment, and damage to either of its two files."""

import hashlib
import itertools
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from gwr_ros.arrays import Array, State
from gwr_ros.errors import ModelError
from gwr_ros.storage.array_rows import LAYOUT, MAX_STATE_BYTES, array_row, block_id, blocks_of, join
from gwr_ros.storage.database import FORMAT_VERSION, Row
from gwr_ros.storage.table_store import LostError, TableStore


@dataclass(frozen=True)
class _Saved:
    """Enough of a saved array to tell which blocks of another differ."""

    row: Row
    digests: list[bytes]
    constant: Array | None = None
    """The array itself if it is read-only: met again, it is known to be the same."""


class ArrayStore:
    """Each file holds a whole state. A save updates the older one, so the save before it stays untouched."""

    def __init__(self, folder: Path | str, read_only: bool = False) -> None:
        self.version = FORMAT_VERSION
        """The format of what was loaded last."""
        self._tables = TableStore(Path(folder), LAYOUT, read_only)
        self._read_only = read_only
        self._saved: dict[str, _Saved] | None = None
        self._saving = Lock()

    def __enter__(self) -> "ArrayStore":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        """Where the store is now; a writer follows it when it is renamed."""
        return self._tables.folder

    @property
    def notice(self) -> str:
        """The damage that was last found, and what was done about it."""
        return self._tables.notice

    def load(self) -> State | None:
        """The latest good save, or None if there has been none. Arrays come in the order of their first saving."""
        if self._tables.disk_bytes > 2.5 * MAX_STATE_BYTES:
            raise ModelError(f"{self.folder} is larger than a model can be ({MAX_STATE_BYTES >> 20} MiB)")
        save = self._tables.load()
        if save is None:
            self._saved = {}
            return None
        try:
            state = join(save)
        except (TypeError, ValueError) as error:
            raise ModelError(f"{self.folder} does not hold arrays that can be used: {error}") from error
        self.version = save.version
        rows = [] if self._read_only else save.rows["arrays"]
        self._saved = {row[1]: _Saved(row, [_digest(block) for block in blocks_of(state[row[1]])]) for row in rows}
        return state

    def save(self, state: State, both: bool = False) -> None:
        """Write what changed, atomically and synced. With `both`, no trace of an earlier save stays in any file."""
        size = sum(array.nbytes for array in state.values())
        if size > MAX_STATE_BYTES:
            raise ModelError(f"the model takes {size >> 20} MiB; at most {MAX_STATE_BYTES >> 20} MiB can be saved")
        with self._saving:
            try:
                self._write(state, both)
            except LostError:
                self._write(state, both)

    def close(self) -> None:
        """Bring both files up to the last save, and let the next writer in."""
        with self._saving:
            self._tables.close()

    def _write(self, state: State, both: bool) -> None:
        if self._saved is None:
            self.load()
        before = {} if self._tables.blank else self._saved or {}
        saved, changes = _compare(before, state)
        # Unknown, until the tables have taken the changes: after an interrupt the files are read again.
        self._saved = None
        try:
            self._tables.save({}, changes)
        except ModelError:
            self._saved = saved
            raise
        self._saved = saved
        if both:
            self._tables.erase_traces()


def _compare(before: dict[str, _Saved], state: State) -> tuple[dict[str, _Saved], dict[str, dict[int, Row | None]]]:
    arrays: dict[int, Row | None] = {}
    blocks: dict[int, Row | None] = {}
    free_ids = itertools.count(max((old.row[0] for old in before.values()), default=0) + 1)
    saved = {}
    for name, array in state.items():
        old, constant = before.get(name), None if array.flags.writeable else array
        if old and old.constant is not None and old.constant is constant:
            saved[name] = old
            continue
        array_id, old_digests = (old.row[0], old.digests) if old else (next(free_ids), [])
        saved[name] = new = _Saved(array_row(array_id, name, array), [], constant)
        if old is None or new.row != old.row:
            arrays[array_id] = new.row
        for number, block in enumerate(blocks_of(array)):
            new.digests.append(_digest(block))
            if old_digests[number : number + 1] != new.digests[-1:]:
                # The other file gets the block at the next save, when a writeable array may have changed.
                row_id = block_id(array_id, number)
                blocks[row_id] = (row_id, bytes(block) if constant is None else block)
        blocks |= {block_id(array_id, number): None for number in range(len(new.digests), len(old_digests))}
    for name in before.keys() - state.keys():
        array_id = before[name].row[0]
        arrays[array_id] = None
        blocks |= {block_id(array_id, number): None for number in range(len(before[name].digests))}
    return saved, {"arrays": arrays, "blocks": blocks}


def _digest(block: memoryview) -> bytes:
    return hashlib.sha256(block).digest()
