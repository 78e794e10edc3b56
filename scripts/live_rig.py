"""What the measurements of the running nodes share: a model, a 30 Hz camera of real video, and a busy user."""

import itertools
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import cv2
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from gwr_ros.arrays import Pixels
from gwr_ros.nodes.messages import image_message, jpeg_message
from gwr_ros.sources import open_clips
from gwr_ros.sources.frame_sampler import Shot
from gwr_ros.sources.stamps import split_seconds

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from ros_harness import Ros, ros_arguments, stamped, wait_for

__all__ = ["Ros", "ros_arguments", "stamped", "wait_for"]

RATE = 30
VGA = (640, 480)
folder = click.Path(exists=True, path_type=Path)


def footage(video: Path, count: int = 240) -> list[Pixels]:
    """Images from clips all over a source."""
    clips = open_clips([video])
    events = (event for clip in clips[:: max(len(clips) // 5, 1)] for event in clip.events())
    return [shot.picture.pixels() for shot in itertools.islice((e for e in events if isinstance(e, Shot)), count)]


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


@contextmanager
def camera(ros: Ros, images: list[Pixels], size: tuple[int, int] = VGA, compressed: bool = False) -> Iterator[None]:
    """A reliable camera that shows each image twice and, unlike the player, waits for nobody."""

    def serialised(image: Pixels) -> bytes:
        image = cv2.resize(image, size)
        message = (
            jpeg_message(cv2.imencode(".jpg", image)[1], Header()) if compressed else image_message(image, Header())
        )
        return bytes(serialize_message(message))

    kind, topic = (CompressedImage, "image_raw/compressed") if compressed else (Image, "image_raw")
    publisher = ros.node.create_publisher(kind, topic, 5)
    messages = itertools.cycle([message for message in map(serialised, images) for _ in range(2)])

    def publish() -> None:
        message = memoryview(next(messages))
        publisher.publish(b"".join((message[:4], struct.pack("<iI", *split_seconds(time.time())), message[12:])))

    with repeating(publish, RATE):
        yield
    ros.node.destroy_publisher(publisher)


def asker(client: Any, request: Any, waits: list[float]) -> Callable[[], None]:
    """A function that sends a request without waiting. The seconds to each successful answer gather in `waits`."""

    def ask() -> None:
        sent = time.monotonic()
        future = client.call_async(request)
        future.add_done_callback(lambda done: done.result().success and waits.append(time.monotonic() - sent))

    return ask
