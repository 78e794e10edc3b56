"""The topics that carry pictures. Each is only made while it has a subscriber."""

from collections.abc import Callable, Sequence

from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from gwr_ros import msg
from gwr_ros.arrays import Pixels
from gwr_ros.frames import Doing, Frame
from gwr_ros.nodes.messages import image_message, roi_message
from gwr_ros.pipeline import Outcome
from gwr_ros.recognition.results import Result

FRAME_QUEUE = 50


class PictureTopics:
    def __init__(self, node: Node) -> None:
        self._frames = node.create_publisher(msg.Frame, "frames", FRAME_QUEUE)
        self._percepts = node.create_publisher(msg.Percept, "percept", 2)
        self._debug = node.create_publisher(Image, "debug_image", 2)
        self._draw_overlay: Callable[..., Pixels] | None = None
        self._shown: Result | None = None

    def prepare(self) -> None:
        """Call it off the frame path: the overlay's font is slow to load, and seldom needed."""
        if self._draw_overlay is None and self._debug.get_subscription_count():
            from gwr_ros.outputs.overlay import draw_overlay

            self._draw_overlay = draw_overlay

    def publish_frame(self, frame: Frame, source: str, doings: Sequence[Doing], header: Header, learning: bool) -> None:
        if not self._frames.get_subscription_count():
            return
        actors = [
            msg.FrameActor(track=one.track, box=roi_message(one.box), action=one.action or "", taught=bool(one.taught))
            for one in doings
        ]
        main = actors[0] if actors else msg.FrameActor()
        message = msg.Frame(
            header=header,
            image=image_message(frame.image, header),
            source_width=frame.source_size[0],
            source_height=frame.source_size[1],
            source=source,
            restart=frame.restart,
            attention=main.box,
            action=main.action,
            taught=main.taught,
            learning=learning,
            actors=actors,
        )
        self._frames.publish(message)

    def publish_views(self, outcome: Outcome, header: Header) -> None:
        assert outcome.step is not None and outcome.scene is not None
        frame = outcome.step.frame
        self._shown = outcome.result or (None if frame.restart else self._shown)
        if self._percepts.get_subscription_count():
            message = msg.Percept(header=header)
            for main in outcome.scene.percepts[:1]:
                if main.pose is not None and main.flow is not None:
                    message.pose, message.flow = image_message(main.pose, header), image_message(main.flow, header)
            self._percepts.publish(message)
        if self._draw_overlay and self._debug.get_subscription_count():
            overlay = self._draw_overlay(frame.image, self._shown, outcome.actors, outcome.taught, frame.source_size)
            self._debug.publish(image_message(overlay, header))
