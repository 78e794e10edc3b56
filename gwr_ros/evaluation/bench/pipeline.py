"""The whole pipeline a frame, from a decoded VGA image to its result."""

from functools import partial
from pathlib import Path

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.evaluation.bench.material import Material, Still
from gwr_ros.evaluation.bench.timing import REPEATS, Figures, cpu_seconds
from gwr_ros.frames import FRAME_PERIOD, Frame, make_frame
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources.frame_sampler import Step
from gwr_ros.sources.pictures import DeferredPicture
from gwr_ros.storage.model import load_recognizer, memory_folder
from gwr_ros.vision.front_end import FrontEnd

LEARNING = "learning with a label, memory on, ms a frame"
RECOGNISING = "recognising only, ms a frame"


def measure(material: Material) -> Figures:
    learning = frame_times(material, material.model, learn=True)
    front_end = FrontEnd()
    frames = [make_frame(still.image, i * FRAME_PERIOD, still.restart) for i, still in enumerate(material.stills)]
    attended: list[bool] = []
    seeing = cpu_seconds(lambda: attended.extend(front_end.see(frame).box is not None for frame in frames))
    return {
        LEARNING: float(learning.mean()),
        "learning, 99th percentile, ms": float(np.percentile(learning, 99)),
        RECOGNISING: float(frame_times(material, material.model, learn=False).mean()),
        "the front end alone, ms a frame": 1000 * seeing / len(frames),
        "frames timed": len(frames),
        # A frame without an actor costs much less, so a low share would flatter the figures.
        "of them with an actor attended": sum(attended),
    }


def frame_times(material: Material, model: Path, learn: bool) -> Array:
    """Milliseconds for each frame, in the quickest of a few runs, each on a fresh copy of the model."""
    runs = []
    for _ in range(REPEATS):
        with EpisodicMemory(memory_folder(material.copy_of(model))) as memory:
            pipeline = Pipeline(load_recognizer(model), memory if learn else None, learn=learn)
            runs.append([cpu_seconds(partial(feed, pipeline, *numbered)) for numbered in enumerate(material.stills)])
    return np.array([1000 * seconds for seconds in min(runs, key=sum)])


def feed(pipeline: Pipeline, index: int, still: Still) -> None:
    frame = make_frame(still.image, index * FRAME_PERIOD, still.restart)
    pipeline.step(as_step(frame, still.label))


def as_step(frame: Frame, label: str) -> Step:
    return Step(frame, label, "bench", DeferredPicture(lambda: frame.image))
