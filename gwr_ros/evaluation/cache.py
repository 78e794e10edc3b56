"""Keep the front end's output on disk from one run to the next."""

import pickle
from functools import cache, partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar, cast

import joblib

from gwr_ros.sources import Clip

T = TypeVar("T")
_PACKAGE = Path(__file__).parents[1]
_SEEING_CODE = ("frames.py", "vision/**/*.py", "sources/**/*.py", "evaluation/*.py")


def cached(job: partial[T], folder: Path) -> T:
    """The result of a job on one clip or several; worked out anew if its arguments, their files or the code change."""
    clips = [job.args[0]] if isinstance(job.args[0], Clip) else job.args[0]
    stats = (path.stat() for clip in clips for path in (clip.path, clip.boxes) if path)
    files = [(stat.st_size, stat.st_mtime_ns) for stat in stats]
    path = folder / f"{joblib.hash((job.func.__name__, job.args, files, _code_hash()))}.pickle"
    if path.exists():
        return cast(T, pickle.loads(path.read_bytes()))
    result = job()
    # Owner-only, as it holds pictures of people; renamed when whole, as other runs may share the folder.
    with NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
    Path(file.name).replace(path)
    return result


@cache
def _code_hash() -> str:
    return str(joblib.hash([path.read_bytes() for pattern in _SEEING_CODE for path in sorted(_PACKAGE.glob(pattern))]))
