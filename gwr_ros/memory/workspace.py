"""The catalogue between its users and its folder: who may touch it when, and how it gets onto the disk."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock, RLock
from typing import Any
from zipfile import BadZipFile

from gwr_ros.errors import ModelError
from gwr_ros.memory import budget, corrections, forgetting, rows
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.episodes import Forgotten
from gwr_ros.memory.id_guard import IdGuard
from gwr_ros.memory.recorder import Recorder
from gwr_ros.memory.reminders import reminders
from gwr_ros.memory.selection import Selection
from gwr_ros.memory.settings import MemorySettings
from gwr_ros.memory.views import PRESETS
from gwr_ros.storage.database import Save
from gwr_ros.storage.files import UnwritableError
from gwr_ros.storage.model import memory_folder
from gwr_ros.storage.table_store import TableStore

_MAX_BACKLOG = 50
_QUIET_SECONDS = 600.0
"""While nothing happens, an episode may grow by so much before its new end is worth a write."""


class Workspace:
    """`submit` neither touches the disk nor waits for a recall or a save on another thread."""

    settings: MemorySettings
    recorder: Recorder
    _catalogue: Catalogue

    def __init__(
        self, folder: Path | None, settings: MemorySettings | None, read_only: bool, must_write: bool, **overrides: Any
    ) -> None:
        self.disk = RLock()
        """Taken before the catalogue by whoever needs both."""
        self.store: TableStore | None = None
        self.save_error = ""
        self._read_only, self._closed, self._refusal = read_only, False, ""
        self._unsaved = self._erasing = self._has_observed = False
        self._working = Lock()
        self._backlog: deque[Callable[[], None]] = deque()
        self._saved_seconds = 0.0
        self._additions: list[int] = []
        if folder is not None:
            try:
                self.store = TableStore(folder, rows.LAYOUT, read_only)
            except UnwritableError as error:
                if must_write:
                    raise
                self.store, self._refusal = TableStore(folder, rows.LAYOUT, read_only=True), str(error)
        try:
            self._open(self.store.load() if self.store else None, settings, overrides)
            self._ids = IdGuard(self._catalogue, self.store.folder) if self.store and not read_only else None
            if self.store:
                self._catch_up_at_start(self.store.folder, must_write)
        except BaseException:
            if self.store:
                self.store.close()
            raise

    def require_writer(self) -> None:
        if self._read_only or self._closed:
            raise ModelError(f"this memory is {'closed' if self._closed else 'open for reading only'}")

    def submit(self, work: Callable[[], None]) -> None:
        """Do it now or, if another thread is using the catalogue, leave it to whoever comes next."""
        self.require_writer()
        self._backlog.append(work)
        if self._working.acquire(blocking=len(self._backlog) > _MAX_BACKLOG):
            try:
                self._catch_up()
            finally:
                self._working.release()

    @contextmanager
    def current(self) -> Iterator[Catalogue]:
        with self._working:
            self._catch_up()
            yield self._catalogue

    def reader(self, table: str, ids: list[int]) -> Callable[[], dict[int, bytes]]:
        """A function that gets these pictures or films. Make it with the catalogue in hand, and call it without."""
        unsaved = self._catalogue.unsaved[table]
        found = {row_id: unsaved[row_id] for row_id in ids if row_id in unsaved}

        def read() -> dict[int, bytes]:
            if self.store and (saved := [row_id for row_id in ids if row_id not in found]):
                with self.disk:
                    found.update(dict(self.store.fetch(table, saved).values()))
            return found

        return read

    def configure(self, changes: dict[str, Any]) -> None:
        self.require_writer()
        with self.current():
            self.settings = self.settings.continued(changes)
            self.recorder.key_frames.store_pictures = self.settings.store_pictures
            if not self.settings.store_pictures:
                self.recorder.filming.discard()
            self._unsaved = True
        self.save(both=True)

    def remove(self, selection: Selection) -> Forgotten:
        with self.disk, self.current() as catalogue:
            recorder = self.recorder
            recorder.filming.close()
            forgotten = forgetting.forget(
                catalogue, selection, lambda ids: self.reader("films", ids)(), recorder.follow
            )
            if forgotten:
                recorder.drop_impressions()
                self._unsaved = self._erasing = True
        return forgotten

    def correct(self, changes: list[corrections.Correction]) -> None:
        if changes:
            with self.disk, self.current() as catalogue:
                self.recorder.filming.close()
                for change in changes:
                    corrections.apply(catalogue, change)
                catalogue.drop_orphans()
                self._unsaved = self._erasing = True

    def save(self, routine: bool = False, both: bool = False, closing: bool = False) -> None:
        if self._read_only or self._closed:
            return
        with self.disk:
            with self.current() as catalogue:
                if closing:
                    self.recorder.finish()
                elif not routine:
                    self.recorder.filming.close()
                if budget.expire_pictures(catalogue, self.settings.picture_days, time.time()):
                    self._unsaved = self._erasing = True
                # The stream's working state is large and of no use after a crash, so only the closing save holds it.
                keeps_stream = closing and self._has_observed
                if self.store is None or not (keeps_stream or self._unsaved) or (routine and self._is_quiet()):
                    return
                changes = rows.take_changes(
                    catalogue, self.recorder.state() if keeps_stream else None, self.store.blank
                )
                facts, erasing = rows.facts_of(catalogue, self.settings), self._erasing
                self._unsaved, self._saved_seconds = False, self._seconds()
            try:
                if self._refusal:
                    raise UnwritableError(self._refusal)
                self.store.save(facts, changes, both)
                if erasing:
                    self.store.erase_traces()
            except BaseException as error:
                self.save_error = str(error)
                with self.current():
                    rows.put_back(catalogue, changes)
                    self._unsaved, self._saved_seconds = True, -float("inf")
                    if self._ids:
                        self._ids.note_unsaved()
                raise
            with self.current():
                rows.confirm(catalogue, changes)
                self._erasing, self.save_error = False, ""
                if self._ids:
                    self._ids.note_saved()

    def close(self) -> None:
        with self.disk:
            try:
                self.save(both=True, closing=True)
                if self.store and self._ids and not self._closed:
                    self._ids.release(self.store.folder)
            finally:
                self._closed = True
                if self.store:
                    self.store.close()

    def _open(self, saved: Save | None, settings: MemorySettings | None, overrides: dict[str, Any]) -> None:
        try:
            stored = MemorySettings(**saved.facts["settings"]) if saved else MemorySettings()
        except (LookupError, TypeError, ValueError) as error:
            raise ModelError(f"the memory's stored settings cannot be used: {error}") from error
        self.settings = settings = (settings or stored).overridden(overrides)
        if saved and settings.memory_preset != stored.memory_preset:
            raise ModelError(
                f"memory_preset is {settings.memory_preset}, but the stored memory has {stored.memory_preset}"
            )
        held = len(saved.rows["moments"]) if saved else 0
        self._catalogue = Catalogue(PRESETS[settings.memory_preset], max(settings.max_moments, held) + 64)
        self.recorder = Recorder(self._catalogue)
        self.recorder.key_frames.store_pictures = settings.store_pictures
        try:
            if saved and (stream := rows.restore(self._catalogue, saved)):
                self.recorder.restore(stream)
        except (LookupError, TypeError, ValueError, BadZipFile) as error:
            raise ModelError(f"the stored memory is not one that this gwr_ros can use: {error!r}") from error
        self._unsaved = settings != stored or bool(self.store and self.store.needs_repair)
        if budget.expire_pictures(self._catalogue, settings.picture_days, time.time()):
            self._unsaved = self._erasing = True

    def _catch_up_at_start(self, folder: Path, must_write: bool) -> None:
        """Forget what was asked for meanwhile. That, a switch, a migration or a leap of the ids is saved at once."""
        model = folder.parent
        notes = reminders(model, "memory") if folder == memory_folder(model) else []
        for note in notes:
            if selection := note.selection(self._catalogue.spellings.values()):
                self.remove(selection)
            # A kill may have come between an earlier removal and the cleaning of the files.
            self._erasing = True
        if self._ids and (self._unsaved or notes or self._ids.after_crash or self._refusal):
            self._unsaved = True
            with suppress(*(() if must_write else (UnwritableError,))):
                self.save(both=True)
                for note in notes:
                    note.discard(model)

    def _catch_up(self) -> None:
        for _ in range(len(self._backlog)):
            self._unsaved = self._has_observed = True
            self._backlog.popleft()()
            if self._additions != (additions := [table.last_id for table in self._catalogue.tables.values()]):
                self._additions = additions
                budget.make_room(self._catalogue, self.settings)

    def _is_quiet(self) -> bool:
        """Whether nothing is unsaved but that the open episode has grown a little."""
        tables = self._catalogue.tables.values()
        changed = sum(len(table.changed) + len(table.removed) for table in tables)
        only_longer = changed == len(self._catalogue.episodes.changed) <= 1 and not self._erasing
        return only_longer and self._seconds() - self._saved_seconds < _QUIET_SECONDS

    def _seconds(self) -> float:
        return float((self._catalogue.episodes["end"] - self._catalogue.episodes["start"]).sum())
