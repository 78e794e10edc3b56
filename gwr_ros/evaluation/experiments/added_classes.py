"""Accuracy as classes are added. DATA: the Weizmann folder."""

from gwr_ros.evaluation.experiment import Report, Row, Setup
from gwr_ros.evaluation.experiments._presets import RAW_VIDEO_NOTE, both_presets, protocol_note
from gwr_ros.evaluation.plots import draw_curves
from gwr_ros.evaluation.protocols.teaching import class_by_class
from gwr_ros.evaluation.results import Curves
from gwr_ros.evaluation.scores import mean, window_accuracy

ORDERS = 3
PUBLISHED = {1: 100.0, 10: 98.7}


def run(setup: Setup) -> Report:
    studies = both_presets(setup)
    classes, rng = studies["default"].classes, studies["default"].rng()
    orders = [[classes[index] for index in rng.permutation(len(classes))] for _ in range(1 if setup.quick else ORDERS)]
    series = {}
    for name, study in studies.items():
        runs = [class_by_class(study, order) for order in orders]
        series[name] = [mean(map(window_accuracy, stages)) for stages in zip(*runs, strict=True)]
    counts = range(1, len(classes) + 1)
    rows = [
        Row(f"{count} taught: windows right, %", PUBLISHED.get(count), *values)
        for count, *values in zip(counts, *series.values(), strict=True)
    ]
    return Report(
        "Accuracy as classes are added, after Parisi et al. (2017), Fig. 7",
        rows,
        lambda figure: draw_curves(figure.subplots(), Curves("classes taught", "windows right, %", counts, series)),
        [
            protocol_note(studies),
            f"Random orders of the classes averaged: {len(orders)}. The paper averages all combinations.",
            RAW_VIDEO_NOTE,
        ],
    )
