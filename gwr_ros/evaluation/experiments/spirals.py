"""Two spirals: TopoART against Episodic TopoART, with the categories drawn."""

from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.evaluation.experiment import Report, Row, Setup
from gwr_ros.evaluation.experiments._topoart import rand_index, spirals
from gwr_ros.networks.episodic_topoart import EpisodicTopoART
from gwr_ros.networks.topoart import TopoART

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_POINTS, _ = spirals(np.arange(96, -1, -1))


def run(setup: Setup) -> Report:
    validation, truth = spirals(np.random.default_rng(setup.seed).uniform(0, 96, 250))
    vigilances = (0.78, 0.86) if setup.quick else np.arange(0.7, 0.99, 0.02).round(2).tolist()
    grid = list(product(vigilances, (0.25, 0.5) if setup.quick else (0.0, 0.25, 0.5, 0.75, 1.0), (1, 2)))

    def score(network: TopoART) -> float:
        return rand_index(_predict(network, validation), truth)

    rows, notes, best = [], [], {}
    for name, kind, published in (("TopoART", TopoART, "numerous"), ("Episodic TopoART", EpisodicTopoART, 2)):
        best[name] = network = max((_taught(kind(*settings)) for settings in grid), key=score)
        default, chosen = _taught(kind()), network.settings
        rows += [
            Row(f"{name}: clusters", published, len(network.clusters), len(default.clusters)),
            Row(f"{name}: nodes", None, len(network), len(default)),
            Row(f"{name}: Rand index", None, round(score(network), 3), round(score(default), 3)),
        ]
        notes.append(f"{name}'s best of the grid: rho {chosen.rho}, beta_sbm {chosen.beta_sbm}, phi {chosen.phi}.")

    def draw(figure: "Figure") -> None:
        figure.set_size_inches(9, 9)
        for (name, network), (left, right) in zip(best.items(), figure.subplots(2, 2), strict=True):
            _draw_network(name, network, left, right)

    notes.append("As in the paper, the grid is searched and scored on 250 further points of each spiral.")
    return Report("Two spirals, shown once", rows, draw, notes)


def _taught(network: TopoART) -> TopoART:
    for point in _POINTS:
        network.learn_one(point)
    return network


def _predict(network: TopoART, points: Array) -> Array:
    return np.array([-1 if (cluster := network.predict_one(point)) is None else cluster for point in points])


def _draw_network(name: str, network: TopoART, left: "Axes", right: "Axes") -> None:
    from matplotlib import colormaps
    from matplotlib.patches import Rectangle

    palette = colormaps["tab10" if len(network.clusters) <= 10 else "tab20"]
    colours = {cluster: palette(index % palette.N) for index, cluster in enumerate(network.clusters)}
    for cluster, nodes in network.clusters.items():
        for lower, upper in map(network.second.box, nodes):
            left.add_patch(Rectangle(tuple(lower), *(upper - lower), color=colours[cluster], alpha=0.6))
    line = np.linspace(0, 1, 101)
    plane = _predict(network, np.array([(x, y) for y in line for x in line]))
    right.imshow(
        np.reshape([colours[cluster] for cluster in plane], (101, 101, 4)), origin="lower", extent=(0, 1, 0, 1)
    )
    for axes, title in ((left, "categories"), (right, "predicted clusters")):
        axes.plot(*_POINTS.T, "k.", markersize=3)
        axes.set(title=f"{name}: {title}", xlim=(0, 1), ylim=(0, 1), aspect="equal")
