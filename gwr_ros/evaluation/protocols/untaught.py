"""Whether actions that nobody taught are told from those that were."""

from itertools import cycle

from gwr_ros.evaluation.results import Finding
from gwr_ros.evaluation.scores import ScoredClip, mean, novelty_auroc, of_classes, state_share
from gwr_ros.evaluation.splits import Fold
from gwr_ros.evaluation.study import Study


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
