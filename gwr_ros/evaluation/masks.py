"""The foreground masks that come with the Weizmann videos."""

from functools import lru_cache
from pathlib import Path

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError

MASK_FILES = ("classification_masks.mat", "original_masks.mat")
MASK_FPS = 25


def mask_file(folder: Path) -> Path | None:
    return next((folder / name for name in MASK_FILES if (folder / name).is_file()), None)


@lru_cache(maxsize=1)
def read_masks(path: Path, kind: str = "original_masks") -> dict[str, Array]:
    """Each video's masks as (rows, columns, images), by its stem. Empty if the file has none of this kind."""
    from scipy.io import loadmat

    try:
        return dict(loadmat(path, variable_names=[kind], simplify_cells=True).get(kind, {}))
    except Exception as error:  # SciPy has no one error for a damaged file.
        raise InputError(f"cannot read masks from {path}: {error}") from None


def masks_of(video: Path | None) -> Array | None:
    if video is None or not (path := mask_file(video.parent) or mask_file(video.parent.parent)):
        return None
    return read_masks(path).get(video.stem)
