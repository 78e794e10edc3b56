"""Taught on clean clips, and tested as a robot's camera would see them."""

from dataclasses import replace
from functools import partial

from gwr_ros.evaluation.conditions import EMPTY_VIEWS, HARD_VIEWS, MASKED_VIEWS
from gwr_ros.evaluation.results import Finding
from gwr_ros.evaluation.scores import calibration_error, state_share, window_accuracy
from gwr_ros.evaluation.study import Study, pooled, run
from gwr_ros.evaluation.takes import Take, observe_unbroken
from gwr_ros.evaluation.trials import Exam, Teaching
from gwr_ros.evaluation.workers import run_all
from gwr_ros.sources import Clip


def views(study: Study) -> Finding:
    figures, everything = {"clean: windows right, %": window_accuracy(study.clean)}, []
    walkers = len({clip.subject for clip in study.clips if clip.label == "walk"})
    for condition in HARD_VIEWS:
        possible = (study.has_masks or condition not in MASKED_VIEWS) and (condition != "passer" or walkers > 1)
        scored = pooled(study.marks_under(condition)) if possible else []
        figures[f"{condition}: windows right, %"] = window_accuracy(scored)
        everything += scored
        if condition == "clutter" and scored:
            # Some videos outlast their masks, and so have fewer windows under the masked views.
            same = [replace(v, windows=v.windows[: len(m.windows)]) for v, m in zip(study.clean, scored, strict=True)]
            figures["clean, as far as the masks go: windows right, %"] = window_accuracy(same)
    figures["all but clean: windows recognized, %"] = state_share(everything)
    figures["all but clean: calibration error, points"] = calibration_error(everything)
    return Finding(figures)


def stream(study: Study) -> Finding:
    rng = study.rng()
    orders = [[fold.test[index] for index in rng.permutation(len(fold.test))] for fold in study.folds]
    takes = run_all([partial(observe_unbroken, clips, study.staging()) for clips in orders], "watching, unbroken")
    return Finding(
        {
            "clips apart: windows right, %": window_accuracy(study.clean),
            "clips run together: windows right, %": window_accuracy(
                pooled(study.examine(takes, "unbroken", unbroken=True))
            ),
        }
    )


def nobody(study: Study) -> Finding:
    figures = {f"{view}: windows recognized, %": state_share(pooled(study.marks_under(view))) for view in EMPTY_VIEWS}
    for clip, take in zip(study.empty_clips, study.takes(study.empty_clips), strict=True):
        marks = study.examine([[take]] * len(study.folds), "nobody")
        figures[f"{clip.name}: windows recognized, %"] = state_share(pooled(marks))
    return Finding(figures)


def mirror(study: Study) -> Finding:
    """Datasets show both directions, so every clip in which the actor travels is first turned to face one way."""
    clips = list(dict.fromkeys(clip for fold in study.folds for clip in (*fold.teach, *fold.test)))
    facing_left: dict[Clip, Take] = {}
    facing_right: dict[Clip, Take] = {}
    travellers = set()
    for clip, take, mirrored in zip(clips, study.takes(clips), study.takes(clips, "mirror"), strict=True):
        travel = _travel(take)
        facing_left[clip], facing_right[clip] = (mirrored, take) if travel > 1 else (take, mirrored)
        if abs(travel) > 1:
            travellers.add(clip)
    trials = [
        study.trial(
            Teaching([facing_left[clip] for clip in fold.teach]),
            *(Exam([side[clip] for clip in fold.test if clip in travellers]) for side in (facing_left, facing_right)),
        )
        for fold in study.folds
        if travellers.intersection(fold.test)
    ]
    marks = run(trials, "mirror")
    return Finding(
        {
            "clips in which the actor travels": len(travellers),
            "taught going left, tested going left: windows right, %": window_accuracy(pooled(m[0] for m in marks)),
            "taught going left, tested going right: windows right, %": window_accuracy(pooled(m[1] for m in marks)),
        }
    )


def _travel(take: Take) -> float:
    """How far the attended actor moves to the right, in halves of their height."""
    boxes = [scene.percepts[0].box for scene in take.steps if scene.percepts]
    if not boxes:
        return 0.0
    first, last = boxes[0], boxes[-1]
    return float((last[0] + last[2] / 2 - first[0] - first[2] / 2) / max(last[3] / 2, 1))
