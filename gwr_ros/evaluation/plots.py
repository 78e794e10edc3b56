"""Draw findings."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gwr_ros.evaluation.results import Confusion, Curves

MAX_NAME_LENGTH = 24
MAX_NAMED_CLASSES = 60


def save_figure(draw: Callable[[Figure], None], path: Path) -> None:
    figure = Figure(figsize=(9, 6.5), dpi=110, layout="constrained")
    draw(figure)
    with warnings.catch_warnings():
        # A label in a script that the font lacks shows as boxes; the table and the JSON have it.
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(path)


def save_plot(plot: Curves | Confusion, path: Path) -> None:
    if isinstance(plot, Curves):
        save_figure(lambda figure: draw_curves(figure.subplots(), plot), path)
    else:
        save_figure(lambda figure: _draw_confusion(figure.subplots(), plot), path)


def draw_curves(axes: Axes, curves: Curves) -> None:
    for name, values in curves.series.items():
        axes.plot(curves.x, np.array(values, float), marker="o", label=name)
    axes.set(xlabel=curves.x_name, ylabel=curves.y_name)
    axes.locator_params("x", integer=True)
    axes.grid(alpha=0.3)
    axes.legend()


def _draw_confusion(axes: Axes, confusion: Confusion) -> None:
    counts = np.array(confusion.counts)
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    axes.set(xlabel="top hypothesis (% of the row's windows)", ylabel="true class")
    if len(counts) > MAX_NAMED_CLASSES:
        return
    # A dollar sign would start a formula.
    names = [name[:MAX_NAME_LENGTH].replace("$", r"\$") for name in confusion.classes]
    size = min(10, 190 / len(names))
    axes.set_xticks(range(len(names) + 1), [*names, "(none)"], rotation=90, fontsize=size)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    for row, column in np.argwhere(shares >= 0.5):
        value = shares[row, column]
        colour = "white" if value > 50 else "black"
        axes.text(column, row, f"{value:.0f}", ha="center", va="center", color=colour, fontsize=size)
