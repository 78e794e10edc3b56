"""A thread that takes a few subscriptions' messages itself, in the order in which they arrived.

rclpy's executor rebuilds a wait set of every service and timer for each message, which costs more than receiving
a VGA image, and it would queue frames behind saves and recalls.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.exceptions import InvalidHandle
from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription, SubscriptionEventCallbacks

NOTES_A_TURN = 20
_IDLE_WAIT_NS = 250_000_000


@dataclass(frozen=True)
class Delivery:
    message: Any
    arrival: float
    """The time of day at which the middleware received it."""
    number: int | None
    """Its publisher's count, where the middleware tells."""


Handler = Callable[[Delivery], None]


class _Detached(ReentrantCallbackGroup):
    """Keeps the executor away from a subscription."""

    def can_execute(self, entity: Any) -> bool:
        return False


class SubscriptionThread:
    """A stream's messages wake the thread. Notes, such as labels, do not, so that a flood of them costs little:
    they are collected with each message of a stream, and four times a second without one.
    """

    def __init__(self, node: Node, on_error: Callable[[Exception], None]) -> None:
        self._node, self._on_error = node, on_error
        self._group = _Detached()
        self._streams: dict[Subscription, Handler] = {}
        self._notes: dict[Subscription, Handler] = {}
        self._held: deque[tuple[Delivery, Handler]] = deque()
        self._wake = GuardCondition(None, None, context=node.context)
        self._closing = False
        self._thread = threading.Thread(target=self._run, name=f"{node.get_name()} subscriptions")
        self._thread.start()

    def stream(
        self, kind: type, topic: str, handler: Handler, qos: QoSProfile | int, raw: bool = False
    ) -> Subscription:
        subscription = self._subscribe(kind, topic, qos, raw)
        self._streams = {**self._streams, subscription: handler}
        self._wake.trigger()
        return subscription

    def notes(self, kind: type, topic: str, handler: Handler, depth: int) -> None:
        self._notes = {**self._notes, self._subscribe(kind, topic, depth, raw=False): handler}

    def end_stream(self, subscription: Subscription) -> None:
        self._streams = {other: handler for other, handler in self._streams.items() if other is not subscription}
        self._node.destroy_subscription(subscription)
        self._wake.trigger()

    def close(self, drain_seconds: float = 0.0) -> None:
        """Stop, after handling what is queued for at most `drain_seconds`."""
        self._closing = True
        self._wake.trigger()
        self._thread.join()
        deadline = time.monotonic() + drain_seconds
        while time.monotonic() < deadline and self._turn(list(self._streams.items())):
            pass
        for subscription in (*self._streams, *self._notes):
            self._node.destroy_subscription(subscription)
        self._wake.destroy()

    def _subscribe(self, kind: type, topic: str, qos: QoSProfile | int, raw: bool) -> Subscription:
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self._node.create_subscription(
            kind, topic, lambda message: None, qos, callback_group=self._group, event_callbacks=quiet, raw=raw
        )

    def _run(self) -> None:
        while not self._closing:
            with suppress(InvalidHandle):  # a stream was ended meanwhile
                self._turn(self._wait())

    def _wait(self) -> list[tuple[Subscription, Handler]]:
        streams = self._streams
        wait_set = rclpy_implementation.WaitSet(len(streams), 1, 0, 0, 0, 0, self._node.context.handle)
        with ExitStack() as in_use:
            wait_set.add_guard_condition(self._wake.handle)
            for subscription in streams:
                in_use.enter_context(subscription.handle)
                wait_set.add_subscription(subscription.handle)
            wait_set.wait(0 if self._held else _IDLE_WAIT_NS)
            ready = wait_set.get_ready_entities("subscription")
            return [entry for entry in streams.items() if entry[0].handle.pointer in ready]

    def _turn(self, ready: list[tuple[Subscription, Handler]]) -> bool:
        taken = [(delivery, handler) for subscription, handler in ready if (delivery := self._take(subscription))]
        if not self._held:
            self._collect_notes()
        for delivery, handler in taken:
            while self._held and self._held[0][0].arrival <= delivery.arrival:
                self._deliver(*self._held.popleft())
            self._deliver(delivery, handler)
        while self._held and not taken:
            self._deliver(*self._held.popleft())
        return bool(taken)

    def _collect_notes(self) -> None:
        notes = []
        for subscription, handler in self._notes.items():
            for _ in range(NOTES_A_TURN):
                if not (delivery := self._take(subscription)):
                    break
                notes.append((delivery, handler))
        self._held.extend(sorted(notes, key=lambda note: note[0].arrival))

    def _take(self, subscription: Subscription) -> Delivery | None:
        try:
            with subscription.handle:
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        except (ValueError, RuntimeError) as error:
            self._on_error(error)
            return None
        if taken is None:
            return None
        message, info = taken
        return Delivery(
            message, info["received_timestamp"] / 1e9 or time.time(), info.get("publication_sequence_number")
        )

    def _deliver(self, delivery: Delivery, handler: Handler) -> None:
        try:
            handler(delivery)
        except Exception as error:
            self._on_error(error)
