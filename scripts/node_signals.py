"""Send SIGINT or SIGTERM to `gwr run` at random moments, and count the clean exits that kept the last lesson.

Of every five runs, one is stopped while it starts, one while idle, and three while a 30 Hz VGA camera teaches it.
"""

import random
import signal
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from live_rig import Ros, camera, folder, footage, repeating, wait_for
from rclpy.publisher import Publisher
from std_msgs.msg import String

from gwr_ros.arrays import Pixels
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.msg import Frame
from gwr_ros.storage.model import load_recognizer, memory_folder


def trial(ros: Ros, number: int, images: list[Pixels], frames: list[Frame], labels: Publisher) -> float:
    """The seconds that the exit took. Raises `AssertionError` if it was not clean."""
    model, label, teaching = ros.home / "model", f"lesson {number}", number % 5 > 1
    frames.clear()
    with ExitStack() as stack:
        if number % 5 == 1:
            nodes = ros.gwr("run", "--model", model)
            time.sleep(random.uniform(0.5, 1.5))
        else:
            nodes = ros.run(model=model)
        if teaching:
            stack.enter_context(camera(ros, images))
            stack.enter_context(repeating(lambda: labels.publish(String(data=label)), 5))
            wait_for(lambda: any(frame.taught and frame.action == label for frame in frames), "a lesson")
        time.sleep(random.uniform(0, 2.5 * teaching))
        began = time.monotonic()
        nodes.stop((signal.SIGINT, signal.SIGTERM)[number % 2])
        took = time.monotonic() - began
    known = load_recognizer(model).labels
    with EpisodicMemory(memory_folder(model), read_only=True) as memory:
        assert not teaching or (label in known and memory.recall(label=label)), f"{label} was lost"
    return took


@click.command(help=__doc__)
@click.argument("video", type=folder)
@click.option("--runs", default=100)
def main(video: Path, runs: int) -> None:
    random.seed(0)
    images, times = footage(video, 100), []
    with TemporaryDirectory() as home, Ros(home) as ros:
        frames, labels = ros.listen(Frame, "frames"), ros.publisher(String, "label", subscribers=0)
        for number in range(runs):
            try:
                times.append(trial(ros, number, images, frames, labels))
            except AssertionError as error:
                click.echo(f"run {number}: {error}", err=True)
                ros.children[-1].kill()
    click.echo(f"{len(times)} of {runs} exits were clean and saved; the slowest took {max(times):.1f} s")
    raise SystemExit(len(times) != runs)


if __name__ == "__main__":
    main()
