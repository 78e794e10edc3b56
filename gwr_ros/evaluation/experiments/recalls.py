"""Inter-episode and intra-episode recall of a video, as picture strips. DATA: a video."""

from typing import TYPE_CHECKING

import numpy as np

from gwr_ros.arrays import Floats, Pixels
from gwr_ros.evaluation.experiment import Report, Row, Setup
from gwr_ros.evaluation.experiments._topoart import load_footage, mosaic, tile
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.memory.episodic_memory import MAX_REPLAY
from gwr_ros.memory.views import PAPER_SIZE, paper_view
from gwr_ros.sources.image_files import EncodedPicture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EPISODES, _STEPS, _CUES, _NEAR = 3, 14, 100, 5


def run(setup: Setup) -> Report:
    footage = load_footage(setup)
    network, memory = footage.network(0.7), footage.memory
    stimulus = footage.tested[len(footage.tested) * 9 // 10]
    found, ours = network.recall(paper_view(stimulus), _EPISODES), memory.recall(stimulus, max_episodes=_EPISODES)
    walks = [[_picture(node.output) for node in (first, *network.replay(first.node)[:_STEPS])] for first in found]
    replays = [memory.replay(episode.id, episode.at, _STEPS + 1).moments for episode in ours]
    pictures = [[tile(EncodedPicture(each.picture).pixels()) for each in replay if each.picture] for replay in replays]

    cues = np.linspace(0, len(footage.tested) - 1, min(_CUES, len(footage.tested))).round().astype(int)
    theirs_near = ours_near = 0
    for index in cues.tolist():
        image = footage.tested[index]
        for node in network.recall(paper_view(image), 1):
            theirs_near += node.start - _NEAR <= index <= node.end + _NEAR
        (episode,) = memory.recall(image, max_episodes=1)
        later = memory.replay(episode.id, episode.at, MAX_REPLAY).moments[1:]
        until = later[0].stamp - FRAME_PERIOD if later else episode.end
        ours_near += round(episode.at / FRAME_PERIOD) - _NEAR <= index <= round(until / FRAME_PERIOD) + _NEAR
    rows = [
        Row("episodes recalled", _EPISODES, len(found), len(ours)),
        Row(
            "activation or score of each",
            "falling",
            ", ".join(f"{node.activation:.2f}" for node in found),
            ", ".join(f"{episode.score:.2f}" for episode in ours),
        ),
        Row(
            f"test images recalled within {_NEAR} learnt frames (%)",
            None,
            round(100 * theirs_near / len(cues)),
            round(100 * ours_near / len(cues)),
        ),
    ]

    def draw(figure: "Figure") -> None:
        panels = {
            "The stimulus": [[stimulus]],
            "The paper's network, rho 0.7: an episode a row, best first, each walked on from the recalled node": walks,
            "The default memory: the same with its key frames": pictures,
        }
        panels = {title: strips for title, strips in panels.items() if strips}
        heights = [len(strips) for strips in panels.values()]
        figure.set_size_inches(15, 1.5 + 0.7 * sum(heights))
        column = figure.subplots(len(panels), 1, gridspec_kw={"height_ratios": heights})
        for axes, (title, strips) in zip(column, panels.items(), strict=True):
            axes.imshow(mosaic(strips))
            axes.set_title(title, loc="left")
            axes.set_xlim(0, (_STEPS + 1) * (stimulus.shape[1] + 4))
            axes.axis("off")

    note = "Distance is to the frames that the recalled node spans, or that its key frame stands for until the next."
    return Report("Both recalls of Episodic TopoART", rows, draw, [note])


def _picture(output: Floats) -> Pixels:
    return tile((output.reshape(*PAPER_SIZE[::-1], 3) * 255).round().astype(np.uint8))
