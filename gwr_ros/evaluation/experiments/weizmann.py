"""Weizmann's aligned silhouettes, leaving one subject out. DATA: the folder with its masks."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from gwr_ros.evaluation.experiment import Report, Row, Setup
from gwr_ros.evaluation.scores import ScoredClip, clip_accuracy, mean, of_classes, window_accuracy
from gwr_ros.evaluation.silhouettes import FRAMES, SIDE, Silhouettes, read_silhouettes, train_and_test
from gwr_ros.evaluation.staging import Staging
from gwr_ros.evaluation.study import run as run_trials
from gwr_ros.evaluation.takes import Take, see_all
from gwr_ros.evaluation.trials import Exam, Teaching, Trial
from gwr_ros.evaluation.workers import run_all
from gwr_ros.frames import FRAME_PERIOD, make_frame
from gwr_ros.recognition.paper_hierarchy import Reading

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EPOCHS = 100
LOWER_EPOCHS = 2
"""A pass through G1 and G2 takes a hundred times as long as one through STS."""
QUICK_SUBJECTS, QUICK_CLASSES = 2, 3


def run(setup: Setup) -> Report:
    clips = read_silhouettes(setup.require_data("the Weizmann folder, or its file of masks"))
    subjects, classes = sorted({clip.subject for clip in clips}), sorted({clip.label for clip in clips})
    if setup.quick:
        classes = classes[:QUICK_CLASSES]
        clips = [clip for clip in clips if clip.subject in subjects[:QUICK_SUBJECTS] and clip.label in classes]
        subjects = subjects[:1]
    passes = setup.epochs or (1 if setup.quick else EPOCHS)
    epochs = min(passes, LOWER_EPOCHS), passes
    jobs = [partial(train_and_test, clips, [subject], Reading(), epochs, setup.seed) for subject in subjects]
    outcomes = run_all(jobs, "paper preset")
    paper = [clip for outcome in outcomes for clip in outcome.scored]
    voted = [clip for outcome in outcomes for clip in outcome.voted]
    default = _default_scored(clips, subjects)
    by_class = {
        name: [window_accuracy(of_classes(scored, label)) for label in classes]
        for name, scored in {"paper preset": paper, "default": default}.items()
    }
    rows = [
        Row("10-frame snippets right, %", 98.7, window_accuracy(paper), window_accuracy(default)),
        Row("the same by the vote of ten winners, %", None, window_accuracy(voted)),
        Row("whole sequences right, %", 100, clip_accuracy(paper), clip_accuracy(default)),
        *(
            Row(f"neurons in {name}", None, round(mean(one.neurons[name] for one in outcomes) or 0))
            for name in outcomes[0].neurons
        ),
    ]
    note = (
        f"The first {FRAMES} frames of {len(clips)} sequences, at their own rate. Paper preset: {epochs[0]} shuffled "
        f"passes for G1 and G2, then {epochs[1]} for STS. Default: one pass, class after class, with its own front end."
    )
    return Report(
        "Weizmann silhouettes by the protocol of Parisi et al. (2017), Table 3",
        rows,
        partial(_draw, classes, by_class),
        [note],
    )


def _draw(classes: Sequence[str], by_class: dict[str, list[float | None]], figure: "Figure") -> None:
    axes, places = figure.subplots(), np.arange(len(classes))
    for offset, (name, shares) in zip((-0.2, 0.2), by_class.items(), strict=True):
        axes.bar(places + offset, np.array(shares, float), 0.4, label=name)
    axes.set(xticks=places, xticklabels=classes, ylabel="snippets right, %")
    axes.legend(loc="lower right")


def _default_scored(clips: Sequence[Silhouettes], subjects: Sequence[str]) -> list[ScoredClip]:
    takes = [(clip.subject, _take(clip)) for clip in clips]
    trials = [
        Trial([Teaching([t for who, t in takes if who != subject]), Exam([t for who, t in takes if who == subject])])
        for subject in subjects
    ]
    return [clip for marks in run_trials(trials, "default") for clip in marks[0].scored]


def _take(clip: Silhouettes) -> Take:
    """The front end looks for an actor in a view, so the silhouette gets some room around it."""
    frames = [make_frame(np.pad(picture, SIDE // 2), n * FRAME_PERIOD) for n, picture in enumerate(clip.pictures)]
    return Take(clip.label, see_all(frames, Staging()))
