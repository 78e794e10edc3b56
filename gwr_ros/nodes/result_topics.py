"""What a recognizer publishes of each outcome: windows, tracks and events."""

from collections import deque
from collections.abc import Iterable

from builtin_interfaces.msg import Time
from rclpy.node import Node
from std_msgs.msg import Header

from gwr_ros import msg
from gwr_ros.frames import WINDOW_FRAMES
from gwr_ros.nodes.detections import Detection2DArray, action_detections_message
from gwr_ros.nodes.messages import actor_message, event_message, result_message, time_message
from gwr_ros.pipeline import Outcome
from gwr_ros.recognition.results import Event

QUEUE = 100


class ResultTopics:
    def __init__(self, node: Node, has_boxes: bool) -> None:
        self._labels = node.create_publisher(msg.ActionLabel, "action_label", QUEUE)
        self._events = node.create_publisher(msg.ActionEvent, "action_events", QUEUE)
        self._actors = node.create_publisher(msg.Actors, "actors", QUEUE)
        has_boxes &= Detection2DArray is not None
        self._boxes = node.create_publisher(Detection2DArray, "action_detections", QUEUE) if has_boxes else None
        # A float cannot hold a stamp's nanoseconds, by which subscribers match results with images.
        self._stamps: deque[tuple[float, Time]] = deque(maxlen=WINDOW_FRAMES)
        self._header = Header()
        self.open_events: set[int] = set()

    def publish(self, outcome: Outcome, header: Header) -> None:
        self._stamps.append((outcome.stamp, header.stamp))
        self._header = header
        self.publish_events(outcome.events)
        if outcome.result is None:
            return
        start = dict(self._stamps).get(outcome.result.start) or time_message(outcome.result.start)
        if self._labels.get_subscription_count():
            self._labels.publish(result_message(outcome.result, header, start))
        if self._actors.get_subscription_count():
            actors = [actor_message(actor, header, start) for actor in outcome.actors]
            self._actors.publish(msg.Actors(header=header, actors=actors))
        if self._boxes and self._boxes.get_subscription_count():
            self._boxes.publish(action_detections_message(outcome.actors, header))

    def publish_events(self, events: Iterable[Event]) -> None:
        """With the latest frame's header."""
        for event in events:
            self._events.publish(event_message(event, self._header))
            (self.open_events.add if event.end is None else self.open_events.discard)(event.id)
