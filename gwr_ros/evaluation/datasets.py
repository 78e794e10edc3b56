"""Open a dataset for evaluation: labelled clips with subjects, class after class."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gwr_ros.arrays import State
from gwr_ros.errors import InputError
from gwr_ros.evaluation.bag_clips import labelled_stretches
from gwr_ros.evaluation.utkinect import LABEL_FILE, utkinect_clips
from gwr_ros.labels import clean_label, label_key
from gwr_ros.recognition.features import FeatureRecognizer
from gwr_ros.sources import Clip, open_clips
from gwr_ros.sources.folders import IMAGE_SUFFIXES, files_in
from gwr_ros.storage.model import load_recognizer

ANONYMOUS_PARTS = tuple(f"part {number}" for number in range(1, 6))


def open_datasets(
    sources: Sequence[Path],
    renames: Mapping[str, str] | None = None,
    classes: Collection[str] = (),
    **reading: Any,
) -> list[list[Clip]]:
    """The clips of each source, with every label and subject spelt one way.

    `classes` keeps only these, and `reading` goes to `open_clips`.
    """
    opened = [_open(source, reading) for source in sources]
    _require_labels(renames or (), opened)
    new_names = {label_key(old): clean_label(new) for old, new in (renames or {}).items()}
    labels: dict[str, str] = {}
    subjects: dict[str, str] = {}

    def respelt(clip: Clip) -> Clip:
        label = clip.label and new_names.get(label_key(clip.label), clip.label)
        return replace(
            clip,
            label=label and labels.setdefault(label_key(label), label),
            subject=clip.subject and subjects.setdefault(label_key(clip.subject), clip.subject),
        )

    datasets = [[respelt(clip) for clip in clips] for clips in opened]
    _require_labels(classes, datasets)
    kept = set(map(label_key, classes))
    rank = {label: index for index, label in enumerate((None, *labels.values()))}
    chosen = [[clip for clip in clips if not kept or label_key(clip.label or "") in kept] for clips in datasets]
    return [
        sorted(_with_subjects(source, clips), key=lambda clip: rank[clip.label])
        for source, clips in zip(sources, chosen, strict=True)
    ]


def open_dataset(source: Path) -> list[Clip]:
    return open_datasets([source])[0]


def open_recordings(sources: Sequence[Path], **reading: Any) -> list[Clip]:
    """By absolute paths, which a worker in another directory can follow and which never name a live camera."""
    clips = open_clips([source.resolve() for source in sources], **reading)
    if live := [clip for clip in clips if clip.path and clip.path.is_char_device()]:
        raise InputError(f"{live[0].name} is a camera; an evaluation needs recordings")
    return clips


def with_own_boxes(clips: Sequence[Clip]) -> list[Clip]:
    """Each with `boxes/<its stem>.txt` from its own folder. One that has no such file goes without, with a warning."""
    files = [clip.path and clip.path.parent / "boxes" / f"{clip.path.stem}.txt" for clip in clips]
    boxed = [replace(c, boxes=file) if file and file.is_file() else c for c, file in zip(clips, files, strict=True)]
    if bare := [clip for clip in boxed if clip.boxes is None]:
        logging.warning("%d of %d clips have no file in boxes/, such as %s", len(bare), len(clips), bare[0].name)
    return boxed


def stored_model(folder: Path, clips: Sequence[Clip]) -> tuple[State, list[Clip]]:
    """A model to be scored, and the clips with their labels spelt as it spells them."""
    recognizer = load_recognizer(folder)
    if isinstance(recognizer, FeatureRecognizer) != clips[0].has_features:
        raise InputError(f"one of the model in {folder} and the dataset is of images, and the other of feature vectors")
    spelling = {label_key(label): label for label in recognizer.labels}
    respelt = [replace(clip, label=clip.label and spelling.get(label_key(clip.label), clip.label)) for clip in clips]
    return recognizer.state(), respelt


def room_pictures(folder: Path | None) -> list[Path]:
    if folder is None:
        return []
    if not (pictures := files_in(folder.resolve(), IMAGE_SUFFIXES)):
        raise InputError(f"{folder} holds no pictures")
    return pictures


def _open(source: Path, reading: Mapping[str, Any]) -> list[Clip]:
    if (source / LABEL_FILE).is_file():
        return utkinect_clips(source)
    return [stretch for clip in open_recordings([source], **reading) for stretch in labelled_stretches(clip)]


def _require_labels(wanted: Collection[str], datasets: Sequence[Sequence[Clip]]) -> None:
    known = {label_key(clip.label): clip.label for clips in datasets for clip in clips if clip.label}
    if missing := [label for label in wanted if label_key(label) not in known]:
        raise InputError(f"no clip has the label {missing[0]!r}; the labels are {', '.join(known.values())}")


def _with_subjects(source: Path, clips: Sequence[Clip]) -> Sequence[Clip]:
    """Where no subject is named, each class's clips are dealt into parts that stand in for subjects."""
    labelled = [clip for clip in clips if clip.label]
    if not labelled:
        raise InputError(
            f"{source} has no labelled clips; give a clip list, a bag with labels or a known dataset's folder"
        )
    anonymous = [clip for clip in labelled if not clip.subject]
    if not anonymous:
        return clips
    if len(anonymous) < len(labelled):
        raise InputError(f"{source} names no subject for {anonymous[0].name}; name one for every labelled clip or none")
    dealt: Counter[str | None] = Counter()
    parts = []
    for clip in clips:
        parts.append(
            replace(clip, subject=ANONYMOUS_PARTS[dealt[clip.label] % len(ANONYMOUS_PARTS)]) if clip.label else clip
        )
        dealt[clip.label] += 1
    return parts
