"""Folders of videos: the Weizmann and KTH layouts, or loose unlabelled files."""

import math
import re
from pathlib import Path

from gwr_ros.sources.folders import IN_SUBFOLDERS, files_in
from gwr_ros.sources.listing import Entry

VIDEO_SUFFIXES = (
    *(".avi", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".mpg", ".mpeg"),
    *(".ogv", ".wmv", ".flv", ".3gp", ".ts", ".mts", ".h264", ".mjpeg"),
)
KTH_SEQUENCES = "00sequences.txt"
_KTH_FPS = 25
_KTH_NAME = re.compile(r"((person\d\d)_([a-z]+)_d\d)(?:_uncomp)?")
_KTH_LINE = re.compile(r"^(person\d\d_[a-z]+_d\d)\s+frames(.*)$", re.MULTILINE)
# wave1 and wave2 are classes; any other trailing digit is a take.
WEIZMANN_NAME = re.compile(r"([a-z]+)_(wave[12]|bend|jack|jump|pjump|run|side|skip|walk)\d?")


def dataset_entries(folder: Path) -> list[Entry]:
    """The videos in a folder and in its subfolders, class after class."""
    videos = files_in(folder, VIDEO_SUFFIXES) + files_in(folder, VIDEO_SUFFIXES, IN_SUBFOLDERS)
    sequences = _kth_sequences(folder / KTH_SEQUENCES)
    entries = [entry for video in videos for entry in _entries(video, sequences)]
    # One morning_run.mp4 among other videos does not make a dataset.
    if 2 * sum(entry.label is not None for entry in entries) <= len(entries):
        return [Entry(str(video), video) for video in videos]
    return sorted(entries, key=lambda entry: entry.label or "")


def _entries(video: Path, sequences: dict[str, list[tuple[int, int]]]) -> list[Entry]:
    name = str(video)
    if kth := _KTH_NAME.fullmatch(video.stem):
        # Frames are counted from 1, and both ends are included.
        spans = [((first - 1) / _KTH_FPS, last / _KTH_FPS) for first, last in sequences.get(kth[1], [])]
        return [Entry(name, video, kth[3], kth[2], *span) for span in spans or [(0.0, math.inf)]]
    if weizmann := WEIZMANN_NAME.fullmatch(video.stem):
        return [Entry(name, video, weizmann[2], weizmann[1])]
    return [Entry(name, video)]


def _kth_sequences(path: Path) -> dict[str, list[tuple[int, int]]]:
    text = path.read_text(encoding="latin-1") if path.is_file() else ""
    return {
        name: [(int(first), int(last)) for first, last in re.findall(r"(\d+)-(\d+)", ranges)]
        for name, ranges in _KTH_LINE.findall(text)
    }
