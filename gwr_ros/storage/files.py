"""A store's folder: its one writer, and the care that its files need."""

import errno
import itertools
import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from gwr_ros.errors import ModelError


class UnwritableError(ModelError):
    """A store that may still be read: its folder is read-only or gone, or its disk is full."""


class BusyError(ModelError):
    """A store that has another writer."""


class HeldFolder:
    """Creates a folder and is its only writer, until `release()` or the end of the process."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = FileLock(path / "writer.lock", timeout=0, mode=0o600, thread_local=False)
        try:
            created = [folder for folder in (path, *path.parents) if not folder.exists()]
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            for folder in created:
                sync_folder(folder.parent)
            if not os.access(path, os.W_OK):
                raise OSError(errno.EROFS, "the folder is read-only")
            with suppress(PermissionError):  # somebody else's, or on a file system without owners
                path.chmod(0o700)
            self._lock.acquire()
            self._descriptor = os.open(path, os.O_RDONLY)
        except Timeout:
            raise BusyError(f"{path} already has a writer; stop it, or use another model folder") from None
        except (FileExistsError, NotADirectoryError):
            raise ModelError(f"{path} cannot be a model's folder: a file is in the way") from None
        except OSError as error:
            raise UnwritableError(f"cannot write to {path}: {error.strerror}") from error

    def locate(self) -> Path:
        """Where the folder is now: it is followed when it, or a folder above it, is renamed."""
        for path in (self._path, Path(f"/proc/self/fd/{self._descriptor}").resolve()):
            with suppress(OSError):
                if os.path.samestat(path.stat(), os.fstat(self._descriptor)):
                    self._path = path
                    return path
        raise UnwritableError(f"{self._path} was deleted or moved to another disk while in use, so nothing is saved")

    def release(self) -> None:
        os.close(self._descriptor)
        self._lock.release()


def sync_folder(folder: Path) -> None:
    """Make the folder's list of files survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def set_aside(path: Path) -> Path:
    """Keep a damaged SQLite file, with its journals, under a name that nothing writes to."""
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in itertools.count(1))
    kept = next(name for name in names if not name.exists())
    for suffix in ("-journal", "-wal", "-shm", ""):
        part = Path(f"{path}{suffix}")
        if part.exists():
            part.rename(f"{kept}{suffix}")
    sync_folder(path.parent)
    return kept
