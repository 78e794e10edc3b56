"""Whether actions that nobody taught are told from those that were."""

from itertools import cycle, product

from gwr_ros.evaluation.results import Finding
from gwr_ros.evaluation.scores import (
    ScoredClip,
    at_threshold,
    mean,
    novelty_auroc,
    of_classes,
    published_accuracy,
    state_share,
    threshold_naming,
    window_accuracy,
)
from gwr_ros.evaluation.splits import Fold
from gwr_ros.evaluation.study import Study
from gwr_ros.sources import Clip

NAMED_PERCENT = 15


def openset(study: Study) -> Finding:
    """Each class is left untaught in turn: in every fold or, if `sampled`, in one."""
    turns = list(zip(study.classes, cycle(study.folds)) if study.sampled else product(study.classes, study.folds))
    folds = [
        Fold([clip for clip in fold.teach if clip.label != label], _tested(study, label, fold)) for label, fold in turns
    ]
    known: list[ScoredClip] = []
    new: list[ScoredClip] = []
    for (label, _), marks in zip(turns, study.teach_and_test(folds, "one class untaught"), strict=True):
        for one in marks.scored:
            (new if one.truth == label else known).append(one)
    threshold = threshold_naming(new, NAMED_PERCENT)
    return Finding(
        {
            "published and right, %": published_accuracy(known),
            "untaught windows named, %": state_share(new),
            f"naming at most {NAMED_PERCENT} % of untaught: published and right, %": published_accuracy(
                at_threshold(known, threshold)
            ),
            "the novelty threshold for that": threshold,
            "windows right, %": window_accuracy(known),
            "novelty AUROC": novelty_auroc(new, known),
        }
    )


def _tested(study: Study, label: str, fold: Fold) -> list[Clip]:
    """A sampled turn also tests the untaught clips of subjects who show nothing else, since they do not teach."""
    if not study.sampled:
        return list(fold.test)
    teachers = {clip.subject for clip in fold.teach if clip.label != label}
    return [*fold.test, *(clip for clip in fold.teach if clip.label == label and clip.subject not in teachers)]


def untaught(study: Study) -> Finding:
    """With one, two, and all but one class taught. Each class takes its turn, and so do the folds."""
    classes = [study.classes[index] for index in study.rng().permutation(len(study.classes))]
    figures = {}
    for count in sorted({1, 2, len(classes) - 1} - {0, len(classes)}):
        choices = [(classes * 2)[first : first + count] for first in range(len(classes))]
        folds = [
            Fold([clip for clip in fold.teach if clip.label in taught], fold.test)
            for taught, fold in zip(choices, cycle(study.folds))
        ]
        known: list[ScoredClip] = []
        new: list[ScoredClip] = []
        aurocs = []
        for taught, marks in zip(choices, study.teach_and_test(folds, f"{count} taught"), strict=True):
            inside = of_classes(marks.scored, *taught)
            outside = [one for one in marks.scored if one.truth not in taught]
            aurocs.append(novelty_auroc(outside, inside))
            known += inside
            new += outside
        figures[f"{count} taught: untaught windows recognized, %"] = state_share(new)
        figures[f"{count} taught: taught windows recognized, %"] = state_share(known)
        figures[f"{count} taught: novelty AUROC"] = mean(aurocs)
    return Finding(figures)
