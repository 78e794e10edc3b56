"""The derived networks on disk. Losing them costs only the time to derive them again."""

import shutil
from contextlib import suppress
from pathlib import Path

from gwr_ros.arrays import State
from gwr_ros.errors import ModelError
from gwr_ros.storage.array_store import ArrayStore


def read_networks(folder: Path) -> State:
    with suppress(ModelError):
        return ArrayStore(folder, read_only=True).load() or {}
    return {}


class NetworkCache:
    """For the model's one writer."""

    def __init__(self, folder: Path) -> None:
        self._store = ArrayStore(folder)

    def load(self) -> State:
        try:
            return self._store.load() or {}
        except ModelError:
            folder = self._store.folder
            self._store.close()
            shutil.rmtree(folder)
            self._store = ArrayStore(folder)
            return {}

    def save(self, state: State) -> None:
        self._store.save(state)

    def erase(self) -> None:
        self._store.save({}, both=True)

    def close(self) -> None:
        self._store.close()
