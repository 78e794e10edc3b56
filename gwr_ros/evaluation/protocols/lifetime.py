"""A long life: hours without a teacher, and more labels than a dataset has. These use the first fold only."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice

from gwr_ros.evaluation.event_scores import hourly
from gwr_ros.evaluation.experiment import Cell
from gwr_ros.evaluation.results import Finding
from gwr_ros.evaluation.scores import clip_accuracy, of_classes, published_accuracy, window_accuracy
from gwr_ros.evaluation.study import Study, run
from gwr_ros.evaluation.takes import Take
from gwr_ros.evaluation.trials import Exam, Marks, Stage, Teaching, Watching
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources import Clip

DAYS = 30
UNSEEN_STRIDE = 4
CAPACITY_LABELS = 50
CAPACITY_SECONDS = 30
CAPACITY_TEST_CLIPS = 4
TURNS = ("clean", "upside_down", "sideways")
"""A dataset has too few classes, so a class seen with the camera turned counts as another."""


def lifelong(study: Study) -> Finding:
    """Teach, watch other video in 30 days with a quiet moment after each, test again, and teach one more label.

    False events are counted on every fourth clip of the other video, which is never watched.
    """
    fold, newest, seconds = study.folds[0], study.classes[-1], 60 * study.other_minutes
    clips = study.shuffled(study.other_clips)
    unseen = study.takes(_first(clips[UNSEEN_STRIDE - 1 :: UNSEEN_STRIDE], seconds))
    other = study.takes(_first([clip for n, clip in enumerate(clips, 1) if n % UNSEEN_STRIDE], seconds))
    watched = lasting(other, seconds)
    days = [Watching(watched[len(watched) * day // DAYS : len(watched) * (day + 1) // DAYS]) for day in range(DAYS)]
    exams: list[Stage] = [Exam(study.takes(fold.test)), Exam(unseen)]
    course = [*exams, *days[: DAYS // 2], Weighing(), *days[DAYS // 2 :], Weighing(), *exams]
    if not study.features:
        teach, test = (_turned(study, clips, newest, "upside_down") for clips in (fold.teach, fold.test))
        course += [Teaching(teach), Exam(test)]
    trial = study.trial(*course, start=study.models[0], **({} if study.features else {"watching": True}))
    before, alarms_before, halfway, size, after, alarms_after, *later = run([trial], "unlabelled video")[0]
    figures: dict[str, Cell] = {}
    for moment, marks, alarms in (("before", before, alarms_before), ("after", after, alarms_after)):
        figures[f"{moment}: published and right, %"] = published_accuracy(marks.scored)
        figures[f"{moment}: windows right, %"] = window_accuracy(marks.scored)
        figures[f"{moment}: false events an hour"] = hourly(sum(len(o.events) for o in alarms.scored), _seconds(unseen))
    return Finding(
        {
            **figures,
            "a label taught afterwards: windows right, %": window_accuracy(later[0].scored) if later else None,
            "minutes watched without labels": _seconds(watched) / 60,
            "of them not repeated": min(_seconds(other), _seconds(watched)) / 60,
            "minutes in which false events are counted": _seconds(unseen) / 60,
            "the model halfway, MB": halfway,
            "the model at the end, MB": size,
            **_neurons(after),
        }
    )


class Weighing:
    def run(self, pipeline: Pipeline) -> float:
        """The megabytes of all that the recognizer keeps."""
        return float(sum(array.nbytes for array in pipeline.recognizer.state().values()) / 1e6)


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
            "published and right, %": published_accuracy(marks.scored),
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
    return sum(take.seconds for take in takes)


def _neurons(marks: Marks) -> dict[str, Cell]:
    return {f"neurons in {layer}, of {marks.budgets[layer]}": count for layer, count in marks.neurons.items()}
