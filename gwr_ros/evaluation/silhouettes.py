"""Weizmann's aligned silhouettes, and the paper preset's batch training on them (Parisi et al. 2017, 4.2.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mode

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.errors import InputError
from gwr_ros.evaluation.masks import MASK_FILES, mask_file, read_masks
from gwr_ros.evaluation.scores import ScoredClip, Window
from gwr_ros.frames import FRAME_PERIOD, WINDOW_FRAMES
from gwr_ros.recognition.paper_hierarchy import PaperHierarchy, Reading
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.sources.datasets import WEIZMANN_NAME
from gwr_ros.vision.percept import Percept

FRAMES = 28
SIDE = 60
ROOMY = RecognizerSettings(preset="paper", g1_neurons=2000, g2_neurons=10_000, sts_neurons=20_000)
"""The paper sets no budgets."""
_MARGIN = 1.15


@dataclass(frozen=True)
class Silhouettes:
    subject: str
    label: str
    pictures: Sequence[Pixels]

    def percepts(self) -> list[Percept]:
        percepts = []
        for index, picture in enumerate(self.pictures):
            flow = np.zeros((SIDE, SIDE, 2), np.float32)
            if index:
                cv2.calcOpticalFlowFarneback(self.pictures[index - 1], picture, flow, 0.5, 2, 7, 3, 5, 1.1, 0)
            percepts.append(Percept(index * FRAME_PERIOD, pose=picture, flow=flow))
        return percepts


@dataclass(frozen=True)
class Outcome:
    scored: Sequence[ScoredClip]
    """Each snippet named by the winner at its last frame."""
    voted: Sequence[ScoredClip]
    """Each snippet named by most of its ten winners."""
    neurons: dict[str, int]


def read_silhouettes(data: Path) -> list[Silhouettes]:
    """The first 28 frames of each subject's first take of each action, class after class."""
    path = data if data.is_file() else mask_file(data)
    if path is None:
        raise InputError(f"{data} holds neither {' nor '.join(MASK_FILES)}")
    official = read_masks(path, "aligned_masks")
    found: dict[tuple[str, str], Silhouettes] = {}
    for name, masks in sorted((official or read_masks(path)).items()):
        if (parts := WEIZMANN_NAME.fullmatch(name)) and (parts[2], parts[1]) not in found:
            pictures = _align(np.moveaxis(masks[..., :FRAMES] > 0, 2, 0), follow=not official)
            found[parts[2], parts[1]] = Silhouettes(parts[1], parts[2], pictures)
    if len({subject for _, subject in found}) < 2:
        raise InputError(f"{path} must hold Weizmann's masks of at least two subjects")
    return [found[key] for key in sorted(found)]


def _align(masks: Array, follow: bool) -> list[Pixels]:
    """Squares of one size that hold the tallest silhouette; with `follow`, each centred on its centre of mass."""
    side = max(round(_MARGIN * masks.any(axis=2).sum(axis=1).max()), 1) if follow else max(masks.shape[1:])
    centre, pictures = np.array(masks.shape[:0:-1]) / 2, []
    for mask in masks:
        if follow and mask.any():
            centre = np.argwhere(mask).mean(axis=0)[::-1]
        padded = np.pad(mask.astype(np.uint8) * 255, side)
        square = cv2.getRectSubPix(padded, (side, side), (centre + side).tolist())
        pictures.append(cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA))
    return pictures


def train_and_test(
    clips: Sequence[Silhouettes], tested: Sequence[str], reading: Reading, epochs: tuple[int, int], seed: int
) -> Outcome:
    """G1 and G2 learn for `epochs[0]` shuffled passes; then STS, on their fixed output, for `epochs[1]`."""
    hierarchy, random = PaperHierarchy(ROOMY, reading), np.random.default_rng(seed)
    percepts = [clip.percepts() for clip in clips]
    teaching = [index for index, clip in enumerate(clips) if clip.subject not in tested]

    def pooled(index: int, learn: bool) -> Floats:
        context = hierarchy.new_context()
        return np.array([hierarchy.pathways(context, percept, learn) for percept in percepts[index]])

    for _ in range(epochs[0]):
        for index in random.permutation(teaching):
            pooled(index, learn=True)
    inputs, sts = [pooled(index, learn=False) for index in range(len(clips))], hierarchy.sts
    for _ in range(epochs[1]):
        for index in random.permutation(teaching):
            sts.reset_context()
            sts.learn_many(inputs[index], clips[index].label)
    scored, voted = [], []
    for clip, sequence in zip(clips, inputs, strict=True):
        if clip.subject in tested:
            sts.reset_context()
            guesses = sts.predict_many(sequence)
            snippets = [guesses[end - WINDOW_FRAMES : end] for end in range(WINDOW_FRAMES, len(guesses) + 1)]
            scored.append(_scored(clip.label, [snippet[-1] for snippet in snippets]))
            voted.append(_scored(clip.label, [mode(snippet) for snippet in snippets]))
    return Outcome(scored, voted, hierarchy.sizes)


def _scored(truth: str, guesses: Sequence[str | None]) -> ScoredClip:
    return ScoredClip(truth, [Window(guess, "recognized", 1.0, 0.0, guess) for guess in guesses])
