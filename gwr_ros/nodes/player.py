"""The node that publishes a source's images and labels."""

import itertools
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

import cv2
from rclpy.duration import Duration
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header, String

from gwr_ros.errors import InputError
from gwr_ros.frames import Detections
from gwr_ros.msg import LabelSpan
from gwr_ros.nodes.detections import Detection2DArray, detections_message
from gwr_ros.nodes.messages import image_message, jpeg_message, span_message, time_message
from gwr_ros.nodes.pacing import Pacer
from gwr_ros.nodes.parameters import Parameters
from gwr_ros.nodes.problems import Incidents
from gwr_ros.nodes.settings import PlayerSettings
from gwr_ros.sources import Clip, open_clips
from gwr_ros.sources.camera import Camera
from gwr_ros.sources.clip import LabelChange, SourceEvent
from gwr_ros.sources.replay import timeline
from gwr_ros.sources.shots import Shot
from gwr_ros.teaching.schedule import MAX_PENDING_SPANS, Span

IMAGE_QUEUE = 30
MAX_LAG = 0.25
"""After a stall of more than this many seconds, playing goes on from there instead of catching up."""


class PlayerNode(Node):
    """Plays `clips`, or else its `source` parameter, and ends the process when they end."""

    def __init__(self, clips: Iterable[Clip] | None = None, **options: Any) -> None:
        super().__init__("player", **options)
        self.parameters = Parameters(self, PlayerSettings, refusal=_refusal)
        settings = self._settings = self.parameters.settings(PlayerSettings)
        self._clips = self._open(settings) if clips is None else clips
        self._skipped = Incidents(self.get_logger())
        self._is_live = False
        if isinstance(self._clips, list):
            self._is_live = any(isinstance(clip.reader, Camera) for clip in self._clips)
            if vectors := [clip.name for clip in self._clips if clip.has_features]:
                raise InputError(f"{vectors[0]} holds feature vectors, and the player publishes images")
        topic = self.resolve_topic_name("image_raw")
        kind, topic = (CompressedImage, f"{topic}/compressed") if settings.compressed else (Image, topic)
        self._labels = self.create_publisher(String, "label", 100)
        self._spans = self.create_publisher(LabelSpan, "label_span", MAX_PENDING_SPANS)
        self._detections: Any = None
        if isinstance(self._clips, list) and any(clip.has_boxes for clip in self._clips):
            self._detections = Detection2DArray and self.create_publisher(Detection2DArray, "detections", IMAGE_QUEUE)
        self._runs: list[Detections] = []
        self._images = self.create_publisher(kind, topic, IMAGE_QUEUE)
        self._time = self.create_publisher(Clock, "/clock", 10) if settings.clock else None
        self._stopping = threading.Event()
        # A camera cannot wait, so the recognizer must stay free to drop its images.
        self._pacer = None if self._is_live else Pacer(self, self._stopping)
        self._thread: threading.Thread | None = None
        self._previous: tuple[float, float] | None = None
        self._sent = 0

    def start(self, finish: Callable[..., None]) -> None:
        def play() -> None:
            try:
                self._play()
            except Exception as error:
                finish(error)
            finish()

        self._thread = threading.Thread(target=play, name="player")
        self._thread.start()

    def destroy_node(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()
        super().destroy_node()

    @staticmethod
    def _open(settings: PlayerSettings) -> list[Clip]:
        if not settings.source:
            raise InputError("the player needs a source: --ros-args -p source:=PATH")
        topic, boxes = settings.topic or None, settings.boxes or None
        return open_clips([settings.source], label=settings.label, fps=settings.fps, topic=topic, boxes=boxes)

    def _play(self) -> None:
        if self._settings.wait:
            self._await_subscriber()
        # A recognizer's subscriptions can be discovered seconds before its publishers.
        has_learner = bool(self._spans.get_subscription_count())
        if has_learner and self._detections:
            self._await_detection_subscriber()
        # A replay faster than life leaves the recognizer's clock ahead of ours. Going back would mislabel its past.
        origin = max(time.time(), self._pacer.greet(has_learner) if self._pacer else 0.0)
        for event in timeline(self._passes(), origin):
            if self._stopping.is_set():
                return
            self._publish(event)
        # The middleware takes seconds to confirm what the recognizer confirms at once.
        if not (self._pacer and self._pacer.wait_for_last() and isinstance(event, Shot)):
            for publisher in (self._labels, self._spans, self._images):
                publisher.wait_for_all_acked(Duration(seconds=4))
        self.get_logger().info(f"played {self._sent} images on {self._images.topic_name}")

    def _passes(self) -> Iterable[Clip]:
        for _ in itertools.count() if self._settings.loop else range(1):
            yield from self._clips
            if not self._sent:
                raise InputError("the source has no usable image")

    def _await_subscriber(self) -> None:
        for attempt in itertools.count():
            if self._images.get_subscription_count() or self._stopping.wait(0.05):
                return
            if attempt == 40:
                self.get_logger().info(f"waiting for a subscriber on {self._images.topic_name}")

    def _await_detection_subscriber(self) -> None:
        """The first boxes must not be lost. A recognizer without vision_msgs never subscribes."""
        deadline = time.monotonic() + 3
        while not (self._detections.get_subscription_count() or time.monotonic() > deadline):
            if self._stopping.wait(0.05):
                return

    def _publish(self, event: SourceEvent) -> None:
        if isinstance(event, Span):
            self._spans.publish(span_message(event))
        elif isinstance(event, Detections) and self._detections:
            self._runs.append(event)
        elif isinstance(event, Detections):
            self._skipped.note(InputError("person boxes are not published: that needs the ROS 2 package vision_msgs"))
        elif isinstance(event, LabelChange):
            self._labels.publish(String(data=event.text))
        else:
            try:
                self._publish_image(event)
            except InputError as error:
                self._skipped.note(error)

    def _publish_image(self, shot: Shot) -> None:
        header = Header(stamp=time_message(shot.stamp), frame_id=shot.frame_id)
        pixels = shot.picture.pixels()
        if self._settings.compressed:
            message = jpeg_message(cv2.imencode(".jpg", pixels)[1], header)
        else:
            message = image_message(pixels, header)
        if self._pacer:
            self._pacer.wait_to_send(shot.stamp)
            self._wait_until_due(shot.stamp)
        if self._time:
            self._time.publish(Clock(clock=header.stamp))
        while self._runs:
            self._detections.publish(detections_message(self._runs.pop(0), shot.frame_id))
        self._images.publish(message)
        self._sent += 1

    def _wait_until_due(self, stamp: float) -> None:
        due, rate = time.monotonic(), self.parameters["rate"]
        if self._previous and rate:
            due = max(self._previous[1] + (stamp - self._previous[0]) / rate, due - MAX_LAG)
            self._stopping.wait(due - time.monotonic())
        self._previous = (stamp, due)


def _refusal(name: str) -> str:
    return "" if name == "rate" else f"{name} is only read at start"
