"""Trials of the stored model: kills, signals and a long run. docs/model.md has the results."""

import itertools
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import psutil

from gwr_ros.evaluation.datasets import open_dataset
from gwr_ros.evaluation.scores import published_accuracy
from gwr_ros.evaluation.splits import cross_validation
from gwr_ros.evaluation.staging import Staging, staged_frames
from gwr_ros.evaluation.takes import observe
from gwr_ros.evaluation.trials import Exam
from gwr_ros.frames import FRAME_PERIOD, Frame
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.outputs.video_writer import write_video
from gwr_ros.pipeline import Pipeline
from gwr_ros.recognition.features import FeatureFrame
from gwr_ros.sources import Clip
from gwr_ros.sources.frame_sampler import Step
from gwr_ros.sources.pictures import DeferredPicture
from gwr_ros.sources.synthetic import BUILDS, EMPTY, STAND, actor_clip, draw_scene
from gwr_ros.storage.autosave import Autosave
from gwr_ros.storage.database import FORMAT_VERSION
from gwr_ros.storage.model import StoredRecognizer, load_recognizer, memory_folder, recognizer_folder
from gwr_ros.threads import limit_threads

TESTS = Path(__file__).parents[1] / "test" / "storage"
LATEST_SIGNAL = 2.5
"""Seconds after the model is opened: loading, learning and the first autosave all fall within it."""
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
            Autosave(stored, stored.autosave.save, lambda: self._now),
            Autosave(memory, memory.save_routinely, lambda: self._now),
        ]

    def watch(self, frames: Iterator[Frame], label: str | None = None) -> tuple[list[float], float]:
        """The CPU milliseconds of each frame, and the megabytes sent to the disk."""
        self._pipeline.learning = True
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


@click.group(help=__doc__)
def main() -> None:
    limit_threads()
    random.seed(0)


@main.command()
@click.option("--count", default=200)
def kills(count: int) -> None:
    """SIGKILL a writer while it teaches, edits, merges or migrates, and look for all that it had acknowledged."""
    sys.path.append(str(TESTS))
    from killing import kill_writers

    with TemporaryDirectory() as folder:
        print(f"nothing acknowledged was lost in {count} kills: {dict(kill_writers(Path(folder), count))}")


@main.command()
@click.option("--count", default=100)
def signals(count: int) -> None:
    """Stop `gwr learn` with SIGINT, SIGTERM or SIGHUP at random moments, and count the clean exits."""
    with TemporaryDirectory() as scratch:
        folder, numbers = Path(scratch), itertools.cycle([signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
        with write_video(folder / "wave.mp4") as video:
            for index in range(100):
                video.write(draw_scene("wave", "tall", index / 10, (320, 240)), index / 10)
        (folder / "lessons.csv").write_text("file,label\n" + "wave.mp4,wave\n" * 200)
        clean = sum(stops_cleanly(folder / "lessons.csv", folder / str(run), next(numbers)) for run in range(count))
    print(f"{clean} of {count} exits were clean, with everything learnt saved")


def stops_cleanly(lessons: Path, model: Path, number: int) -> bool:
    command = [sys.executable, "-m", "gwr_ros", "learn", str(lessons), "--model", str(model)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not recognizer_folder(model).exists():
            time.sleep(0.02)
        time.sleep(random.uniform(0, LATEST_SIGNAL))
        process.send_signal(number)
        report, errors = process.communicate()
    if process.returncode or "Traceback" in errors:
        print(f"exit status {process.returncode}: {errors}", file=sys.stderr)
        return False
    reported = {label: float(seconds) for seconds, label in re.findall(r"([\d.]+) s  (.+)", report)}
    with EpisodicMemory(memory_folder(model), read_only=True) as memory:
        saved = load_recognizer(model, lessons_only=True).labels
        return saved == reported and memory.summary().episodes >= len(reported)


@main.command()
def fixture() -> None:
    """At a release with a new format, write the models that the tests keep of it."""
    with TemporaryDirectory() as folder:
        images, features = Path(folder, "images"), Path(folder, "features")
        with StoredRecognizer(images) as stored, EpisodicMemory(memory_folder(images)) as memory:
            for action in ("wave", "squat"):
                list(Pipeline(stored.recognizer, memory).run(actor_clip(action, seconds=3, size=(320, 240))))
        with StoredRecognizer(features, features=True) as stored:
            for (label, speed), step in itertools.product((("slow", 0.3), ("fast", 0.7)), range(50)):
                vector = [np.sin(speed * step), np.cos(speed * step)]
                Pipeline(stored.recognizer).step_vector(FeatureFrame(step / 10, vector, restart=step == 0), label)
        # xz stores a store's two equal files in the room of one.
        print(
            shutil.make_archive(str(TESTS / f"models_v{FORMAT_VERSION}"), "xztar", folder, owner="root", group="root")
        )


@main.command()
@click.argument("dataset", type=click.Path(exists=True, path_type=Path))
@click.option("--hours", default=24)
def soak(dataset: Path, hours: int) -> None:
    """Teach a dataset, then stream for a day with both stores saving by the stream's clock, and report every hour.

    Each hour has a 30 s lesson of a new label, then unlabelled people for ten minutes, then an empty room. The people
    are the drawn actor, and the teaching clips under hard viewing conditions.
    """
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
            right = published_accuracy(exam.run(Pipeline(stored.recognizer)).scored)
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
