"""How a recognizer tells a player how far it has got, so that no replay rate loses an image."""

import threading
import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

from gwr_ros.sources.stamps import to_seconds

# Hidden, so that `ros2 bag record -a` is not taken for a player.
_TOPIC = "_progress"
_QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_IN_FLIGHT = 12
_PATIENCE = 5.0
_CLEARANCE = 3.0
"""Seconds by which a new replay's stamps keep clear of the last image: an interrupted one leaves label spans ahead."""


class Progress:
    """The recognizer's end: publishes the header of each image it is done with, while a player listens."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(Header, _TOPIC, _QOS)
        self._publisher.publish(Header())

    @property
    def is_awaited(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def report(self, header: Header) -> None:
        if self.is_awaited:
            self._publisher.publish(header)

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)


class Pacer:
    """The player's end. It waits only for a recognizer that answers, and never longer than its patience."""

    def __init__(self, node: Node, stopping: threading.Event) -> None:
        self._node, self._stopping = node, stopping
        self._changed = threading.Condition()
        self._reported: float | None = None
        self._in_flight: list[float] = []
        self._topic = node.create_subscription(Header, _TOPIC, self._on_report, _QOS).topic_name

    def greet(self, expected: bool) -> float:
        """The earliest stamp that the recognizer will take for new. If `expected`, it may not be discovered yet."""
        if expected or self._node.count_publishers(self._topic):
            self._wait(lambda: self._reported is not None)
        return (self._reported or 0.0) + _CLEARANCE

    def wait_to_send(self, stamp: float) -> None:
        self._wait_for_room(_IN_FLIGHT)
        with self._changed:
            self._in_flight = [*self._in_flight[-_IN_FLIGHT:], stamp]

    def wait_for_last(self) -> bool:
        """Whether the recognizer has confirmed every image."""
        self._wait_for_room(1)
        return not self._in_flight

    def _wait_for_room(self, limit: int) -> None:
        if self._reported is not None and not self._wait(lambda: len(self._in_flight) < limit):
            self._reported = None

    def _wait(self, condition: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + _PATIENCE
        with self._changed:
            while not self._changed.wait_for(condition, 0.1):
                if self._stopping.is_set() or time.monotonic() > deadline:
                    return False
        return True

    def _on_report(self, header: Header) -> None:
        with self._changed:
            reported = self._reported = to_seconds(header.stamp)
            self._in_flight = [stamp for stamp in self._in_flight if stamp > reported + 1e-6]
            self._changed.notify_all()
