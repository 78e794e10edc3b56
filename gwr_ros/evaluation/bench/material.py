"""What the sections share: a mature model, and video that it has not seen."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.evaluation.bench.timing import exhaust
from gwr_ros.evaluation.datasets import open_dataset, open_recordings
from gwr_ros.frames import Admission, FrameClock
from gwr_ros.memory import episodic_memory
from gwr_ros.pipeline import Pipeline, holds_features
from gwr_ros.recognition import recognizer
from gwr_ros.sources import Clip
from gwr_ros.sources.frame_sampler import Shot
from gwr_ros.sources.synthetic import ACTIONS, BUILDS, EMPTY, actor_clip, draw_scene
from gwr_ros.storage.model import StoredRecognizer, memory_folder

VGA = (640, 480)
FRAMES = 400
QUICK_SHARE = 10
NEW_LABEL = "a new action"


class Still(NamedTuple):
    image: Pixels
    label: str
    restart: bool


@dataclass
class Material:
    scratch: Path
    dataset: Sequence[Clip]
    video: Sequence[Clip]
    quick: bool = False

    @classmethod
    def open(cls, scratch: Path, dataset: Path | None, video: Path | None, quick: bool = False) -> "Material":
        """The synthetic actor stands in for what is not given."""
        *teachers, stranger = BUILDS
        drawn = [actor_clip(action, build, size=(320, 240)) for action in ACTIONS for build in teachers]
        taught = open_dataset(dataset) if dataset else drawn
        unseen = open_recordings([video]) if video else [actor_clip(action, stranger, room=1) for action in ACTIONS]
        if holds_features(taught) or holds_features(unseen):
            raise InputError("the benchmark needs video, not feature files")
        return cls(scratch, taught[::QUICK_SHARE] if quick else taught, unseen, quick)

    def amount(self, usual: int) -> int:
        return max(usual // QUICK_SHARE, 1) if self.quick else usual

    @cached_property
    def stills(self) -> list[Still]:
        """The unseen video at 10 fps, decoded and at VGA size, from clips all over it."""
        spread = self.video[:: max(len(self.video) // 20, 1)]
        return list(islice((still for clip in cycle(spread) for still in _stills(clip)), self.amount(FRAMES)))

    @cached_property
    def four_people(self) -> list[Still]:
        """The middles of four unseen clips at a time, side by side, for as long as the shortest lasts."""
        clips = cycle(self.video[:: max(len(self.video) // 21, 1)])
        stills: list[Still] = []
        while len(stills) < self.amount(FRAMES):
            quartet = zip(*map(_stills, islice(clips, 4)), strict=False)
            stills += map(_side_by_side, islice(quartet, self.amount(FRAMES) - len(stills)))
        return stills

    @cached_property
    def empty_room(self) -> list[Still]:
        """A drawn room, with a sensor's noise."""
        room, rng = draw_scene(EMPTY, "average", 0.0), np.random.default_rng(0)
        images = [np.clip(room + rng.normal(0, 2, (*room.shape[:2], 1)), 0, 255).astype(np.uint8) for _ in range(20)]
        return [Still(images[n % len(images)], NEW_LABEL, not n) for n in range(self.amount(FRAMES))]

    @cached_property
    def model(self) -> Path:
        """A model folder with the whole dataset learnt."""
        recognizer.warm_up()
        episodic_memory.warm_up()
        model = self.scratch / "mature"
        with StoredRecognizer(model) as stored, episodic_memory.EpisodicMemory(memory_folder(model)) as memory:
            pipeline = Pipeline(stored.recognizer, memory)
            for clip in tqdm(self.dataset, "teaching", leave=False, disable=None):
                exhaust(pipeline.run(clip))
            pipeline.finish()
        return model

    def copy_of(self, model: Path) -> Path:
        return Path(shutil.copytree(model, self.fresh_folder(), dirs_exist_ok=True))

    def fresh_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


def _side_by_side(four: Sequence[Still]) -> Still:
    width, height = VGA
    row = np.hstack([still.image[:, 3 * width // 10 : 7 * width // 10] for still in four])
    small = cv2.resize(row, (width, 5 * height // 8), interpolation=cv2.INTER_AREA)
    return four[0]._replace(image=cv2.copyMakeBorder(small, height - len(small), 0, 0, 0, cv2.BORDER_REPLICATE))


def _stills(clip: Clip) -> Iterator[Still]:
    clock = FrameClock()
    for shot in clip.events():
        if isinstance(shot, Shot) and (admission := clock.admit(shot.stamp)) is not Admission.SKIP:
            image = cv2.resize(shot.picture.pixels(), VGA)
            colour = image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
            yield Still(colour, clip.label or NEW_LABEL, admission is Admission.RESTART)
