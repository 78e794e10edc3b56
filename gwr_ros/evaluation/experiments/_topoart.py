"""What the experiments of Tscherepanow, Kühnel and Riechers (2012) share."""

from dataclasses import dataclass, replace
from itertools import islice

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.errors import InputError
from gwr_ros.evaluation.experiment import Setup
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.memory.views import paper_view
from gwr_ros.networks.episodic_topoart import EpisodicTopoART
from gwr_ros.sources import open_clips

MAX_FRAMES = 12_000
_QUICK_FRAMES = 300
_TILE = (128, 72)


def spirals(steps: Array) -> tuple[Array, Array]:
    """Points of one spiral and then of the other, and which spiral each is on. Step 96 is the innermost, 0 the last."""
    angle, radius = steps * np.pi / 16, 6.5 * (104 - steps) / 104
    offsets = np.column_stack((radius * np.sin(angle), radius * np.cos(angle))) / 13
    return np.concatenate((0.5 + offsets, 0.5 - offsets)), np.repeat([0, 1], len(steps))


def rand_index(found: Array, true: Array) -> float:
    """The share of pairs that two clusterings agree on."""
    agree = (found[:, None] == found) == (true[:, None] == true)
    return float((agree.sum() - len(true)) / (len(true) * (len(true) - 1)))


@dataclass(frozen=True)
class Footage:
    """A video's frames in turn to learn and to test, as in the paper, and the default memory of those to learn."""

    learnt: list[Pixels]
    tested: list[Pixels]
    memory: EpisodicMemory

    def network(self, rho: float) -> EpisodicTopoART:
        network = EpisodicTopoART(rho, beta_sbm=0.25, phi=5, tau=200, t_max=400)
        for image in self.learnt:
            network.learn_one(paper_view(image))
        return network


def load_footage(setup: Setup) -> Footage:
    """The sources' frames run together, so that nothing but the pictures tells one from the next."""
    clips = open_clips([setup.require_data("a video, a folder of images, or a clip list of several")])
    frames = (frame for clip in clips for frame in clip.frames())
    footage = Footage([], [], EpisodicMemory())
    for index, frame in enumerate(islice(frames, _QUICK_FRAMES if setup.quick else MAX_FRAMES)):
        small = tile(frame.image)
        (footage.tested if index % 2 else footage.learnt).append(small)
        if index % 2 == 0:
            footage.memory.observe(replace(frame, stamp=index // 2 * FRAME_PERIOD, restart=False), "video")
    if len(footage.tested) < 10:
        raise InputError("this experiment needs at least two seconds of video")
    return footage


def tile(image: Pixels) -> Pixels:
    small = cv2.resize(image, _TILE, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_GRAY2BGR) if small.ndim == 2 else small


def mosaic(rows: list[list[Pixels]]) -> Pixels:
    """Rows of BGR tiles of one size as an RGB picture, on white."""
    height, width = (size + 4 for size in rows[0][0].shape[:2])
    picture = np.full((len(rows) * height, max(map(len, rows)) * width, 3), 255, np.uint8)
    for y, row in enumerate(rows):
        for x, image in enumerate(row):
            picture[y * height : (y + 1) * height - 4, x * width : (x + 1) * width - 4] = image[..., ::-1]
    return picture
