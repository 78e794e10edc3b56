"""The whole pipeline a frame, from a decoded VGA image to its result."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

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


class Case(NamedTuple):
    stills: str
    """Which of the material's."""
    learn: bool
    """With the memory."""
    labelled: bool = False


LEARNING = "learning with a label, memory on, ms a frame"
RECOGNISING = "recognising only, ms a frame"
CASES = {
    LEARNING: Case("stills", learn=True, labelled=True),
    "learning without a label, memory on, ms a frame": Case("stills", learn=True),
    RECOGNISING: Case("stills", learn=False),
    "four people, recognising only, ms a frame": Case("four_people", learn=False),
    "four people, learning without a label, memory on, ms a frame": Case("four_people", learn=True),
    "an empty room, learning and memory on, ms a frame": Case("empty_room", learn=True),
}


def measure(material: Material) -> Figures:
    times = {name: quickest(material, material.model, name) for name in CASES}
    seeing, tracks = _front_end(material.stills)
    return {
        **{name: float(each.mean()) for name, each in times.items()},
        "learning, 99th percentile, ms": float(np.percentile(times[LEARNING], 99)),
        "the front end alone, ms a frame": seeing,
        "frames timed": len(tracks),
        # A frame without an actor costs much less, so a low share would flatter the figures.
        "of them with an actor attended": int(np.count_nonzero(tracks)),
        "four people: tracks attended a frame": float(np.mean(_front_end(material.four_people)[1])),
    }


def quickest(material: Material, model: Path, case: str) -> Array:
    return min((frame_times(material, model, case) for _ in range(REPEATS)), key=np.sum)


def frame_times(material: Material, model: Path, case: str) -> Array:
    """Milliseconds for each frame on a fresh copy of the model. Work that a node does on another thread is included."""
    name, learn, labelled = CASES[case]
    with EpisodicMemory(memory_folder(material.copy_of(model))) as memory:
        pipeline = Pipeline(load_recognizer(model), memory if learn else None, learn=learn)
        stills = enumerate(getattr(material, name))
        seconds = [cpu_seconds(partial(feed, pipeline, index, still, labelled)) for index, still in stills]
        seconds[-1] += cpu_seconds(pipeline.finish)
    return np.array([1000 * one for one in seconds])


def feed(pipeline: Pipeline, index: int, still: Still, labelled: bool = True) -> None:
    frame = make_frame(still.image, index * FRAME_PERIOD, still.restart)
    pipeline.step(as_step(frame, still.label if labelled else None))


def as_step(frame: Frame, label: str | None) -> Step:
    return Step(frame, label, "bench", DeferredPicture(lambda: frame.image))


def _front_end(stills: Sequence[Still]) -> tuple[float, list[int]]:
    """Its milliseconds a frame, and the number of tracks that it attends in each."""
    front_end, counts = FrontEnd(), list[int]()
    frames = [make_frame(still.image, n * FRAME_PERIOD, still.restart) for n, still in enumerate(stills)]
    seconds = cpu_seconds(lambda: counts.extend(sum(p.attended for p in front_end.see(f).percepts) for f in frames))
    return 1000 * seconds / len(frames), counts
