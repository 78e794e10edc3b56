"""A store of named arrays that survives a crash at any moment, and damage to either of its two files."""

import logging
import sqlite3
from pathlib import Path
from threading import Lock

from gwr_ros.arrays import State
from gwr_ros.errors import ModelError
from gwr_ros.storage.array_file import ArrayFile, Blocks, Contents, DamageError, cut
from gwr_ros.storage.files import UnwritableError, lock_store, set_aside

_FILE_NAMES = ("a.sqlite3", "b.sqlite3")
_log = logging.getLogger(__name__)


class ArrayStore:
    """Each file holds a whole state. A save updates the older one, so the save before it stays untouched."""

    def __init__(self, folder: Path | str, read_only: bool = False) -> None:
        self.folder = Path(folder)
        self.notice = ""
        """The damage that was last found, and what was done about it."""
        self._files = [ArrayFile(self.folder / name) for name in _FILE_NAMES]
        self._writer = None if read_only else lock_store(self.folder)
        self._loaded = False
        self._saving = Lock()

    def __enter__(self) -> "ArrayStore":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load(self) -> State | None:
        """The latest good save, or None if there has been none."""
        states, faults, missing = {}, [], []
        for file in self._files:
            try:
                if not file.path.exists():
                    missing.append(f"{file.path} is missing")
                elif (state := file.read(writer=self._writer is not None)) is not None:
                    states[file.generation] = state
            except DamageError as error:
                faults.append(f"{file.path} is damaged ({error})")
            except OSError as error:
                raise ModelError(f"cannot read {file.path}: {error.strerror}") from error
        if not states and len(missing) < len(self._files):
            causes = "; ".join(faults + missing) or f"{self.folder} is damaged"
            raise ModelError(f"{causes}. No good save is left; restore a backup, or use another model folder")
        self._loaded = True
        if not states:
            return None
        latest = max(states)
        # The second file is only written after the first.
        if faults := faults + (missing if latest > 1 else []):
            self._report(f"{faults[0]}; using the last good save, number {latest}")
        return states[latest]

    def save(self, state: State, both: bool = False) -> None:
        """Write what changed, atomically and synced. With `both`, no earlier save stays behind."""
        contents, blocks = cut(state)
        with self._saving:
            if self._writer is None:
                raise ModelError(f"{self.folder} is not open for writing")
            if not self._loaded:
                self.load()
            for file in self._files:
                if not file.path.exists():
                    file.generation, file.contents = 0, None
            older, newer = sorted(self._files, key=lambda file: file.generation)
            for file in (older, newer) if both or newer.contents is None else (older,):
                if older.contents != contents or newer.contents != contents:
                    self._write(file, max(older.generation, newer.generation) + 1, contents, blocks)

    def close(self) -> None:
        with self._saving:
            if self._writer is not None:
                self._writer.release()
                self._writer = None

    def _write(self, file: ArrayFile, generation: int, contents: Contents, blocks: Blocks) -> None:
        try:
            try:
                file.update(generation, contents, blocks)
            except DamageError:
                file.generation, file.contents = 0, None
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if file.path.exists():
                    self._report(f"{file.path} was damaged; it is kept as {set_aside(file.path).name} and written anew")
                file.create(generation, contents, blocks)
        except (OSError, sqlite3.Error) as error:
            raise UnwritableError(f"cannot save to {self.folder}: {_cause(error)}; the last save stays") from error

    def _report(self, notice: str) -> None:
        self.notice = notice
        _log.warning(notice)


def _cause(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
