"""Episodes of a video at two vigilances, beside those of the default memory. DATA: a video."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.evaluation.experiment import Cell, Report, Row, Setup
from gwr_ros.evaluation.experiments._topoart import load_footage, mosaic
from gwr_ros.memory.views import paper_view

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_VIGILANCES: dict[float, Cell] = {0.5: 2, 0.7: "more"}
_SHOWN, _COLUMNS, _BAR = 100, 10, 7


def run(setup: Setup) -> Report:
    footage = load_footage(setup)
    picks = np.linspace(0, len(footage.tested) - 1, min(_SHOWN, len(footage.tested))).round().astype(int)
    shown = [footage.tested[index] for index in picks]
    ours = [footage.memory.recall(image, max_episodes=1)[0].id for image in shown]
    rows, bars = [], []
    for rho, published in _VIGILANCES.items():
        network = footage.network(rho)
        bars.append([network.predict_one(paper_view(image)) for image in shown])
        rows += [
            Row(f"episodes among the test images, rho {rho}", published, len(set(bars[-1]) - {None}), len(set(ours))),
            Row(f"nodes or key frames, rho {rho}", None, len(network), footage.memory.summary().moments),
        ]

    def draw(figure: "Figure") -> None:
        columns = zip(*map(_colours, bars), _colours(ours), shown, strict=True)
        tiles = [np.vstack([*(_bar(colour, image) for colour in colours), image]) for *colours, image in columns]
        figure.set_size_inches(13, 11)
        axes = figure.subplots()
        axes.imshow(mosaic([tiles[first : first + _COLUMNS] for first in range(0, len(tiles), _COLUMNS)]))
        axes.set_title("A colour for each episode. Top bar: rho 0.5; middle: rho 0.7; bottom: the default memory")
        axes.axis("off")

    notes = [
        f"{len(footage.learnt)} frames are learnt and those between them tested; the default has no vigilance to set.",
        "The published values are of the authors' own 33-minute ride through a forest, so only the trend compares.",
    ]
    return Report("Episodes of a video", rows, draw, notes)


def _colours(episodes: Sequence[int | None]) -> list[Pixels]:
    from matplotlib import colormaps

    order = list(dict.fromkeys(episodes))
    return [np.array(colormaps["tab10"](order.index(episode) % 10, bytes=True)[2::-1]) for episode in episodes]


def _bar(colour: Pixels, image: Pixels) -> Pixels:
    bar = np.full((_BAR, image.shape[1], 3), colour, np.uint8)
    bar[-1] = 255
    return bar
