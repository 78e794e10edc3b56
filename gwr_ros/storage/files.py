"""What both stores of a model do with their folder."""

import errno
import itertools
import os
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from gwr_ros.errors import ModelError


class UnwritableError(ModelError):
    """A store that may still be read: its folder is read-only, or its disk is full."""


def lock_store(folder: Path) -> BaseFileLock:
    """Create a store's folder and become its only writer, until `release()` or the end of the process."""
    lock = FileLock(folder / "writer.lock", timeout=0, thread_local=False)
    try:
        created = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path in created:
            sync_folder(path.parent)
        if not os.access(folder, os.W_OK):
            raise OSError(errno.EROFS, "the folder is read-only")
        lock.acquire()
    except Timeout:
        raise ModelError(f"{folder} already has a writer; stop it, or use another model folder") from None
    except (FileExistsError, NotADirectoryError):
        raise ModelError(f"{folder} cannot be a model's folder: a file is in the way") from None
    except OSError as error:
        raise UnwritableError(f"cannot write to {folder}: {error.strerror}") from error
    return lock


def sync_folder(folder: Path) -> None:
    """Make the folder's list of files survive a power cut. Windows cannot open a folder, and needs no such step."""
    if os.name == "posix":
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


def require_format(found: int, supported: int, what: object) -> None:
    if found > supported:
        raise ModelError(f"{what} has format version {found}, but this gwr_ros reads up to {supported}; upgrade it")
