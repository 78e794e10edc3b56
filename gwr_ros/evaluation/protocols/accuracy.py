"""Accuracy on clean clips, after many showings and after few."""

from dataclasses import replace

from gwr_ros.errors import InputError
from gwr_ros.evaluation import scores
from gwr_ros.evaluation.experiment import Cell
from gwr_ros.evaluation.results import Confusion, Finding
from gwr_ros.evaluation.splits import few_clips
from gwr_ros.evaluation.study import Study, pooled


def accuracy(study: Study) -> Finding:
    scored = study.clean
    figures: dict[str, Cell] = {
        "published and right, %": scores.published_accuracy(scored),
        "windows right, %": scores.window_accuracy(scored),
        "clips right, %": scores.clip_accuracy(scored),
        "windows recognized, %": scores.state_share(scored),
        "windows unknown, %": scores.state_share(scored, "unknown"),
        "windows idle, %": scores.state_share(scored, "idle"),
        "recognized windows that are right, %": scores.share(
            w.guess == v.truth for v in scored for w in v.windows if w.state == "recognized"
        ),
        "calibration error, points": scores.calibration_error(scored),
        "windows tested": sum(len(one.windows) for one in scored),
        "clips tested": len(scored),
    }
    for label in study.classes:
        figures[f"windows right of {label}, %"] = scores.window_accuracy(scores.of_classes(scored, label))
    return Finding(figures, Confusion(study.classes, scores.confusion(scored, study.classes)))


def few(study: Study) -> Finding:
    folds = few_clips(study.clips, study.clips_a_class)
    if not folds:
        raise InputError(f"with {study.clips_a_class} clips a class teaching, no subject is left to test")
    folds = [replace(fold, test=study.share_of(fold.test, turn, len(folds))) for turn, fold in enumerate(folds)]
    scored = pooled(study.teach_and_test(folds, "few clips"))
    return Finding(
        {
            "published and right, %": scores.published_accuracy(scored),
            "clips taught a class": study.clips_a_class,
            "windows right, %": scores.window_accuracy(scored),
            "clips right, %": scores.clip_accuracy(scored),
            "windows recognized, %": scores.state_share(scored),
        }
    )
