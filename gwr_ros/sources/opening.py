"""Tell what kind of source each argument is, and check all of them before any is read."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from gwr_ros.errors import InputError
from gwr_ros.frames import FRAME_PERIOD, MAX_GAP
from gwr_ros.labels import clean_label
from gwr_ros.sources.box_runs import load_boxes
from gwr_ros.sources.clip import Clip, NumberedReader, Reader
from gwr_ros.sources.clip_lists import clip_list_entries
from gwr_ros.sources.datasets import dataset_entries
from gwr_ros.sources.detections import PERSON_CLASSES
from gwr_ros.sources.feature_files import FeatureFile, check_column_order
from gwr_ros.sources.folders import BAG_SUFFIXES, IMAGE_SUFFIXES, IN_SUBFOLDERS, ImageSequence, files_in
from gwr_ros.sources.listing import Entry
from gwr_ros.sources.skips import raise_faults
from gwr_ros.sources.tables import read_text

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
MAX_FPS = 1000.0
_DATASET_LIST = "clips.csv"
_CAMERA = re.compile(r"(?:/dev/video)?(\d{1,3})")


def open_clips(
    sources: Iterable[str | Path],
    *,
    label: str | None = None,
    fps: float | None = None,
    topic: str | None = None,
    boxes: str | Path | None = None,
    person_classes: Collection[str] = PERSON_CLASSES,
) -> list[Clip]:
    """The clips of these sources, in order.

    `label` replaces the sources' own labels, `fps` is the rate of image folders and feature files,
    and `topic` picks the camera in bags. `boxes` is the boxes file of a single source, or a folder that has
    `<source's stem>.txt` for each. `person_classes` picks the people among a bag's detections.
    Raises `InputError`, naming the files that cannot be read.
    """
    if isinstance(sources, str | Path):
        sources = [sources]
    if fps is not None and not 1 / MAX_GAP <= fps <= MAX_FPS:
        raise InputError(f"fps must be between {1 / MAX_GAP:g} and {MAX_FPS:g}, not {fps:g}")
    opener = _Opener(clean_label(label), fps or 1 / FRAME_PERIOD, topic, tuple(person_classes))
    entries = [entry for source in sources for entry in _entries(str(source))]
    clips, faults = [], []
    for entry in entries if boxes is None else _given_boxes(entries, Path(boxes)):
        try:
            clips.append(opener.clip(entry))
        except (InputError, OSError) as error:
            faults.append(f"{entry.place}: {error}" if entry.place else str(error))
    raise_faults(faults)
    check_column_order([clip.reader for clip in clips if isinstance(clip.reader, FeatureFile)])
    return clips


def _given_boxes(entries: list[Entry], boxes: Path) -> list[Entry]:
    files: dict[Path, Path] = {}
    given = []
    for entry in entries:
        stem = entry.path.resolve().name if entry.path.is_dir() else entry.path.stem
        file = boxes / f"{stem}.txt" if boxes.is_dir() else boxes
        if (first := files.setdefault(file, entry.path)).resolve() != entry.path.resolve():
            raise InputError(
                f"{file} cannot hold the boxes of both {first} and {entry.path}: "
                "give a folder with <name>.txt for each source, or a clip list with a `boxes` column"
            )
        given.append(replace(entry, boxes=file))
    return given


def _entries(source: str) -> list[Entry]:
    if not source:
        raise InputError("a source's name is empty")
    path = Path(source)
    try:
        if path.is_dir():
            return _folder_entries(path) or [Entry(source, path)]
        if path.suffix.lower() in TABLE_SUFFIXES and path.is_file():
            return clip_list_entries(path, read_text(path)) or [Entry(source, path)]
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None
    return [Entry(source, path)]


def _folder_entries(folder: Path) -> list[Entry]:
    """Empty if the folder is itself one clip: a bag, or images."""
    if files_in(folder, BAG_SUFFIXES):
        return []
    if (folder / _DATASET_LIST).is_file():
        return _entries(str(folder / _DATASET_LIST))
    videos, images = dataset_entries(folder), files_in(folder, IMAGE_SUFFIXES)
    if videos or images:
        return videos if len(videos) >= len(images) else []
    nested = files_in(folder, BAG_SUFFIXES + IMAGE_SUFFIXES, IN_SUBFOLDERS)
    return [Entry(str(subfolder), subfolder) for subfolder in dict.fromkeys(file.parent for file in nested)]


class _Opener:
    """Checks each file once, however many clips are cut from it. Each kind imports its own library."""

    def __init__(self, label: str | None, fps: float, topic: str | None, person_classes: tuple[str, ...]) -> None:
        self._label, self._fps, self._topic, self._person_classes = label, fps, topic, person_classes
        self._readers: dict[Path, Reader] = {}

    def clip(self, entry: Entry) -> Clip:
        if entry.path not in self._readers:
            self._readers[entry.path] = self._reader(entry)
        reader = self._readers[entry.path]
        if entry.start and entry.start >= (reader.duration or math.inf):
            raise InputError(f"{entry.name} lasts {reader.duration:g} s, so no clip starts at {entry.start:g} s")
        if entry.boxes is not None:
            if not isinstance(reader, NumberedReader):
                raise InputError(f"a boxes file goes with recorded images, and {entry.name} has none")
            load_boxes(entry.boxes)
        name = entry.name.encode(errors="replace").decode()  # A file's name may hold bytes that are not text.
        label = self._label or entry.label
        return Clip(name, reader, label, entry.subject, entry.start, entry.end, entry.path, entry.boxes)

    def _reader(self, entry: Entry) -> Reader:
        path, suffix = entry.path, entry.path.suffix.lower()
        if (camera := _CAMERA.fullmatch(entry.name)) and not (entry.place or path.is_dir() or path.is_file()):
            from gwr_ros.sources.camera import Camera

            return Camera.check(int(camera[1]))
        if not path.exists():
            raise InputError(f"{path} does not exist")
        if files_in(path, BAG_SUFFIXES) if path.is_dir() else suffix in BAG_SUFFIXES:
            from gwr_ros.sources.bags import Bag

            return Bag.check(path, self._topic, self._person_classes)
        if path.is_dir():
            if not (images := files_in(path, IMAGE_SUFFIXES)):
                raise InputError(f"{path} holds no images, videos, bag or {_DATASET_LIST}")
            return ImageSequence.check(images, self._fps)
        if suffix in IMAGE_SUFFIXES:
            return ImageSequence.check([path], self._fps)
        if suffix in (".npy", *TABLE_SUFFIXES):
            return FeatureFile.check(path, self._fps)
        from gwr_ros.sources.video import VideoFile

        return VideoFile.check(path)
