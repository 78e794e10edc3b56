"""The `detections` topic, on which a detector that the robot already runs sends its boxes."""

from collections.abc import Callable

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription

from gwr_ros.errors import InputError
from gwr_ros.frames import Detections
from gwr_ros.nodes.detections import Detection2DArray
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.subscription_thread import Delivery, SubscriptionThread
from gwr_ros.sources.detections import message_detections

QUEUE = 20
MAX_BYTES = 200_000
"""About 400 boxes, which take 25 ms to read. Detectors commonly stop at 100 or 300."""


class DetectorInput:
    def __init__(self, node: ManagedNode, thread: SubscriptionThread, handler: Callable[[Detections], None]) -> None:
        self._node, self._thread, self._handler = node, thread, handler
        self._topic = node.resolve_topic_name("detections")
        self._subscription: Subscription | None = None
        self.runs = 0
        self.follow()

    def follow(self) -> list[str]:
        """Subscribe as reliably as the publishers allow. Returns what keeps their boxes from being used."""
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        if Detection2DArray is None:
            return [f"{self._topic} has a publisher, but vision_msgs is not installed here"] if publishers else []
        is_lossy = any(one.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for one in publishers)
        reliability = ReliabilityPolicy.BEST_EFFORT if is_lossy else ReliabilityPolicy.RELIABLE
        if self._subscription is None or self._subscription.qos_profile.reliability != reliability:
            if self._subscription is not None:
                self._thread.end_stream(self._subscription)
            qos = QoSProfile(depth=QUEUE, reliability=reliability)
            self._subscription = self._thread.notes(Detection2DArray, self._topic, self._on_message, qos, raw=True)
        others = {one.topic_type for one in publishers} - {"vision_msgs/msg/Detection2DArray"}
        return [f"{self._topic} carries {kind}, not vision_msgs/msg/Detection2DArray" for kind in sorted(others)]

    def _on_message(self, delivery: Delivery) -> None:
        if len(delivery.message) > MAX_BYTES:
            raise InputError(f"{self._topic} sends more than about 400 boxes at once; such messages are skipped")
        classes = [name.strip() for name in self._node.parameters["person_class"].split(",")]
        self._handler(message_detections(deserialize_message(delivery.message, Detection2DArray), classes))
        self.runs += 1
