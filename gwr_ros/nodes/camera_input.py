"""A camera's images, and a detector's boxes if there is one, as the recognizer's input."""

from collections.abc import Sequence

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from gwr_ros.frames import Doing, Frame
from gwr_ros.nodes.detector_input import DetectorInput
from gwr_ros.nodes.handover import Handover
from gwr_ros.nodes.live_stream import Input, Publish
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.memory_link import MemoryLink
from gwr_ros.nodes.messages import time_message
from gwr_ros.nodes.pacing import Progress
from gwr_ros.nodes.picture_topics import PictureTopics
from gwr_ros.nodes.serialised import read_image
from gwr_ros.nodes.subscription_thread import Delivery, SubscriptionThread
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources.frame_sampler import FrameSampler
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.vision.percept import Scene


class RemoteMemory:
    """The pipeline's memory, which is another node. A frame is sent on once its results are out."""

    def __init__(self, node: ManagedNode, link: MemoryLink, pictures: PictureTopics) -> None:
        self._link, self._pictures, self._handover = link, pictures, Handover(node)
        self._observed: tuple[Frame, str, Sequence[Doing]] | None = None

    def observe(self, frame: Frame, source: str, doings: Sequence[Doing]) -> None:
        self._observed = frame, source, doings

    def send(self, header: Header, learning: bool, arrival: float) -> None:
        if self._observed:
            self._pictures.publish_frame(*self._observed, header, learning)
            self._handover.observe(*self._observed, learning, arrival)

    def annotate(self, label: str, start: float, end: float, track: int) -> None:
        self._link.annotate(label, start, end, track)
        self._handover.annotate(label, start, end, track)


class CameraInput(Input):
    def __init__(
        self, node: ManagedNode, thread: SubscriptionThread, pictures: PictureTopics, memory: RemoteMemory
    ) -> None:
        self._parameters, self._pictures, self._memory = node.parameters, pictures, memory
        self._camera = node.resolve_topic_name("image_raw")
        self._sampler = FrameSampler(self._camera)
        self.schedule = self._sampler.schedule
        self._progress = Progress(node)
        self._scene = Scene(0.0)
        self._detector = DetectorInput(node, thread, self._sampler.detect)

    @property
    def is_paced(self) -> bool:
        return self._progress.is_awaited

    def topics(self) -> dict[str, type]:
        topics = {"raw": {self._camera: Image}, "compressed": {f"{self._camera}/compressed": CompressedImage}}
        return topics.get(self._parameters["transport"], topics["raw"] | topics["compressed"])

    def take(self, pipeline: Pipeline, delivery: Delivery, kind: type, publish: Publish) -> None:
        image = read_image(delivery.message, kind)
        try:
            if (step := self._sampler.admit_message(image, delivery.arrival)) is None:
                return
            header = image.header
            if step.frame.stamp != to_seconds(header.stamp):
                header = Header(stamp=time_message(step.frame.stamp), frame_id=header.frame_id)
            learning = pipeline.learning
            outcome = pipeline.step(step)
            publish(outcome, step.label, header)
            self._scene = outcome.scene or self._scene
            self._memory.send(header, learning, delivery.arrival)
            self._pictures.publish_views(outcome, header)
        finally:
            self._progress.report(image.header)

    def tick(self) -> tuple[list[str], dict[str, object]]:
        scene = self._scene
        figures = {
            "tracks": len(scene.percepts),
            "detections": self._detector.runs,
            "skipped boxes": scene.skipped_boxes,
        }
        return [*self._sampler.problems.values(), *scene.problems, *self._detector.follow()], dict(figures)

    def close(self) -> None:
        self._progress.close()
