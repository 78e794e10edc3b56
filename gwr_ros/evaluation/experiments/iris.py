"""GNG against GWR on Iris: neurons, quantisation error, activation and firing counter over 30 epochs."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial.distance import cdist

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.evaluation.experiment import Report, Row, Setup
from gwr_ros.evaluation.growing_neural_gas import INSERTION_PERIOD, GrowingNeuralGas
from gwr_ros.networks.gamma_gwr import GammaGWR
from gwr_ros.networks.gwr_settings import PAPER, GwrSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EPOCHS, QUICK_EPOCHS = 30, 3
ACTIVATION_THRESHOLD = 0.7

History = dict[str, list[Array]]
"""For each measure and epoch, its values: one, or one for each sample or neuron."""


def run(setup: Setup) -> Report:
    samples, random = _iris(), np.random.default_rng(setup.seed)
    epochs = [random.permutation(samples) for _ in range(setup.epochs or (QUICK_EPOCHS if setup.quick else EPOCHS))]
    gas, paper, default = _gas_history(epochs), _gwr_history(PAPER, epochs), _gwr_history(GwrSettings(), epochs)
    rows = []
    for epoch in sorted({min(QUICK_EPOCHS, len(epochs)), len(epochs)}):
        for measure in paper:
            values = (_figure(history[measure][epoch - 1]) for history in (paper, default))
            rows.append(Row(f"GWR {measure}, epoch {epoch}", None, *values))
        rows += [Row(f"GNG {measure}, epoch {epoch}", None, _figure(gas[measure][epoch - 1])) for measure in gas]
    note = (
        f"The papers give curves without parameters. Here a_T is {ACTIVATION_THRESHOLD} on the activation of Eq. 1, "
        f"and GNG adds a neuron every {INSERTION_PERIOD} samples. Data: Fisher (1936), from scikit-learn."
    )
    histories = {"GNG": gas, "GWR, paper preset": paper, "GWR, default": default}
    return Report("GNG against GWR on Iris: Parisi et al. (2017), Fig. 1", rows, partial(_draw, histories), [note])


def _iris() -> Array:
    try:
        from sklearn.datasets import load_iris
    except ImportError:
        raise InputError('Iris comes with the experiments extra: pip install "gwr_ros[experiments]"') from None
    return np.asarray(load_iris().data)


def _figure(values: Array) -> float | int:
    return int(values) if values.dtype.kind == "i" else float(values.mean())


def _note(history: History, weights: Array, samples: Array) -> None:
    history.setdefault("neurons", []).append(np.array(len(weights)))
    history.setdefault("quantisation error in mm", []).append(10 * cdist(samples, weights).min(axis=1))


def _gas_history(epochs: list[Array]) -> History:
    gas = GrowingNeuralGas(epochs[0][:2])
    history: History = {}
    for samples in epochs:
        for x in samples:
            gas.learn_one(x)
        _note(history, gas.weights, samples)
    return history


def _gwr_history(settings: GwrSettings, epochs: list[Array]) -> History:
    network = GammaGWR(settings, depth=0, activation_threshold=ACTIVATION_THRESHOLD)
    # Eq. 1 takes the distance where the Gamma-GWR takes its square.
    network.growth_distance **= 2
    history: History = {}
    for samples in epochs:
        network.learn_many(samples)
        _note(history, network.weights[network.alive, 0], samples)
        history.setdefault("activation in %", []).append(100 * np.exp(-np.sqrt(network.match(samples[:, None])[1])))
        history.setdefault("firing counter in %", []).append(100 * network.firing[network.alive])
    return history


def _draw(histories: dict[str, History], figure: "Figure") -> None:
    measures = list(histories["GWR, paper preset"])
    for axes, measure in zip(figure.subplots(2, 2, sharex=True).flat, measures, strict=True):
        for index, (name, history) in enumerate(histories.items()):
            if measure in history:
                means, spreads = np.array([(values.mean(), values.std()) for values in history[measure]]).T
                epochs = np.arange(1, len(means) + 1)
                axes.plot(epochs, means, color=f"C{index}", label=name)
                axes.fill_between(epochs, means - spreads, means + spreads, color=f"C{index}", alpha=0.15, linewidth=0)
        axes.set(ylabel=measure, ylim=(0, None))
    figure.axes[0].legend()
    figure.supxlabel("epoch")
