"""Teach a dataset, then stream for a day with both stores saving as on a robot, and report every hour.

Each hour has a 30 s lesson of a new label, then unlabelled people for ten minutes, then an empty room. The people
are the synthetic actor, and the teaching clips under hard viewing conditions. Saves are timed by the stream's clock.
"""

import itertools
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import psutil  # type: ignore[import-untyped]

from gwr_ros.evaluation.datasets import open_dataset
from gwr_ros.evaluation.scores import window_accuracy
from gwr_ros.evaluation.splits import cross_validation
from gwr_ros.evaluation.takes import Staging, observe, staged_frames
from gwr_ros.evaluation.trials import Exam, Trial
from gwr_ros.frames import FRAME_PERIOD, Frame
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources import Clip
from gwr_ros.sources.frame_sampler import Step
from gwr_ros.sources.pictures import DeferredPicture
from gwr_ros.sources.synthetic import BUILDS, EMPTY, STAND, actor_clip
from gwr_ros.storage.autosave import Autosave
from gwr_ros.storage.model import StoredRecognizer, memory_folder
from gwr_ros.threads import limit_threads

LESSON_SECONDS, BUSY_SECONDS, EMPTY_SECONDS = 30, 570, 3000
CONDITIONS = ("shake", "moving", "dim", "exposure", "small")
ACTIONS = ("squat", "punch")
"""Those of the synthetic actor that resemble none of Weizmann's."""


def scene(action: str, seconds: float) -> Iterator[Frame]:
    build, room = random.choice(list(BUILDS)), random.randrange(50)
    return actor_clip(action, build, seconds, size=(160, 120), room=room, phase=random.random()).frames()


def everyday(clips: Sequence[Clip]) -> Iterator[Frame]:
    while True:
        yield from scene(random.choice([*ACTIONS, STAND]), 10)
        for clip in random.choices(clips, k=6):
            yield from staged_frames(clip, Staging(random.choice(CONDITIONS), random.randrange(10**9)))


def first(seconds: float, frames: Iterator[Frame]) -> Iterator[Frame]:
    return itertools.islice(frames, round(seconds / FRAME_PERIOD))


class Robot:
    def __init__(self, stored: StoredRecognizer, memory: EpisodicMemory) -> None:
        self._pipeline, self._now = Pipeline(stored.recognizer, memory), 0.0
        self._autosaves = [
            Autosave(stored.recognizer, stored.save, lambda: self._now),
            Autosave(memory, memory.save, lambda: self._now),
        ]

    def watch(self, frames: Iterator[Frame], label: str | None = None) -> tuple[list[float], float]:
        """The CPU milliseconds of each frame, and the megabytes sent to the disk."""
        written, times = psutil.Process().io_counters().write_bytes, []
        for frame in frames:
            self._now += FRAME_PERIOD
            start = time.thread_time()
            self._pipeline.step(
                Step(replace(frame, stamp=self._now), label, "camera", DeferredPicture(frame.image.copy))
            )
            times.append(1e3 * (time.thread_time() - start))
            for autosave in self._autosaves:
                autosave.poll()
        return times, (psutil.Process().io_counters().write_bytes - written) / 1e6


@click.command(help=__doc__)
@click.argument("dataset", type=click.Path(exists=True, path_type=Path))
@click.option("--hours", default=24)
def main(dataset: Path, hours: int) -> None:
    limit_threads()
    random.seed(0)
    fold = cross_validation(open_dataset(dataset), 3)[0]
    exam, stream = Exam([observe(clip, Staging()) for clip in fold.test]), everyday(fold.teach)
    with (
        TemporaryDirectory() as model,
        StoredRecognizer(model) as stored,
        EpisodicMemory(memory_folder(model)) as memory,
    ):
        robot = Robot(stored, memory)
        print("hour  right %  median ms  p99 ms  RSS MB  on disk MB  MB written: lesson   busy  empty  neurons")
        for hour in range(hours + 1):
            if hour:
                _, lesson = robot.watch(scene(ACTIONS[hour % len(ACTIONS)], LESSON_SECONDS), f"lesson {hour}")
                times, busy = robot.watch(first(BUSY_SECONDS, stream))
                _, empty = robot.watch(first(EMPTY_SECONDS, itertools.cycle(list(scene(EMPTY, 5))[1:])))
            else:
                watched = [robot.watch(clip.frames(), clip.label) for clip in fold.teach]
                times = [frame_time for clip_times, _ in watched for frame_time in clip_times]
                lesson, busy, empty = sum(written for _, written in watched), 0, 0
            right = window_accuracy(Trial([exam], start=stored.recognizer.state()).marks()[0].verdicts)
            resident = psutil.Process().memory_info().rss / 1e6
            on_disk = sum(path.stat().st_size for path in Path(model).glob("*/*")) / 1e6
            neurons = sum(stored.recognizer.layer_sizes.values())
            print(
                f"{hour:4} {right:8.1f} {np.median(times):10.2f} {np.percentile(times, 99):7.2f} {resident:7.0f} "
                f"{on_disk:11.1f} {lesson:19.1f} {busy:6.1f} {empty:6.1f}  {neurons}",
                flush=True,
            )


if __name__ == "__main__":
    main()
