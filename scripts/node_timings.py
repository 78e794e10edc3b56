"""Measure `gwr run` from outside, fed by a 30 Hz camera in another process, and print Markdown tables.

CPU is that of the whole process, middleware included, as a share of one core. Latency is the node's own figure, from
the middleware's receiving an image to the publishing of its label; `from the camera` adds the transport.
"""

import os
import shutil
import statistics
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import psutil
from live_rig import VGA, Ros, asker, camera, folder, footage, repeating, stamped, wait_for
from std_msgs.msg import String
from std_srvs.srv import Trigger

from gwr_ros.evaluation.bench.budget import fill
from gwr_ros.evaluation.bench.material import Material
from gwr_ros.msg import ActionLabel, RecognizerStatus
from gwr_ros.nodes.process import use_large_shared_memory
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.srv import Recall

SIZES = {"QVGA": (320, 240), "VGA": VGA, "720p": (1280, 720), "1080p": (1920, 1080)}
COLUMNS = ("", "CPU %", "images/s", "latency p50 ms", "p99 ms", "p99 from the camera ms", "resident MB")


class Session:
    """One `gwr run` on a copy of a model."""

    def __init__(self, ros: Ros, model: Path, seconds: float) -> None:
        self.ros, self._seconds = ros, seconds
        self.nodes = ros.run(model=shutil.copytree(model, ros.home / f"copy{len(ros.children)}"))
        self._process = psutil.Process(self.nodes.pid)

    def row(self, name: str, has_camera: bool = True) -> None:
        ages: list[float] = []

        def on_result(result: Any, info: Any) -> None:
            ages.append(info["source_timestamp"] / 1e9 - to_seconds(result.header.stamp))

        statuses: list[Any] = []
        subscriptions = [
            self.ros.node.create_subscription(ActionLabel, "action_label", on_result, 100),
            self.ros.node.create_subscription(RecognizerStatus, "recognizer_status", lambda s: statuses.append(s), 10),
        ]
        wait_for(lambda: len(ages) > 15 or not has_camera, "results")
        ages.clear()
        statuses.clear()
        self._process.cpu_percent()
        time.sleep(self._seconds)
        cpu = self._process.cpu_percent()
        for subscription in subscriptions:
            self.ros.node.destroy_subscription(subscription)
        latencies = [latency for status in statuses for latency in status.latencies]
        times = [*np.percentile(latencies, [50, 99]), np.percentile(ages, 99)] if has_camera else []
        rate = statistics.mean(status.input_rate for status in statuses)
        cells = [f"{1e3 * seconds:.1f}" for seconds in times] or ["", "", ""]
        table_row(name, f"{cpu:.1f}", f"{rate:.0f}", *cells, f"{self._process.memory_info().rss / 1e6:.0f}")


def table_row(*cells: str) -> None:
    click.echo(f"| {' | '.join(cells)} |")


def under_load(ros: Ros, model: Path, images: list[Any], seconds: float, title: str) -> None:
    session = Session(ros, model, seconds)
    session.row(f"{title}: no camera", has_camera=False)
    labels = ros.publisher(String, "label")
    with camera(ros, images), ExitStack() as load:
        session.row(f"{title}: VGA raw, no label")
        load.enter_context(repeating(lambda: labels.publish(String(data="a new action")), 1))
        session.row(f"{title}: … teaching, with its autosaves")
        load.enter_context(repeating(asker(ros.client(Trigger, "save"), Trigger.Request(), []), 1))
        cue = Recall.Request(stimulus=stamped(images[0][::2, ::2], 0))
        load.enter_context(repeating(asker(ros.client(Recall, "recall"), cue, []), 5))
        session.row(f"{title}: … and a save and 5 recalls a second")
    session.nodes.stop()


def by_format(ros: Ros, model: Path, images: list[Any], seconds: float) -> None:
    session = Session(ros, model, seconds)
    for compressed in (True, False):
        for name, size in SIZES.items():
            with camera(ros, images[:60], size, compressed):
                session.row(f"{name} {'JPEG' if compressed else 'raw'}")
    session.nodes.stop()


def start_up(scratch: Path, model: Path, images: list[Any]) -> None:
    def first_results(starts: int, **environment: str) -> list[float]:
        """Of starts one after another, beside one camera."""
        times = []
        with TemporaryDirectory() as home, Ros(home) as ros, camera(ros, images[:30]):
            results = ros.listen(ActionLabel, "action_label")
            copy = shutil.copytree(model, ros.home / "copy")
            for _ in range(starts):
                results.clear()
                began = time.monotonic()
                nodes = ros.gwr("run", "--model", copy, **environment)
                wait_for(lambda: results, "a result")
                times.append(time.monotonic() - began)
                nodes.stop()
        return times

    start, restart = np.median([first_results(2) for _ in range(5)], axis=0)
    (first,) = first_results(1, NUMBA_CACHE_DIR=str(scratch / "empty cache"))
    click.echo(f"\nStart to first result, 0.9 s of frames included: {start:.2f} s; the first time {first:.1f} s")
    click.echo(f"A restart at once, which the middleware is slower to connect: {restart:.2f} s")


@click.command(help=__doc__)
@click.argument("dataset", type=folder)
@click.argument("video", type=folder)
@click.option("--seconds", default=20.0, help="Of each row.")
@click.option("--part", "parts", multiple=True, type=click.Choice(["mature", "formats", "start", "budget"]))
@click.option("--model", type=folder, help="Use this model instead of teaching DATASET.")
@click.option("--default-dds", is_flag=True, help="Do not give the camera the profile for large images.")
def main(
    dataset: Path, video: Path, seconds: float, parts: tuple[str, ...], model: Path | None, default_dds: bool
) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile its imports
    images = footage(video)
    with TemporaryDirectory() as scratch:
        material = Material.open(Path(scratch), dataset, None)
        if model:
            material.model = model
        harness = Ros(Path(scratch, "ros"))
        if not default_dds:
            use_large_shared_memory()
        table_row(*COLUMNS)
        table_row(*["---"] * len(COLUMNS))
        with harness as ros:
            if not parts or "mature" in parts:
                under_load(ros, material.model, images, seconds, "Mature")
            if not parts or "budget" in parts:
                under_load(ros, fill(material), images, seconds, "At the budgets")
            if not parts or "formats" in parts:
                by_format(ros, material.model, images, seconds)
        if not parts or "start" in parts:
            start_up(Path(scratch), material.model, images)


if __name__ == "__main__":
    main()
