"""The node with which `gwr doctor` listens to a camera as the recognizer would."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from gwr_ros.frames import WINDOW_FRAMES
from gwr_ros.nodes.feed import Feed
from gwr_ros.nodes.serialised import read_image
from gwr_ros.nodes.subscription_thread import Delivery, SubscriptionThread
from gwr_ros.sources.frame_sampler import FrameSampler
from gwr_ros.sources.stamps import to_seconds

_DISCOVERY_SECONDS = 7.0
"""A busy machine may miss a participant's first announcements, and Fast DDS repeats them only every 3 s."""


@dataclass
class CameraReport:
    topic: str
    has_publisher: bool = False
    kind: str = ""
    """Such as `640x480 bgr8`."""
    arrivals: list[float] = field(default_factory=list)
    ages: list[float] = field(default_factory=list)
    lost: int = 0
    windows: int = 0
    problems: list[str] = field(default_factory=list)

    @property
    def rate(self) -> float:
        seconds = self.arrivals[-1] - self.arrivals[0]
        return (len(self.arrivals) - 1) / seconds if seconds > 0 else 0.0

    @property
    def age(self) -> float:
        """Seconds from an image's stamp to its arrival."""
        return statistics.median(self.ages)


class CameraCheckNode(Node):
    """Ends the process `seconds` after the first image, or when none has come."""

    def __init__(self, topic: str, seconds: float, **options: Any) -> None:
        super().__init__("doctor", **options)
        camera = self.resolve_topic_name(topic.removesuffix("/compressed"))
        self._topics: dict[str, type] = {camera: Image, f"{camera}/compressed": CompressedImage}
        if topic.endswith("/compressed"):
            del self._topics[camera]
        self._seconds, self._sampler, self._run = seconds, FrameSampler(camera), 0
        self._unusable: list[Exception] = []
        self.report = CameraReport(camera)
        self._thread = SubscriptionThread(self, self._unusable.append)
        self._feed = Feed(self, self._thread, lambda: self._topics, self._on_image, lambda: "auto")

    def start(self, finish: Callable[[], None]) -> None:
        self._finish, self._began = finish, time.time()
        self._timer = self.create_timer(0.5, self._tick)

    def destroy_node(self) -> None:
        self._thread.close()
        super().destroy_node()

    def _tick(self) -> None:
        report = self.report
        self._feed.follow()
        problems = [cause for _, cause in self._feed.problems(report.windows, patience=min(self._seconds / 2, 2.5))]
        report.problems = [*problems, *self._sampler.problems.values()]
        if self._unusable:
            report.problems.append(f"{len(self._unusable)} images are unusable; the last: {self._unusable[-1]}")
        report.topic, report.lost = self._feed.topic, self._feed.lost
        report.has_publisher = any(map(self.count_publishers, self._topics))
        first = report.arrivals[0] if report.arrivals else self._began + _DISCOVERY_SECONDS
        if time.time() > first + (self._seconds if report.arrivals or report.has_publisher else 0.0):
            self._timer.cancel()
            self._finish()

    def _on_image(self, delivery: Delivery, kind: type) -> None:
        image, report = read_image(delivery.message, kind), self.report
        report.ages.append(delivery.arrival - to_seconds(image.header.stamp))
        report.arrivals.append(delivery.arrival)
        if step := self._sampler.admit_message(image, delivery.arrival):
            width, height = step.frame.source_size
            report.kind = f"{width}x{height} {image.encoding if kind is Image else image.format}"
            self._run = 1 if step.frame.restart else self._run + 1
            report.windows += self._run >= WINDOW_FRAMES
