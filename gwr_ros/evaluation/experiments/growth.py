"""Growth of each layer over epochs. DATA: the Weizmann folder."""

from matplotlib.figure import Figure

from gwr_ros.evaluation import study as studying
from gwr_ros.evaluation.experiment import Report, Row, Setup
from gwr_ros.evaluation.experiments._presets import RAW_VIDEO_NOTE, both_presets
from gwr_ros.evaluation.plots import draw_curves
from gwr_ros.evaluation.results import Curves
from gwr_ros.evaluation.scores import window_accuracy
from gwr_ros.evaluation.trials import Exam, Teaching

EPOCHS = 10


def run(setup: Setup) -> Report:
    studies = both_presets(setup)
    epochs = setup.epochs or (2 if setup.quick else EPOCHS)
    trials = []
    for study in studies.values():
        fold = study.folds[0]
        trials.append(study.trial(*(Teaching(study.takes(fold.teach)), Exam(study.takes(fold.test))) * epochs))
    histories = dict(zip(studies, studying.run(trials, "epochs"), strict=True))
    rows = []
    for epoch in sorted({1, epochs}):
        marks = [history[epoch - 1] for history in histories.values()]
        for layer in dict.fromkeys(layer for one in marks for layer in one.neurons):
            rows.append(Row(f"epoch {epoch}: neurons in {layer}", None, *(one.neurons.get(layer) for one in marks)))
        rows.append(Row(f"epoch {epoch}: windows right, %", None, *(window_accuracy(one.scored) for one in marks)))

    def draw(figure: Figure) -> None:
        for axes, (name, history) in zip(figure.subplots(1, 2), histories.items(), strict=True):
            series = {layer: [marks.neurons[layer] for marks in history] for layer in history[0].neurons}
            draw_curves(axes, Curves("epoch", "neurons", range(1, epochs + 1), series))
            axes.set_title(name)

    notes = ["The paper shows its counts in a plot only: G1 levels off first, then G2, then STS.", RAW_VIDEO_NOTE]
    return Report("Growth of the layers, after Parisi et al. (2017), Fig. 6", rows, draw, notes)
