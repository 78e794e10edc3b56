"""A folder of images as one clip."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from natsort import natsort_key, natsorted, ns

from gwr_ros.sources.image_files import EncodedPicture
from gwr_ros.sources.shots import Shot

_STAMP = re.compile(r"\d+(\.\d+)?")
IN_SUBFOLDERS = "[!.]*/*"
BAG_SUFFIXES = (".bag", ".db3", ".mcap", ".zstd")
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".pnm", ".tif", ".tiff", ".webp")


def files_in(folder: Path, suffixes: Collection[str], pattern: str = "*") -> list[Path]:
    """In numeric order, and without hidden files such as the ._1.jpg that macOS leaves."""
    files = [path for path in folder.glob(pattern) if path.suffix.lower() in suffixes and path.name[0] != "."]
    if all(_STAMP.fullmatch(path.stem) for path in files):
        return sorted(files, key=lambda path: (natsort_key(str(path.parent)), Decimal(path.stem)))
    return natsorted(files, key=lambda path: (str(path.parent), path.stem), alg=ns.IGNORECASE)


@dataclass(frozen=True)
class ImageSequence:
    paths: tuple[Path, ...]
    fps: float

    @classmethod
    def check(cls, paths: list[Path], fps: float) -> "ImageSequence":
        for path in paths:
            EncodedPicture(path).check()
        return cls(tuple(paths), fps)

    @property
    def duration(self) -> float:
        return len(self.paths) / self.fps

    def images_before(self, start: float) -> int:
        return bisect_left(range(len(self.paths)), start, key=lambda index: index / self.fps)

    def read(self, start: float, end: float) -> Iterator[Shot]:
        for index in range(self.images_before(start), self.images_before(end)):
            yield Shot(index / self.fps, EncodedPicture(self.paths[index]))
