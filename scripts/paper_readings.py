"""Score each reading of the 2017 paper's ambiguous equations on Weizmann's silhouettes, in three folds of subjects."""

import argparse
from pathlib import Path

from gwr_ros.evaluation.scores import clip_accuracy, window_accuracy
from gwr_ros.evaluation.silhouettes import read_silhouettes, train_and_test
from gwr_ros.recognition.paper_hierarchy import Reading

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weizmann", type=Path, help="the folder with the masks")
    parser.add_argument("--epochs", type=int, nargs=2, default=(1, 100), metavar=("G1_G2", "STS"))
    arguments = parser.parse_args()
    clips = read_silhouettes(arguments.weizmann)
    subjects = sorted({clip.subject for clip in clips})
    print("| reading | snippets | by ten votes | sequences | neurons in the last fold |")
    for name, reading in READINGS.items():
        outcomes = [train_and_test(clips, subjects[fold::FOLDS], reading, arguments.epochs, 0) for fold in range(FOLDS)]
        scored = [one for outcome in outcomes for one in outcome.scored]
        voted = [one for outcome in outcomes for one in outcome.voted]
        figures = f"{window_accuracy(scored):.1f} | {window_accuracy(voted):.1f} | {clip_accuracy(scored):.1f}"
        print(f"| {name} | {figures} | {outcomes[-1].neurons} |", flush=True)


if __name__ == "__main__":
    main()
