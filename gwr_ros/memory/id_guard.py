"""Keeps the ids of episodes and actions from being used again after a crash, although they were never saved."""

import time
from contextlib import suppress
from pathlib import Path

from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.storage.files import sync_folder

_MARKER = "in_use"
_LEAP = 1000
"""More ids than are given out between two saves."""
_IDS_A_SECOND = 100


class IdGuard:
    """A marker file shows that the last writer did not close. Its successor leaps over the ids it may have used."""

    def __init__(self, catalogue: Catalogue, folder: Path) -> None:
        self._tables = (catalogue.episodes, catalogue.actions)
        self._covered = [0, 0]
        """The ids that a successor would leap over."""
        self.after_crash = (folder / _MARKER).exists()
        for table in self._tables:
            table.last_id += _LEAP * self.after_crash
        try:
            (folder / _MARKER).touch(mode=0o600)
            sync_folder(folder)
        except OSError:
            self._marked = False
        else:
            self._marked = True
            if not self.after_crash:
                self.note_saved()

    def note_saved(self) -> None:
        if self._marked:
            self._covered = [table.last_id + _LEAP // 2 for table in self._tables]

    def note_unsaved(self) -> None:
        """While saves fail for long, only the clock can give ids that no successor will."""
        for index, table in enumerate(self._tables):
            if table.last_id >= self._covered[index]:
                table.last_id = max(table.last_id, int(time.time()) * _IDS_A_SECOND)

    def release(self, folder: Path) -> None:
        with suppress(OSError):
            (folder / _MARKER).unlink()
