"""KTH, five random splits of 16 subjects against 9. DATA: the KTH folder."""

from functools import partial

from gwr_ros.evaluation.experiment import Report, Row, Setup
from gwr_ros.evaluation.experiments._presets import both_presets, protocol_note
from gwr_ros.evaluation.plots import draw_curves
from gwr_ros.evaluation.results import Curves
from gwr_ros.evaluation.scores import clip_accuracy, mean, window_accuracy
from gwr_ros.evaluation.splits import random_splits

PUBLISHED = 94.91
SEQUENCES = 2391


def run(setup: Setup) -> Report:
    studies = both_presets(setup, partial(random_splits, seed=setup.seed))
    marks = {name: study.clean_marks for name, study in studies.items()}
    sequences = {name: [clip_accuracy(one.scored) for one in each] for name, each in marks.items()}
    windows = [mean(window_accuracy(one.scored) for one in each) for each in marks.values()]
    notes = [protocol_note(studies)]
    if (count := len(studies["default"].clips)) < SEQUENCES:
        notes.append(f"Only {count} of KTH's {SEQUENCES} sequences are here: the figure for KTH is unmeasured.")
    curves = Curves("split", "sequences right, %", list(range(1, len(marks["default"]) + 1)), sequences)
    return Report(
        "KTH by the protocol of Parisi et al. (2017), Table 4",
        [Row("sequences right, %", PUBLISHED, *map(mean, sequences.values())), Row("windows right, %", None, *windows)],
        lambda figure: draw_curves(figure.subplots(), curves),
        notes,
    )
