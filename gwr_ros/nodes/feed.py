"""A learner's input topic: follows its publishers, keeps it fresh, and knows how it is doing."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from gwr_ros.errors import InputError
from gwr_ros.nodes.message_info import LossCounter
from gwr_ros.nodes.middleware import LEAST_SOCKET_BYTES, RAISE_SOCKET_LIMIT, socket_buffer_limit
from gwr_ros.nodes.problems import WARN, Problem
from gwr_ros.nodes.serialised import read_header
from gwr_ros.nodes.subscription_thread import Delivery, SubscriptionThread
from gwr_ros.sources.stamps import clip_name

QUEUE = 30
SILENCE = 1.5
"""Seconds without a message after which a topic counts as gone."""
_LOSSY_SHARE = 0.2
_FEW_A_SECOND = 3


class Feed:
    """Reads one of several topics that carry the same input: the first in `topics()` on which messages arrive.

    `handler(delivery, kind)` gets each of its messages, serialised, on the subscription thread.
    """

    def __init__(
        self,
        node: Node,
        thread: SubscriptionThread,
        topics: Callable[[], dict[str, type]],
        handler: Callable[[Delivery, type], None],
        reliability: Callable[[], str],
    ) -> None:
        self._chosen_reliability = reliability
        self._node, self._thread, self._topics, self._handler = node, thread, topics, handler
        self._subscriptions: dict[str, Subscription] = {}
        self._heard: dict[str, float] = {}
        self._started = time.monotonic()
        self._losses: tuple[object, LossCounter] = (None, LossCounter())
        self._publishers = self._number = self._miscounts = 0
        self._wanted = topics()
        self.topic = next(iter(self._wanted))
        self.received = 0
        self.lost = 0
        """Messages that the publisher sent and that never came out of the queue."""
        self._counts: deque[tuple[float, int, int]] = deque([(self._started, 0, 0)], maxlen=4)
        self._results = 0
        self._fruitless_seconds = 0.0
        self.follow()

    def follow(self) -> None:
        """Bring the subscriptions in line with the settings and the publishers."""
        topics = self._topics()
        live = next((name for name in topics if self._is_live(name)), None)
        names = list(topics)[: list(topics).index(live) + 1] if live else list(topics)
        self._wanted = {name: topics[name] for name in names}
        reliabilities = {name: self._reliability(name) for name in names}
        self._publishers = self._node.count_publishers(self.topic)
        for name, subscription in list(self._subscriptions.items()):
            if subscription.qos_profile.reliability != reliabilities.get(name):
                self._thread.end_stream(self._subscriptions.pop(name))
        for name in names:
            if name not in self._subscriptions:
                qos = QoSProfile(depth=QUEUE, reliability=reliabilities[name])
                self._subscriptions[name] = self._thread.stream(
                    topics[name], name, partial(self._on_message, name, topics[name]), qos, raw=True
                )

    def problems(self, results: int, patience: float) -> list[Problem]:
        """Call it about once a second. `results` counts what has come of the input so far.

        One is overdue after `patience` seconds in which messages arrived.
        """
        now, (then, received_then, _) = time.monotonic(), self._counts[-1]
        self._counts.append((now, self.received, self.lost))
        _, received, lost = (new - old for new, old in zip(self._counts[-1], self._counts[0], strict=True))
        if results != self._results:
            self._results, self._fruitless_seconds = results, 0.0
        elif self.received > received_then:
            self._fruitless_seconds += now - then
        if now - max(self._heard.values(), default=self._started) > SILENCE:
            return [(WARN, self._silence())]
        causes = []
        if is_overdue := self._fruitless_seconds > patience:
            causes.append(f"{self.topic} gives no result: a window needs 10 usable frames in a row, under 1 s apart")
        miscounts, self._miscounts = self._miscounts, 0
        if self._publishers > 1 and (is_overdue or miscounts > 1):
            causes.append(f"{self.topic} has {self._publishers} publishers: give each its own topic")
        is_trickle = self._fruitless_seconds > 0 and self.received - received_then < _FEW_A_SECOND * (now - then)
        is_lossy = is_overdue or is_trickle or lost > _LOSSY_SHARE * (received + lost)
        if is_lossy and (advice := self._best_effort_advice(self.topic)):
            causes.append(f"{self.topic} loses messages: {advice}")
        return [(WARN, cause) for cause in causes]

    def _is_live(self, name: str) -> bool:
        return name in self._heard and time.monotonic() - self._heard[name] < SILENCE

    def _best_effort_advice(self, name: str) -> str:
        subscription = self._subscriptions.get(name)
        if not subscription or subscription.qos_profile.reliability != ReliabilityPolicy.BEST_EFFORT:
            return ""
        advice = "it is best effort, which drops large images; make its publisher reliable, or use its compressed topic"
        if socket_buffer_limit() < LEAST_SOCKET_BYTES:
            advice += f", or run `{RAISE_SOCKET_LIMIT}` and start this node again"
        return advice

    def _reliability(self, name: str) -> ReliabilityPolicy:
        choice = self._chosen_reliability()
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
        if published := [name for name in self._wanted if name in others]:
            advice = self._best_effort_advice(published[0]) or "the `reliability` parameter must fit it"
            return f"nothing arrives on {missing}, though it has a publisher: check that it sends; {advice}"
        return f"nothing arrives on {missing}; published topics of its type: {', '.join(sorted(others)[:20]) or 'none'}"

    def _on_message(self, name: str, kind: type, delivery: Delivery) -> None:
        self._heard = {**self._heard, name: time.monotonic()}
        if name != next((other for other in self._wanted if self._is_live(other)), None):
            return
        self.topic = name
        self.received += 1
        if self._publishers <= 1:
            self._count_losses(name, kind, delivery)
        if delivery.number:  # Each publisher has its own count, so this shows that several are sending.
            self._miscounts += delivery.number <= self._number
            self._number = delivery.number
        self._handler(delivery, kind)

    def _count_losses(self, name: str, kind: type, delivery: Delivery) -> None:
        stamp, frame_id = 0.0, ""
        if delivery.number is None and hasattr(kind, "header"):
            with suppress(InputError):  # The handler reports it.
                stamp, frame_id = read_header(delivery.message)
        # A replay pauses between its clips.
        if (stream := (name, clip_name(frame_id) is not None and frame_id)) != self._losses[0]:
            self._losses = stream, LossCounter()
        self.lost += self._losses[1].missing_before(delivery.number, stamp or delivery.arrival)
