"""The memory's folder: the catalogue and a spare copy of it, which every save writes one after the other."""

import logging
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gwr_ros.errors import ModelError
from gwr_ros.memory import database
from gwr_ros.memory.database import Contents, DamageError
from gwr_ros.storage.files import HeldFolder, UnwritableError, set_aside, sync_folder

COPIES = ("catalogue.sqlite", "spare.sqlite")
_log = logging.getLogger(__name__)


class MemoryStore:
    """At most one copy is being written at any time, so the other is always a whole save."""

    def __init__(self, folder: Path, read_only: bool) -> None:
        self.folder, self.notice = folder, ""
        self._lock = None if read_only else HeldFolder(folder)
        self._paths = [folder / name for name in COPIES]
        self._good: list[Path] = []
        """The copies that hold the last save; the others are made again from these."""
        self._damaged: set[Path] = set()
        self._generation = 0

    @property
    def needs_repair(self) -> bool:
        return len(self._good) < len(self._paths)

    @property
    def disk_bytes(self) -> int:
        total = 0
        for path in self._paths:
            with suppress(OSError):
                total += path.stat().st_size
        return total

    def load(self) -> Contents | None:
        """The newest whole save; None if there has never been one."""
        if not any(os.path.lexists(path) for path in self._paths):
            if self.folder.exists() and not os.access(self.folder, os.R_OK | os.X_OK):
                raise ModelError(f"cannot read {self.folder}: a memory is open to its owner only")
            return None
        saves: dict[Path, Contents] = {}
        faults: dict[Path, Exception] = {}
        for path in self._paths:
            try:
                saves[path] = database.read(path, writing=self._lock is not None)
            except (DamageError, OSError) as error:
                faults[path] = error
            if saves and self._lock is None:
                break
        if not saves:
            causes = "; ".join(f"{path.name}: {error}" for path, error in faults.items())
            state = (
                "is damaged" if any(isinstance(error, DamageError) for error in faults.values()) else "is unreadable"
            )
            raise ModelError(
                f"the memory in {self.folder} {state} ({causes}); restore it, or move it away to start anew"
            )
        newest = max(saves.values(), key=lambda save: save.generation)
        self._generation = newest.generation
        self._good = [path for path, save in saves.items() if save.generation == newest.generation]
        for path, fault in faults.items():
            # A kill may leave a transaction that only a writer can undo, or the first save without its second copy.
            unfinished = isinstance(fault, OSError) and self._lock is None
            if not unfinished and (path.exists() or newest.generation > 1):
                self._report(path, fault)
        return newest

    def save(self, changes: Contents) -> None:
        changes.generation = self._generation + 1
        try:
            if self._generation == 0:
                self._replace(self._paths[0], lambda draft: _begin(draft, changes))
                self._good = self._paths[:1]
            else:
                # First, so that there is a copy to fall back on; but a save may fit where a whole copy does not.
                with suppress(OSError):
                    self._repair()
                self._update(changes)
            self._generation = changes.generation
            self._repair()
        except OSError as error:
            raise UnwritableError(f"cannot save the memory in {self.folder}: {error.strerror or error}") from error

    def pictures(self, ids: list[int]) -> dict[int, bytes]:
        """Those that are still stored: the writer may have dropped some since a reader loaded the catalogue."""
        found: dict[int, bytes] = {}
        for path in self._paths:
            if missing := [moment for moment in ids if moment not in found]:
                try:
                    found.update(database.read_pictures(path, missing))
                except DamageError as error:
                    if path in self._good:
                        self._report(path, error)
                except OSError:
                    continue
        return found

    def purge_damaged(self) -> None:
        """Remove the copies that were set aside: they hold what is being forgotten, and nothing that is not saved."""
        for path in (*self.folder.glob("*.sqlite.damaged-*"), *self.folder.glob("*.draft*")):
            path.unlink()

    def close(self) -> None:
        if self._lock is not None:
            self._lock.release()
            self._lock = None

    def _update(self, changes: Contents) -> None:
        for path in list(self._good):
            try:
                database.write(path, changes)
            except DamageError as error:
                if self._good == [path]:
                    raise ModelError(f"cannot save the memory: {path} is damaged ({error}), as is its copy") from error
                self._report(path, error)

    def _repair(self) -> None:
        for path in self._paths:
            if path not in self._good:
                self._replace(path, self._copy_good)
                self._good = list(self._paths)

    def _report(self, path: Path, error: Exception) -> None:
        if self._good != [path]:
            self._damaged.add(path)
            self._good = [other for other in self._good if other != path]
        other = next(other for other in self._paths if other != path)
        self.notice = f"{path} is damaged ({error}); the last good save, in {other.name}, is used"
        _log.warning(self.notice)

    def _copy_good(self, draft: Path) -> None:
        draft.touch(mode=0o600)
        shutil.copyfile(self._good[0], draft)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())

    def _replace(self, path: Path, fill: Callable[[Path], None]) -> None:
        draft = path.with_suffix(".draft")
        try:
            _remove(draft)
            fill(draft)
            if path in self._damaged and path.exists():
                set_aside(path)
            # A journal left by the old file would be played back into the new one.
            Path(f"{path}-journal").unlink(missing_ok=True)
            draft.replace(path)
        finally:
            _remove(draft)
        self._damaged.discard(path)
        sync_folder(self.folder)


def _begin(path: Path, contents: Contents) -> None:
    database.create(path)
    database.write(path, contents)


def _remove(path: Path) -> None:
    for part in (path, Path(f"{path}-journal")):
        part.unlink(missing_ok=True)
