"""The same study with the `paper` preset and with the defaults."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gwr_ros.errors import InputError
from gwr_ros.evaluation.datasets import open_dataset
from gwr_ros.evaluation.experiment import Setup
from gwr_ros.evaluation.splits import Fold, cross_validation, subjects_of
from gwr_ros.evaluation.study import Study
from gwr_ros.pipeline import holds_features
from gwr_ros.sources import Clip

FOLDS = 3
QUICK_CLASSES = 3
QUICK_SUBJECTS = 2
RAW_VIDEO_NOTE = (
    "Both presets get raw video through the same front end; the paper's Weizmann values are on silhouettes."
)


def first_fold(clips: Sequence[Clip]) -> list[Fold]:
    return cross_validation(clips, FOLDS)[:1]


def both_presets(setup: Setup, split: Callable[[Sequence[Clip]], Sequence[Fold]] = first_fold) -> dict[str, Study]:
    clips = open_dataset(setup.require_data("a folder of labelled videos, such as Weizmann's or KTH's, or a clip list"))
    if holds_features(clips):
        raise InputError("this experiment needs video, not feature files")
    if setup.quick:
        classes = list(dict.fromkeys(clip.label for clip in clips))[:QUICK_CLASSES]
        subjects = subjects_of(clips)[:QUICK_SUBJECTS]
        clips = [clip for clip in clips if clip.label in classes and clip.subject in subjects]
    default = Study(clips, split(clips)[: 1 if setup.quick else None], seed=setup.seed)
    paper = replace(default, settings={"preset": "paper"}, epochs=setup.epochs or 1)
    return {"paper preset": paper, "default": default}


def protocol_note(studies: dict[str, Study]) -> str:
    paper = studies["paper preset"]
    fold = paper.folds[0]
    return (
        f"Splits: {len(paper.folds)}; subjects teaching: {len(subjects_of(fold.teach))}, "
        f"testing: {len(subjects_of(fold.test))}. Passes: {paper.epochs} for the paper preset, 1 for the default."
    )
