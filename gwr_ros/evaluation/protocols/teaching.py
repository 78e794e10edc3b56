"""How the order of the lessons, and a brief or careless teacher, affect what is learnt."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from gwr_ros.evaluation.results import Curves, Finding
from gwr_ros.evaluation.scores import ScoredClip, mean, of_classes, published_accuracy, state_share, window_accuracy
from gwr_ros.evaluation.splits import Fold
from gwr_ros.evaluation.study import Study, pooled, run
from gwr_ros.evaluation.takes import Take
from gwr_ros.evaluation.trials import Exam, Teaching

LABEL_FAULTS = ((50, 0), (90, 0), (0, 40))
"""Per cent of the frames whose label is missing, and is wrong."""


def order(study: Study) -> Finding:
    rng = study.rng()
    folds = [replace(f, teach=[f.teach[index] for index in rng.permutation(len(f.teach))]) for f in study.folds]
    return Finding(
        {
            "class after class: windows right, %": window_accuracy(study.clean),
            "shuffled: windows right, %": window_accuracy(pooled(study.teach_and_test(folds, "shuffled"))),
        }
    )


def class_by_class(study: Study, classes: Sequence[str]) -> list[list[ScoredClip]]:
    """After each class is taught, the scored of every fold on the classes taught so far."""
    trials = []
    for fold in study.folds:
        teach, test = study.takes(fold.teach), study.takes(fold.test)
        course: list[Teaching | Exam] = [study.teaching([take for take in teach if take.label is None])]
        for count, label in enumerate(classes, 1):
            course.append(study.teaching([take for take in teach if take.label == label]))
            course.append(Exam([take for take in test if take.label in classes[:count]]))
        trials.append(study.trial(*course))
    return [pooled(marks) for marks in zip(*run(trials, "class by class"), strict=True)]


def incremental(study: Study) -> Finding:
    classes = study.classes
    stages = class_by_class(study, classes)
    histories = [[window_accuracy(of_classes(stage, label)) for stage in stages] for label in classes]
    newest = [history[index] for index, history in enumerate(histories)]
    known = [[value for value in history if value is not None] for history in histories[:-1]]
    overall = [window_accuracy(stage) for stage in stages]
    return Finding(
        {
            "after the last class: windows right, %": overall[-1],
            "a class just after it is taught: windows right, %": mean(newest),
            "forgetting (a class's best less its last), points": mean(max(past) - past[-1] for past in known if past),
        },
        Curves(
            "classes taught",
            "windows right, %",
            list(range(1, len(classes) + 1)),
            {"all classes so far": overall, "the first class": histories[0], "the newest class": newest},
        ),
    )


def added(study: Study) -> Finding:
    """Each class takes its turn, and so do the folds. The one clip is a test subject's, and is then not tested."""
    folds = []
    for label, fold in zip(study.classes, cycle(study.folds)):
        if lesson := next((clip for clip in fold.test if clip.label == label), None):
            others = [clip for clip in fold.teach if clip.label != label]
            folds.append(Fold([*others, lesson], [clip for clip in fold.test if clip != lesson]))
    groups: dict[str, list[ScoredClip]] = {
        f"{what}, by {who}": [] for what in ("new class", "old classes") for who in ("the teacher", "others")
    }
    for fold, marks in zip(folds, study.teach_and_test(folds, "one class added"), strict=True):
        for clip, one in zip(fold.test, marks.scored, strict=True):
            what = "new class" if clip.label == fold.teach[-1].label else "old classes"
            who = "the teacher" if clip.subject == fold.teach[-1].subject else "others"
            groups[f"{what}, by {who}"].append(one)
    figures = {}
    for group, scored in groups.items():
        figures[f"{group}: published and right, %"] = published_accuracy(scored)
        figures[f"{group}: windows right, %"] = window_accuracy(scored)
        figures[f"{group}: windows recognized, %"] = state_share(scored)
    return Finding(figures)


def labels(study: Study) -> Finding:
    figures = {"every label right: windows right, %": window_accuracy(study.clean)}
    for missing, wrong in LABEL_FAULTS:
        name = f"{missing} % missing" if missing else f"{wrong} % wrong"
        figures[f"{name}: windows right, %"] = accuracy_with_faults(study, missing, wrong)
    return Finding(figures)


def accuracy_with_faults(study: Study, missing: float = 0, wrong: float = 0) -> float | None:
    """Window accuracy when these per cents of the frames' labels are missing and wrong, the same in every epoch."""
    rng, trials = study.rng(), []
    for fold in study.folds:
        takes = study.takes(fold.teach)
        lesson = study.teaching(takes, [faulty_labels(take, study.classes, missing, wrong, rng) for take in takes])
        trials.append(study.trial(lesson, Exam(study.takes(fold.test))))
    return window_accuracy(pooled(marks[0] for marks in run(trials, f"{missing} % missing, {wrong} % wrong")))


def faulty_labels(
    take: Take, classes: Sequence[str], missing: float, wrong: float, rng: np.random.Generator
) -> list[str | None]:
    """A label for each frame, drawn apart from the others. A wrong one is any class but the right one."""
    others = [label for label in classes if label != take.label] or classes
    draws, picks = 100 * rng.random(len(take.steps)), rng.integers(len(others), size=len(take.steps))
    return [
        None if take.label is None or draw < missing else others[pick] if draw < missing + wrong else take.label
        for draw, pick in zip(draws, picks, strict=True)
    ]
