"""The node that learns and recognises actions in a camera's images."""

from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from gwr_ros import msg
from gwr_ros.arrays import Pixels
from gwr_ros.errors import GwrError, InputError
from gwr_ros.labels import clean_label
from gwr_ros.nodes.learner import LearnerNode
from gwr_ros.nodes.memory_link import NOTHING_FITS, MemoryLink
from gwr_ros.nodes.messages import image_message, roi_message, time_message
from gwr_ros.nodes.pacing import Progress
from gwr_ros.nodes.problems import WARN, Problem
from gwr_ros.nodes.serialised import read_image
from gwr_ros.nodes.settings import CameraSettings, StreamSettings
from gwr_ros.nodes.subscription_thread import Delivery
from gwr_ros.recognition.recognizer import warm_up
from gwr_ros.recognition.results import Result
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.sources.frame_sampler import FrameSampler, Shot, Step

FRAME_QUEUE = 50


class RecognizerNode(LearnerNode):
    SETTINGS = (RecognizerSettings,)
    LIVE_SETTINGS = (StreamSettings, CameraSettings)

    def __init__(self, **options: Any) -> None:
        super().__init__("recognizer", warm_up, **options)
        self._frame_publisher = self.create_publisher(msg.Frame, "frames", FRAME_QUEUE)
        self._percept_publisher = self.create_publisher(msg.Percept, "percept", 2)
        self._debug_publisher = self.create_publisher(Image, "debug_image", 2)
        self._draw_overlay: Callable[..., Pixels] | None = None
        self._memory = MemoryLink(self)
        self._camera = self.resolve_topic_name("image_raw")

    def input_topics(self) -> dict[str, type]:
        topics = {"raw": {self._camera: Image}, "compressed": {f"{self._camera}/compressed": CompressedImage}}
        return topics.get(self.parameters["transport"], topics["raw"] | topics["compressed"])

    def connect(self) -> None:
        self._sampler = FrameSampler(self._camera)
        self.schedule = self._sampler.schedule
        self._shown: Result | None = None
        self._progress = Progress(self)
        super().connect()

    def disconnect(self) -> None:
        super().disconnect()
        self._progress.close()

    def is_paced(self) -> bool:
        return self._progress.is_awaited

    def on_input(self, delivery: Delivery, kind: type) -> None:
        image = read_image(delivery.message, kind)
        try:
            self._on_image(image, delivery.arrival)
        finally:
            self._progress.report(image.header)

    def _on_image(self, image: Any, arrival: float) -> None:
        shot, header = Shot.from_message(image, arrival), image.header
        step = self._sampler.admit(shot)
        if step is None:
            return
        if step.frame.stamp != shot.stamp:
            header = Header(stamp=time_message(step.frame.stamp), frame_id=header.frame_id)
        result = self.step(step.frame, step.label, header, arrival)
        if result is not None or step.frame.restart:
            self._shown = result
        self._publish_pictures(step, result, header)

    def tick(self) -> tuple[list[Problem], dict[str, object]]:
        self._memory.expire()
        if self._draw_overlay is None and self._debug_publisher.get_subscription_count():
            # Its font is slow to load, so neither start-up nor the frame path does it.
            from gwr_ros.outputs.overlay import draw_overlay

            self._draw_overlay = draw_overlay
        problems, figures = super().tick()
        if not self._memory.present and self._memory.seen:
            problems.append((WARN, "the episodic memory is gone; recognition goes on"))
        return problems, figures

    async def save(self, request: Any, response: Any) -> str:
        return await self._pass_on("save", request, super().save(request, response))

    async def forget(self, request: Any, response: Any) -> str:
        label = clean_label(request.label)
        is_narrowed = request.episode_id or request.since != Time() or request.until != Time()
        if is_narrowed:
            return await self._memory.call("forget", request)
        if label is None:
            raise InputError("say what to forget: a label, an episode or a time range")
        if self.forget_label(label):
            return await self._pass_on("forget", request, f"the recognizer forgot {label!r}")
        unknown = f"the recognizer does not know {label!r}"
        try:
            return f"{unknown}; {await self._memory.call('forget', request)}"
        except GwrError as error:
            raise GwrError(f"{unknown}; {error}") from None

    async def _pass_on(self, service: str, request: Any, done: str) -> str:
        if not self._memory.present and not self._memory.seen:
            return f"{done}; no episodic memory is running"
        try:
            return f"{done}; {await self._memory.call(service, request)}"
        except GwrError as error:
            if str(error) == NOTHING_FITS:
                return f"{done}; {error}"
            raise GwrError(f"{done}, but {error}") from None

    def _publish_pictures(self, step: Step, result: Result | None, header: Header) -> None:
        frame, percept, taught = step.frame, self.recognizer.percept, self.recognizer.taught
        if self._frame_publisher.get_subscription_count():
            message = msg.Frame(
                header=header,
                image=image_message(frame.image, header),
                source_width=frame.source_size[0],
                source_height=frame.source_size[1],
                source=step.source,
                restart=frame.restart,
                attention=roi_message(percept.box),
                action=taught or (result and result.label) or "",
                taught=taught is not None,
                learning=self.parameters["learning"],
            )
            self._frame_publisher.publish(message)
        if self._percept_publisher.get_subscription_count():
            pictures = {} if percept.pose is None else {"pose": percept.pose, "flow": percept.flow}
            images = {name: image_message(picture, header) for name, picture in pictures.items()}
            self._percept_publisher.publish(msg.Percept(header=header, **images))
        if self._draw_overlay and self._debug_publisher.get_subscription_count():
            overlay = self._draw_overlay(frame.image, self._shown, taught, frame.source_size)
            self._debug_publisher.publish(image_message(overlay, header))
