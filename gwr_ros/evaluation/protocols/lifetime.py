"""A long life: hours without a teacher, and more labels than a dataset has. These use the first fold only."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice

from gwr_ros.evaluation.experiment import Cell
from gwr_ros.evaluation.results import Finding
from gwr_ros.evaluation.scores import clip_accuracy, of_classes, window_accuracy
from gwr_ros.evaluation.study import Study, run
from gwr_ros.evaluation.takes import Take
from gwr_ros.evaluation.trials import Exam, Marks, Teaching
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.sources import Clip

CAPACITY_LABELS = 50
CAPACITY_SECONDS = 30
CAPACITY_TEST_CLIPS = 4
TURNS = ("clean", "upside_down", "sideways")
"""A dataset has too few classes, so a class seen with the camera turned counts as another."""


def lifelong(study: Study) -> Finding:
    """Teach, let other video run without labels, test again, and then teach one more label."""
    fold, newest = study.folds[0], study.classes[-1]
    other = [replace(take, label=None) for take in study.takes(_first(study.other_clips, 60 * study.other_minutes))]
    watched = lasting(other, 60 * study.other_minutes)
    exam = Exam(study.takes(fold.test))
    course: list[Teaching | Exam] = [Teaching(watched), exam]
    if not study.features:
        teach, test = (_turned(study, clips, newest, "upside_down") for clips in (fold.teach, fold.test))
        course += [Teaching(teach), Exam(test)]
    after, *later = run([study.trial(*course, start=study.models[0])], "unlabelled video")[0]
    return Finding(
        {
            "minutes watched without labels": _seconds(watched) / 60,
            "of them not repeated": min(_seconds(other), _seconds(watched)) / 60,
            "before: windows right, %": window_accuracy(study.clean_marks[0].scored),
            "after: windows right, %": window_accuracy(after.scored),
            "a label taught afterwards: windows right, %": window_accuracy(later[0].scored) if later else None,
            **_neurons(after),
        }
    )


def capacity(study: Study) -> Finding:
    """Teach up to 50 labels for 30 s each, one after the other, then test all of them."""
    fold = study.folds[0]
    classes = [label for label in study.classes if any(clip.label == label for clip in fold.teach)]
    lessons, exams = [], []
    for turn, label in islice(((turn, label) for turn in TURNS for label in classes), CAPACITY_LABELS):
        clips = _first([clip for clip in fold.teach if clip.label == label], CAPACITY_SECONDS)
        lessons.append(Teaching(lasting(_turned(study, clips, label, turn), CAPACITY_SECONDS)))
        tested = [clip for clip in fold.test if clip.label == label]
        exams.append(_turned(study, tested[:: len(tested) // CAPACITY_TEST_CLIPS or 1], label, turn))
    marks = run([study.trial(*lessons, Exam([take for takes in exams for take in takes]))], "many labels")[0][0]
    names = [lesson.takes[0].label or "" for lesson in lessons]
    each = [window_accuracy(of_classes(marks.scored, name)) for name in names]
    return Finding(
        {
            "labels taught": len(names),
            "labels still named rightly in some window": sum(map(bool, each)),
            "windows right, %": window_accuracy(marks.scored),
            "clips right, %": clip_accuracy(marks.scored),
            "the first ten labels: windows right, %": window_accuracy(of_classes(marks.scored, *names[:10])),
            "the last ten labels: windows right, %": window_accuracy(of_classes(marks.scored, *names[-10:])),
            **_neurons(marks),
        }
    )


def lasting(takes: Sequence[Take], seconds: float) -> list[Take]:
    """The takes, repeated if they are too short and cut if they are too long."""
    chosen, missing = [], round(seconds / FRAME_PERIOD)
    for take in cycle(take for take in takes if take.steps):
        chosen.append(replace(take, steps=take.steps[:missing]))
        missing -= len(take.steps)
        if missing <= 0:
            break
    return chosen


def _first(clips: Sequence[Clip], seconds: float) -> list[Clip]:
    """As many clips as it takes to fill this time."""
    chosen = []
    for clip in clips:
        if seconds > 0:
            duration = clip.duration or math.inf
            chosen.append(clip if duration <= seconds + 1 else replace(clip, end=clip.start + seconds + 1))
            seconds -= duration
    return chosen


def _turned(study: Study, clips: Sequence[Clip], label: str, turn: str) -> list[Take]:
    takes = study.takes([clip for clip in clips if clip.label == label], turn)
    return [replace(take, label=f"{study.classes.index(label)} {turn}") for take in takes]


def _seconds(takes: Iterable[Take]) -> float:
    return FRAME_PERIOD * sum(len(take.steps) for take in takes)


def _neurons(marks: Marks) -> dict[str, Cell]:
    return {f"neurons in {layer}, of {marks.budgets[layer]}": count for layer, count in marks.neurons.items()}
