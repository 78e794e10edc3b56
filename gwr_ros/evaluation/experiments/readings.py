"""Each reading of the 2017 paper's ambiguous equations, on silhouettes. DATA: the Weizmann folder."""

from functools import partial
from typing import TYPE_CHECKING

from gwr_ros.evaluation.experiment import Report, Row, Setup
from gwr_ros.evaluation.scores import clip_accuracy, window_accuracy
from gwr_ros.evaluation.silhouettes import read_silhouettes, train_and_test
from gwr_ros.evaluation.workers import run_all
from gwr_ros.recognition.paper_hierarchy import Reading

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EPOCHS = 100
QUICK_CLIPS = 2
FOLDS = 3
READINGS = {
    "the preset": Reading(),
    "context by Eq. 9": Reading(context_rule="equation9"),
    "Eq. 14 as printed": Reading(rising_alphas=True),
    "activation by Eq. 1": Reading(root_activation=True),
    "pooling over contexts too": Reading(pool_contexts=True),
    "signed flow": Reading(signed_flow=True),
    "pooling over contexts, with Eq. 9": Reading(pool_contexts=True, context_rule="equation9"),
    "not in the paper: context from the inputs": Reading(context_rule="input"),
    "flow white at 4 pixels": Reading(full_flow=4),
}


def run(setup: Setup) -> Report:
    clips = read_silhouettes(setup.require_data("the Weizmann folder, or its file of masks"))
    clips = clips[:QUICK_CLIPS] if setup.quick else clips
    subjects = sorted({clip.subject for clip in clips})
    groups = [subjects[fold::FOLDS] for fold in range(1 if setup.quick else min(FOLDS, len(subjects)))]
    epochs = 1, setup.epochs or (1 if setup.quick else EPOCHS)
    rows, snippets = [], []
    for name, reading in READINGS.items():
        outcomes = run_all([partial(train_and_test, clips, one, reading, epochs, setup.seed) for one in groups], name)
        scored = [one for outcome in outcomes for one in outcome.scored]
        voted = [one for outcome in outcomes for one in outcome.voted]
        snippets.append(window_accuracy(scored) or 0.0)
        rows += [
            Row(f"{name}: snippets right, %", paper_preset=snippets[-1]),
            Row(f"{name}: by the vote of ten winners, %", paper_preset=window_accuracy(voted)),
            Row(f"{name}: sequences right, %", paper_preset=clip_accuracy(scored)),
        ]

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.barh(list(READINGS), snippets)
        axes.set(xlabel="snippets right, %")

    note = f"{len(groups)} folds of subjects. Passes: {epochs[0]} for G1 and G2, and {epochs[1]} for STS."
    return Report("Readings of Parisi et al. (2017)", rows, draw, [note])
