"""Measure `gwr run` from outside, fed by a 30 Hz camera of real VIDEO in another process.

CPU is that of the whole process, middleware included, as a share of one core. Latency is the node's own figure, from
the middleware's receiving an image to the publishing of its label.
"""

import itertools
import os
import random
import shutil
import signal
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import cv2
import numpy as np
import psutil
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from gwr_ros import msg, srv
from gwr_ros.arrays import Pixels
from gwr_ros.evaluation.bench.budget import fill
from gwr_ros.evaluation.bench.material import VGA, Material
from gwr_ros.nodes.messages import image_message, jpeg_message, time_message
from gwr_ros.nodes.middleware import use_large_shared_memory
from gwr_ros.sources import open_clips
from gwr_ros.sources.shots import Shot
from gwr_ros.sources.stamps import split_seconds
from gwr_ros.sources.synthetic import EMPTY, draw_scene
from gwr_ros.storage.model import load_recognizer

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from ros_harness import Ros, stamped, wait_for

SIZES = {"QVGA": (320, 240), "VGA": VGA, "720p": (1280, 720), "1080p": (1920, 1080)}
COLUMNS = ("", "CPU %", "frames/s", "latency p50 ms", "p99 ms", "resident MB", "of it private", "written MB")
existing = click.Path(exists=True, path_type=Path)


@contextmanager
def repeating(action: Callable[[], object], rate: float) -> Iterator[None]:
    """Do something so many times a second, on a thread of its own."""
    stopping = threading.Event()

    def repeat() -> None:
        due = time.monotonic()
        while not stopping.wait(due - time.monotonic()):
            action()
            due = max(due + 1 / rate, time.monotonic() - 0.1)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


class Rig:
    """One `gwr run` at a time, on a copy of a model."""

    def __init__(self, ros: Ros, model: Path, video: Path) -> None:
        self._vision = ros.provide_vision_msgs()
        self.ros, self.model = ros, Path(shutil.copytree(model, ros.home / "model"))
        clips = open_clips([video])
        events = (event for clip in clips[:: max(len(clips) // 5, 1)] for event in clip.events())
        shots = itertools.islice((event for event in events if isinstance(event, Shot)), 240)
        self.images = [cv2.resize(shot.picture.pixels(), VGA) for shot in shots]
        self._labels = ros.publisher(String, "label", subscribers=0)
        self.statuses = ros.listen(msg.RecognizerStatus, "recognizer_status")
        self.results = ros.listen(msg.ActionLabel, "action_label")

    def start(self) -> None:
        self.nodes = self.ros.run(model=self.model)
        self.ros.await_report(lambda report: report["rebuilding"] == "False")

    @contextmanager
    def camera(
        self, images: list[Pixels] | None = None, size: tuple[int, int] = VGA, jpeg: bool = False
    ) -> Iterator[None]:
        """A reliable camera that shows each image twice and, unlike the player, waits for nobody."""
        publisher = self.ros.node.create_publisher(
            *(CompressedImage, "image_raw/compressed") if jpeg else (Image, "image_raw"), 5
        )
        pictures = (cv2.resize(image, size) for image in images or self.images)
        made = (
            jpeg_message(cv2.imencode(".jpg", one)[1], Header()) if jpeg else image_message(one, Header())
            for one in pictures
        )
        messages = itertools.cycle([data for data in map(serialize_message, made) for _ in range(2)])

        def publish() -> None:
            data = memoryview(next(messages))
            publisher.publish(b"".join((data[:4], struct.pack("<iI", *split_seconds(time.time())), data[12:])))

        with repeating(publish, 30):
            self.results.clear()
            wait_for(lambda: self.results, "a result")
            yield
        self.ros.node.destroy_publisher(publisher)

    @contextmanager
    def crowd(self) -> Iterator[None]:
        """Eight people, who are so small that they need a detector's boxes to get a track each."""
        vision = self._vision
        detector = self.ros.publisher(vision.Detection2DArray, "detections")
        person = [vision.ObjectHypothesisWithPose(hypothesis=vision.ObjectHypothesis(class_id="person", score=0.9))]
        middles = [vision.Point2D(x=75.0 + 160 * column, y=145.0 + 240 * row) for row, column in np.ndindex(2, 4)]
        boxes = [vision.BoundingBox2D(center=vision.Pose2D(position=at), size_x=70.0, size_y=165.0) for at in middles]
        found = [vision.Detection2D(results=person, bbox=box) for box in boxes]

        def detect() -> None:
            detector.publish(vision.Detection2DArray(header=Header(stamp=time_message(time.time())), detections=found))

        with self.camera(eight_people(self.images)), repeating(detect, 2):
            self.ros.await_report(lambda report: report["tracks"] == "8")
            yield
        self.ros.node.destroy_publisher(detector)

    def teach(self, label: str) -> None:
        self._labels.publish(String(data=label))

    def asking(self, kind: Any, name: str, rate: float, **fields: Any) -> Any:
        client, request = self.ros.client(kind, name), kind.Request(**fields)
        return repeating(lambda: client.call_async(request), rate)

    def recalling(self) -> Any:
        return self.asking(srv.Recall, "recall", 5, stimulus=stamped(self.images[0][::2, ::2], 0))

    def row(self, name: str, wait: Callable[[], object]) -> None:
        process = psutil.Process(self.nodes.pid)
        self.statuses.clear()
        written, _ = process.io_counters().write_bytes, process.cpu_percent()
        wait()
        cpu, statuses = process.cpu_percent(), list(self.statuses)
        latencies = [1e3 * latency for status in statuses for latency in status.latencies] or [np.nan]
        figures = [cpu, np.mean([status.frame_rate for status in statuses]), *np.percentile(latencies, [50, 99])]
        memory = process.memory_info()
        figures += [
            memory.rss / 1e6,
            (memory.rss - memory.shared) / 1e6,
            (process.io_counters().write_bytes - written) / 1e6,
        ]
        table_row(name, *(f"{figure:.1f}" for figure in figures))


def table_row(*cells: str) -> None:
    click.echo(f"| {' | '.join(cells)} |")


def table_head() -> None:
    table_row(*COLUMNS)
    table_row(*["---"] * len(COLUMNS))


def eight_people(images: list[Pixels]) -> list[Pixels]:
    """The middle of eight moments of the video, in two rows."""
    tiles = [cv2.resize(image[:, 160:480], (160, 240), interpolation=cv2.INTER_AREA) for image in images]
    places = np.arange(8).reshape(2, 4) * len(tiles) // 8
    return [
        np.vstack([np.hstack([tiles[(at + shift) % len(tiles)] for shift in row]) for row in places])
        for at in range(len(tiles))
    ]


@click.group(help=__doc__)
@click.argument("dataset", type=existing)
@click.argument("video", type=existing)
@click.option("--model", type=click.Path(path_type=Path), help="Keep the model here, or use the one that is here.")
@click.pass_context
def main(context: click.Context, dataset: Path, video: Path, model: Path | None) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile its imports
    scratch = Path(context.with_resource(TemporaryDirectory()))
    model = model or scratch / "full"
    if not model.exists():
        shutil.move(fill(Material.open(scratch, dataset, None)), model)
    harness = Ros(scratch / "ros")
    use_large_shared_memory()
    context.obj = Rig(context.with_resource(harness), model, video)


@main.command()
@click.option("--seconds", default=20.0, help="Of each row.")
@click.option("--formats", is_flag=True, help="Also other image sizes, and JPEG.")
@click.pass_obj
def timings(rig: Rig, seconds: float, formats: bool) -> None:
    """CPU, latency and memory with a model at its budgets: DATASET and 50 labels of 30 s."""

    def row(name: str) -> None:
        time.sleep(2)
        rig.row(name, lambda: time.sleep(seconds))

    rig.start()
    table_head()
    row("No camera")
    noise = np.random.default_rng(0).normal(0, 2, (20, VGA[1], VGA[0], 1))
    with rig.camera(list(np.clip(draw_scene(EMPTY, "average", 0.0) + noise, 0, 255).astype(np.uint8))):
        time.sleep(3)  # The first quiet moment goes into what was watched before.
        wait_for(lambda: psutil.Process(rig.nodes.pid).cpu_percent(2) < 25, "the node to have reflected")
        row("An empty room, drawn, with noise")
    with rig.camera():
        row("One person")
        with repeating(lambda: rig.teach("a new action"), 1):
            row("Teaching, with its autosaves")
            with rig.asking(Trigger, "save", 1), rig.recalling():
                row("The same, with a save and 5 recalls a second")
        rig.teach("")
    with rig.crowd():
        row("Eight people")
    for jpeg, (name, size) in itertools.product((False, True), SIZES.items()) if formats else ():
        with rig.camera(rig.images[:60], size, jpeg):
            row(f"One person, {name} {'JPEG' if jpeg else 'raw'}")


@main.command()
@click.pass_obj
def edits(rig: Rig) -> None:
    """How soon an undo takes effect and a rebuild ends, at the budgets."""

    def edit(**fields: Any) -> None:
        answer = rig.ros.call(srv.EditLessons, "edit_lessons", **fields)
        assert answer.success, answer.message

    def is_offered() -> bool:
        return any(hypothesis.class_id == "a mistake" for hypothesis in rig.results[-1].hypotheses)

    def rebuild() -> None:
        edit(operation="rebuild")
        rig.ros.await_report(lambda report: report["rebuilding"] == "False")

    rig.start()
    with rig.camera():
        began = time.monotonic()
        click.echo(
            f"{rig.ros.teach(label='a mistake', seconds=8.0).result().message}, after {time.monotonic() - began:.1f} s"
        )
        wait_for(is_offered, "the lesson to count")
        began = time.monotonic()
        with ThreadPoolExecutor() as pool:
            effect = pool.submit(lambda: wait_for(lambda: not is_offered() and time.monotonic(), "the undo"))
            edit(operation="unteach", last=True)
            answered = time.monotonic() - began
        click.echo(f"Undo: in the results after {effect.result() - began:.2f} s, answered after {answered:.2f} s")
        began = time.monotonic()
        listed = rig.ros.call(srv.ListLessons, "list_lessons", previews=True).message
        click.echo(f"{listed} listed with previews in {time.monotonic() - began:.2f} s")
    table_head()
    for name, scene in {"one person": rig.camera, "eight people": rig.crowd}.items():
        with scene():
            began = time.monotonic()
            rig.row(f"A rebuild, {name}", rebuild)
            click.echo(f"It took {time.monotonic() - began:.0f} s")


@main.command()
@click.pass_obj
def start(rig: Rig) -> None:
    """From starting `gwr run` beside a running camera to its first result, 0.9 s of frames included."""
    rig.start()
    with rig.camera():
        for number in range(6):
            name, model = ("At the budgets", rig.model) if number % 2 else ("No model yet", rig.ros.home / str(number))
            rig.nodes.stop()
            time.sleep(4)  # The middleware is slower to connect right after a stop.
            rig.results.clear()
            began, rig.nodes = time.monotonic(), rig.ros.gwr("run", "--model", model)
            wait_for(lambda: rig.results, "a result")
            click.echo(f"{name}: {time.monotonic() - began:.2f} s")


@main.command()
@click.option("--minutes", default=20)
@click.pass_obj
def soak(rig: Rig, minutes: int) -> None:
    """100 labels a second over 40 names, a late label every 5 s and 5 recalls a second."""

    def name() -> str:
        return f"flood {int(time.time() / 3) % 40}"

    def teach_late() -> None:
        spans.publish(
            msg.LabelSpan(label=name(), start=time_message(time.time() - 4), end=time_message(time.time() - 1))
        )

    rig.start()
    spans = rig.ros.publisher(msg.LabelSpan, "label_span")
    table_head()
    with rig.camera(), repeating(lambda: rig.teach(name()), 100), repeating(teach_late, 0.2), rig.recalling():
        for minute in range(1, minutes + 1):
            rig.row(f"Minute {minute}", lambda: time.sleep(60))
    rig.nodes.stop()


@main.command()
@click.option("--runs", default=100)
@click.pass_obj
def signals(rig: Rig, runs: int) -> None:
    """Count the clean exits on SIGINT, SIGTERM or SIGHUP that kept the last lesson.

    Of every five runs, one is stopped while it starts, one while idle, and three while it is being taught.
    """

    def trial(number: int) -> float:
        label, teaching = f"lesson {number}", number % 5 > 1
        with ExitStack() as stack:
            if number % 5 == 1:
                rig.nodes = rig.ros.gwr("run", "--model", rig.model)
                time.sleep(random.uniform(0.5, 1.5))
            else:
                rig.nodes = rig.ros.run(model=rig.model)
            if teaching:
                stack.enter_context(rig.camera())
                stack.enter_context(repeating(lambda: rig.teach(label), 5))
                wait_for(lambda: any(label == known.label for one in rig.statuses[-1:] for known in one.labels))
                time.sleep(random.uniform(0, 2.5))
            began = time.monotonic()
            rig.nodes.stop((signal.SIGINT, signal.SIGTERM, signal.SIGHUP)[number % 3])
            took = time.monotonic() - began
        assert not teaching or label in load_recognizer(rig.model, lessons_only=True).labels, f"{label} was lost"
        return took

    random.seed(0)
    times = []
    for number in range(runs):
        try:
            times.append(trial(number))
        except AssertionError as error:
            click.echo(f"run {number}: {error}", err=True)
            rig.nodes.kill()
    click.echo(f"{len(times)} of {runs} exits were clean and saved; the slowest took {max(times):.1f} s")
    raise SystemExit(len(times) != runs)


if __name__ == "__main__":
    main()
