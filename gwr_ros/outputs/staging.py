"""An output appears whole or not at all, and never in place of something else."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gwr_ros.errors import GwrError, InputError


@contextmanager
def staged(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """A path of the same name to write to, moved into place if all goes well. A folder is never overwritten."""
    if path.is_dir() or (path.exists() and not overwrite):
        raise InputError(f"{path} exists already; choose another name" + ("" if path.is_dir() else ", or --overwrite"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(prefix=".gwr-", dir=path.parent)
    except OSError as error:
        raise GwrError(f"cannot write {path}: {error.strerror}") from None
    with scratch as folder:
        yield Path(folder, path.name)
        Path(folder, path.name).replace(path)
