"""Missing and wrong labels from 0 to 100 %. DATA: the Weizmann folder."""

from gwr_ros.evaluation.experiment import Report, Row, Setup
from gwr_ros.evaluation.experiments._presets import RAW_VIDEO_NOTE, both_presets, protocol_note
from gwr_ros.evaluation.plots import draw_curves
from gwr_ros.evaluation.protocols.teaching import accuracy_with_faults
from gwr_ros.evaluation.results import Curves
from gwr_ros.evaluation.scores import window_accuracy

SHARES = (0, 20, 40, 50, 70, 90, 100)
PUBLISHED = {
    ("missing", 0): 98.7,
    ("missing", 50): 95.7,
    ("missing", 90): 45.0,
    ("wrong", 0): 98.7,
    ("wrong", 40): 96.2,
}
"""For Weizmann, as far as the text gives them."""


def run(setup: Setup) -> Report:
    studies = both_presets(setup)
    shares = (0, 50, 100) if setup.quick else SHARES
    series = {
        f"{name}, {fault}": [
            accuracy_with_faults(study, **{fault: share}) if share else window_accuracy(study.clean) for share in shares
        ]
        for fault in ("missing", "wrong")
        for name, study in studies.items()
    }
    rows = [
        Row(
            f"{share} % {fault}: windows right, %",
            PUBLISHED.get((fault, share)),
            *(series[f"{name}, {fault}"][index] for name in studies),
        )
        for fault in ("missing", "wrong")
        for index, share in enumerate(shares)
    ]
    curves = Curves("frame labels missing or wrong, %", "windows right, %", shares, series)
    return Report(
        "Missing and wrong labels, after Parisi et al. (2017), Fig. 5",
        rows,
        lambda figure: draw_curves(figure.subplots(), curves),
        [protocol_note(studies), RAW_VIDEO_NOTE],
    )
