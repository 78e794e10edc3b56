"""Tables that survive a crash at any moment, and damage to either of the two files that hold them."""

import logging
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gwr_ros.errors import ModelError
from gwr_ros.storage import database
from gwr_ros.storage.database import FORMAT_VERSION, Changes, DamageError, Layout, Row, Save
from gwr_ros.storage.files import HeldFolder, UnwritableError, set_aside, sync_folder
from gwr_ros.storage.scrubbing import scrub

_LEFTOVERS = ("*.sqlite*.damaged-*", "*.draft*", "?.new*")
_log = logging.getLogger(__name__)


class LostError(ModelError):
    """Both files were damaged while the store was in use. It is `blank` again."""


@dataclass
class _Copy:
    name: str
    generation: int = 0
    """Zero if the file is of no use: missing, damaged, out of date or in an old format."""
    pending: dict[str, dict[int, Row | None]] = field(default_factory=dict)
    """What has changed since that generation."""
    damaged: bool = False


class TableStore:
    """Each file holds a whole save, and one is written at a time. Call `load` first, and from one thread at a time."""

    def __init__(self, folder: Path, layout: Layout, read_only: bool = False) -> None:
        self.notice = ""
        """The damage that was last found, and what was done about it."""
        self._folder, self._layout = folder, layout
        self._held = None if read_only else HeldFolder(folder)
        self._copies = [_Copy(name) for name in layout.files]
        """The one to be written next comes first."""
        self._generation = 0
        self._facts: dict[str, Any] = {}

    @property
    def folder(self) -> Path:
        if self._held is not None:
            with suppress(UnwritableError):  # the next save names it
                self._folder = self._held.locate()
        return self._folder

    @property
    def blank(self) -> bool:
        """Whether there is no save to build on, so that the next one must be given every row."""
        return not any(copy.generation for copy in self._copies)

    @property
    def needs_repair(self) -> bool:
        """Whether a save would write a file anew, even without changes."""
        return not all(copy.generation for copy in self._copies)

    @property
    def disk_bytes(self) -> int:
        total = 0
        for copy in self._copies:
            with suppress(OSError):
                total += self._path(copy).stat().st_size
        return total

    def load(self) -> Save | None:
        """The latest whole save; None if there has never been one."""
        if self.folder.exists() and not os.access(self.folder, os.R_OK | os.X_OK):
            raise ModelError(f"cannot read {self.folder}: permission denied; a model is open to its owner only")
        self._copies = [_Copy(name) for name in self._layout.files]
        if not any(os.path.lexists(self._path(copy)) for copy in self._copies):
            return None
        faults: dict[str, Exception] = {}
        latest = self._read_latest(faults)
        if latest is None:
            causes = "; ".join(self._describe(copy, faults[copy.name]) for copy in self._copies)
            raise ModelError(f"{causes}. No good save is left; restore a backup, or use another model folder")
        self._generation, self._facts = latest.generation, latest.facts
        for copy in self._copies:
            fault = faults.get(copy.name)
            # A kill may leave a transaction that only a writer can undo, or the first save without its second file.
            unfinished = isinstance(fault, OSError) and self._held is None
            unborn = (latest.generation, copy.name, self._path(copy).exists()) == (1, self._layout.files[1], False)
            if fault and not unfinished and not unborn:
                self._condemn(copy, fault)
        return latest

    def save(self, facts: dict[str, Any], changes: Changes, both: bool = False) -> None:
        """Write to the file whose turn it is, or to `both`. If that fails, the next save makes up for it."""
        if self._held is None:
            raise ModelError(f"{self.folder} is not open for writing")
        if self.blank or facts != self._facts or any(changes.values()):
            self._generation, self._facts = self._generation + 1, facts
            for copy in self._usable():
                for table, rows in changes.items():
                    copy.pending.setdefault(table, {}).update(rows)
        self._held.locate()
        try:
            if self.blank:
                self._begin(changes)
            else:
                # First, so that there is a file to fall back on; but a save may fit where a whole copy does not.
                with suppress(OSError):
                    self._repair()
                self._update(both)
            self._repair()
        except OSError as error:
            raise self._unwritable(error) from error

    def erase_traces(self) -> None:
        """Leave nothing but the last save in any file of the folder."""
        self.save(self._facts, {}, both=True)
        try:
            for copy in self._usable():
                try:
                    scrub(self._path(copy))
                except DamageError as error:
                    self._condemn(copy, error)
                    self._repair()
                    return self.erase_traces()
            for pattern in _LEFTOVERS:
                for path in self.folder.glob(pattern):
                    path.unlink()
            sync_folder(self.folder)
        except OSError as error:
            raise self._unwritable(error) from error

    def fetch(self, table: str, ids: Iterable[int]) -> dict[int, Row]:
        """Those of the rows that are stored: the writer may have removed some since a reader loaded the rest."""
        found: dict[int, Row] = {}
        missing = set(ids)
        for copy in reversed(self._copies):
            try:
                found |= database.fetch(self._path(copy), table, missing) if missing else {}
            except DamageError as error:
                if not self.needs_repair:
                    self._condemn(copy, error)
            except OSError:
                continue
            missing -= found.keys()
        return found

    def close(self) -> None:
        """Bring both files up to date, so that damage to one loses nothing, and let the next writer in."""
        if self._held is None:
            return
        try:
            if any(copy.generation < self._generation for copy in self._usable()):
                with suppress(ModelError):  # whatever was saved is in the other file
                    self.save(self._facts, {}, both=True)
        finally:
            self._held.release()
            self._held = None

    def _read_latest(self, faults: dict[str, Exception]) -> Save | None:
        layout, writing = self._layout, self._held is not None
        ages = {}
        for copy in self._copies:
            try:
                ages[copy.name] = database.peek(self._path(copy), layout, writing)
            except (DamageError, OSError) as error:
                faults[copy.name] = error
        self._copies.sort(key=lambda copy: ages.get(copy.name, (0, 0)))
        latest = None
        for copy in self._copies[::-1]:
            if copy.name in faults or (latest and not writing):
                continue
            tables = set() if latest else layout.tables.keys() - layout.on_demand
            try:
                save = database.read(self._path(copy), layout, tables, thorough=writing)
            except (DamageError, OSError) as error:
                faults[copy.name] = error
                continue
            latest = latest or save
            if (save.version, save.generation) == (FORMAT_VERSION, latest.generation):
                copy.generation = save.generation
        self._copies.sort(key=lambda copy: copy.name not in faults)
        return latest

    def _begin(self, rows: Changes) -> None:
        copy = self._copies[0]
        self._replace(copy, lambda draft: database.create(draft, self._layout, self._generation, self._facts, rows))
        copy.generation = self._generation

    def _update(self, both: bool) -> None:
        for copy in sorted(self._usable(), key=lambda copy: copy.generation):
            if not both and any(other.generation == self._generation for other in self._copies):
                return
            if copy.generation == self._generation:
                continue
            try:
                path = self._path(copy)
                database.update(path, self._layout, copy.generation, self._generation, self._facts, copy.pending)
            except DamageError as error:
                self._condemn(copy, error)
            else:
                copy.generation, copy.pending = self._generation, {}

    def _repair(self) -> None:
        """Make a file that is of no use anew from the other."""
        for copy in self._usable():
            if not self._path(copy).exists():
                self._condemn(copy, DamageError("it is missing"))
        broken, source = sorted(self._copies, key=lambda copy: copy.generation)
        if source.generation and not broken.generation:
            try:
                self._replace(broken, lambda draft: self._duplicate(source, draft))
            except DamageError as error:
                self._condemn(source, error)
            else:
                broken.pending = {table: dict(rows) for table, rows in source.pending.items()}
                broken.generation = source.generation
        if self.blank:
            raise LostError(f"cannot save to {self.folder}: both of its files were damaged while in use")

    def _duplicate(self, source: _Copy, draft: Path) -> None:
        draft.touch(mode=0o600)
        shutil.copyfile(self._path(source), draft)
        database.read(draft, self._layout, (), thorough=True)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())

    def _replace(self, copy: _Copy, fill: Callable[[Path], None]) -> None:
        """Write the file under another name first, so that it is whole at every moment."""
        path = self._path(copy)
        draft = path.with_suffix(".draft")
        try:
            _remove(draft)
            fill(draft)
            if copy.damaged and path.exists():
                set_aside(path)
            # A journal left by the old file would be played back into the new one.
            Path(f"{path}-journal").unlink(missing_ok=True)
            draft.replace(path)
        finally:
            _remove(draft)
        copy.damaged = False
        sync_folder(path.parent)

    def _condemn(self, copy: _Copy, fault: Exception) -> None:
        copy.generation, copy.pending, copy.damaged = 0, {}, True
        self.notice = f"{self._describe(copy, fault)}; the last good save, in the other file, is used"
        _log.warning(self.notice)

    def _describe(self, copy: _Copy, fault: Exception) -> str:
        path = self._path(copy)
        if not path.exists():
            return f"{path} is missing"
        if not os.access(path, os.R_OK):
            return f"cannot read {path}: permission denied"
        return f"{path} is {'damaged' if isinstance(fault, DamageError) else 'unreadable'} ({fault})"

    def _unwritable(self, error: OSError) -> UnwritableError:
        return UnwritableError(f"cannot save to {self.folder}: {error.strerror or error}; the last save stays")

    def _usable(self) -> list[_Copy]:
        return [copy for copy in self._copies if copy.generation]

    def _path(self, copy: _Copy) -> Path:
        return self.folder / copy.name


def _remove(path: Path) -> None:
    for part in (path, Path(f"{path}-journal")):
        part.unlink(missing_ok=True)
