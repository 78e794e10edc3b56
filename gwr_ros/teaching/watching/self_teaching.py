"""Which watched stretches the model names by itself, and which it takes for everyday movement."""

import math
from dataclasses import replace

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.teaching.lesson import UNNAMED, Lesson
from gwr_ros.teaching.watching.opinions import PERSON_NOISE, SELF_NOISE, Judged, Opinion, label_matrix, likeness

_ROUNDS, _ROUND_SHARE, _ROUND_MOST = 3, 0.25, 4
"""In each round a label takes this much of its fair share of the stretches, and no more than this many."""
_SHARPNESS = 3.0
_LEAST_SUPPORT = 0.1
"""What the people's lessons must say for a stretch's label."""
_PLAIN_LEAD = 0.7
_EVERYDAY_NOVELTY = 0.5


def sort_out(judged: Judged) -> list[Lesson]:
    """Each watched stretch as it should now be: named, everyday or neither.

    It starts from the people's lessons every time, so that an early mistake is not built upon.
    """
    lessons = [lesson for lesson, _ in judged]
    labels = list(dict.fromkeys(one.label for one in lessons if one.teacher == "person" and one.label))
    watched = np.flatnonzero([one.teacher == "self" for one in lessons])
    if not labels or not len(watched):
        return []
    names = _spread_labels(judged, labels, watched)
    bases = {
        label: tuple(one.id for one in lessons if (one.label, one.teacher) == (label, "person")) for label in labels
    }
    sorted_out = []
    for row in watched.tolist():
        label = labels[names[row]] if row in names else UNNAMED
        everyday = not label and judged[row][1].novelty > _EVERYDAY_NOVELTY
        sorted_out.append(replace(lessons[row], label=label, basis=bases.get(label, ()), background=everyday))
    return sorted_out


def holds(stretch: Lesson, opinion: Opinion) -> bool:
    """Whether a stretch's name, or its being everyday, agrees with what people have taught by now."""
    if not stretch.label:
        return stretch.background and opinion.novelty > _EVERYDAY_NOVELTY
    return _supports(opinion, stretch.label)


def _supports(opinion: Opinion, label: str) -> bool:
    """What the people's lessons plainly make one label is never named another."""
    support = opinion.support.get(label, 0)
    return support > _LEAST_SUPPORT and 1 - opinion.novelty - support < _PLAIN_LEAD


def _spread_labels(judged: Judged, labels: list[str], watched: Array) -> dict[int, int]:
    """Label numbers by row. Each label takes its surest stretches in turn, which then help to judge the rest."""
    activities = np.exp(_SHARPNESS * (likeness([opinion for _, opinion in judged]) - 1))
    names = {
        row: labels.index(one.label) for row, (one, _) in enumerate(judged) if one.teacher == "person" and one.label
    }
    taught = len(names)
    quota = min(math.ceil(_ROUND_SHARE * len(watched) / len(labels)), _ROUND_MOST)
    for _ in range(_ROUNDS):
        known = np.array(list(names))
        noise = np.where(np.arange(len(known)) < taught, PERSON_NOISE, SELF_NOISE)
        matrix = label_matrix(activities[np.ix_(known, known)], np.eye(len(labels))[list(names.values())], noise)
        scores = activities[np.ix_(watched, known)] @ matrix
        # A label that is a little like everything would otherwise take what belongs to the others.
        if len(labels) > 1:
            scores -= scores.mean(axis=0) * min(len(watched) / (2 * len(labels)), 1)
        ordered = np.sort(np.column_stack([scores, np.zeros(len(scores))]), axis=1)
        taken = [0] * len(labels)
        for place in np.argsort(0.5 * ordered[:, -2] - ordered[:, -1], kind="stable"):
            row, number = int(watched[place]), int(scores[place].argmax())
            if row not in names and taken[number] < quota and _supports(judged[row][1], labels[number]):
                names[row] = number
                taken[number] += 1
    return names
