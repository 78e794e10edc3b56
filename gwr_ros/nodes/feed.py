"""A learner's input topic: follows its publishers, keeps it fresh, and knows how it is doing."""

import time
from collections.abc import Callable
from functools import partial

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.problems import WARN, Problem
from gwr_ros.nodes.subscription_thread import Delivery, SubscriptionThread

QUEUE = 30
SILENCE = 1.5
"""Seconds without a message after which a topic counts as gone."""
_LOSSY_SHARE = 0.2


class Feed:
    """Reads one of several topics that carry the same input: the first in `topics()` on which messages arrive.

    `handler(delivery, kind)` gets each of its messages, serialised, on the subscription thread.
    """

    def __init__(
        self,
        node: ManagedNode,
        thread: SubscriptionThread,
        topics: Callable[[], dict[str, type]],
        handler: Callable[[Delivery, type], None],
    ) -> None:
        self._node, self._thread, self._topics, self._handler = node, thread, topics, handler
        self._subscriptions: dict[str, Subscription] = {}
        self._heard: dict[str, float] = {}
        self._started = time.monotonic()
        self._number: int | None = None
        self._wanted = topics()
        self.topic = next(iter(self._wanted))
        self.received = 0
        self.lost = 0
        """Messages that the publisher sent and that never came out of the queue."""
        self._counted = (0, 0)
        self.follow()

    def follow(self) -> None:
        """Bring the subscriptions in line with the settings and the publishers."""
        topics = self._topics()
        live = next((name for name in topics if self._is_live(name)), None)
        names = list(topics)[: list(topics).index(live) + 1] if live else list(topics)
        self._wanted = {name: topics[name] for name in names}
        reliabilities = {name: self._reliability(name) for name in names}
        for name, subscription in list(self._subscriptions.items()):
            if subscription.qos_profile.reliability != reliabilities.get(name):
                self._thread.end_stream(self._subscriptions.pop(name))
        for name in names:
            if name not in self._subscriptions:
                qos = QoSProfile(depth=QUEUE, reliability=reliabilities[name])
                self._subscriptions[name] = self._thread.stream(
                    topics[name], name, partial(self._on_message, name, topics[name]), qos, raw=True
                )

    def problems(self) -> list[Problem]:
        received, lost = self.received - self._counted[0], self.lost - self._counted[1]
        self._counted = (self.received, self.lost)
        if time.monotonic() - max(self._heard.values(), default=self._started) > SILENCE:
            return [(WARN, self._silence())]
        if lost > _LOSSY_SHARE * (received + lost) and self._is_best_effort(self.topic):
            return [(WARN, f"{self.topic} is best effort and loses messages: make its publisher reliable")]
        return []

    def _is_live(self, name: str) -> bool:
        return name in self._heard and time.monotonic() - self._heard[name] < SILENCE

    def _is_best_effort(self, name: str) -> bool:
        subscription = self._subscriptions.get(name)
        return bool(subscription and subscription.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT)

    def _reliability(self, name: str) -> ReliabilityPolicy:
        choice = self._node.parameters["reliability"]
        if choice != "auto":
            return ReliabilityPolicy[choice.upper()]
        # Reliable wherever that connects: best effort loses most large images.
        offers = [publisher.qos_profile.reliability for publisher in self._node.get_publishers_info_by_topic(name)]
        return ReliabilityPolicy.BEST_EFFORT if ReliabilityPolicy.BEST_EFFORT in offers else ReliabilityPolicy.RELIABLE

    def _silence(self) -> str:
        kinds = {f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}" for kind in self._topics().values()}
        own = {publisher.topic_name for publisher in self._node.publishers}
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if kinds.intersection(types) and name not in own and self._node.count_publishers(name)
        ]
        missing = " or ".join(self._wanted)
        if any(name in others for name in self._wanted):
            return f"nothing arrives on {missing}, though it has a publisher: check that it sends, and the reliability"
        return f"nothing arrives on {missing}; published topics of its type: {', '.join(sorted(others)[:20]) or 'none'}"

    def _on_message(self, name: str, kind: type, delivery: Delivery) -> None:
        self._heard = {**self._heard, name: time.monotonic()}
        if name != next((other for other in self._wanted if self._is_live(other)), None):
            return
        if name == self.topic and delivery.number and self._number:
            self.lost += max(delivery.number - self._number - 1, 0)
        self.topic, self._number = name, delivery.number
        self.received += 1
        self._handler(delivery, kind)
