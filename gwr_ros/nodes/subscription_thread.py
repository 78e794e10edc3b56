"""A thread that takes a few subscriptions' messages itself, in the order in which they arrived.

Under the node's executor, frames would queue behind saves and recalls.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.exceptions import InvalidHandle
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from gwr_ros.nodes import rclpy_internals
from gwr_ros.nodes.message_info import ArrivalClock

NOTES_A_TURN = 20
_IDLE_WAIT = 0.25


@dataclass(frozen=True)
class Delivery:
    message: Any
    arrival: float
    """The time of day at which the middleware received it."""
    number: int | None
    """Its publisher's count, where the middleware tells."""


Handler = Callable[[Delivery], None]


@dataclass(frozen=True)
class _Subscribed:
    subscription: Subscription
    handler: Handler
    clock: ArrivalClock


class _Detached(ReentrantCallbackGroup):
    """Keeps the executor away from an entity."""

    def can_execute(self, entity: Any) -> bool:
        return False


class SubscriptionThread:
    """A stream's messages wake the thread. Notes, such as labels, do not, so that a flood of them costs little:
    they are collected with each message of a stream, and four times a second without one.
    """

    def __init__(self, node: Node, on_error: Callable[[Exception], None]) -> None:
        self._node, self._on_error = node, on_error
        self._group = _Detached()
        self._streams: list[_Subscribed] = []
        self._notes: list[_Subscribed] = []
        self._held: deque[tuple[Delivery, Handler]] = deque()
        self._wake = node.create_guard_condition(lambda: None, self._group)
        self._closing = False
        self._thread = threading.Thread(target=self._run, name=f"{node.get_name()} subscriptions")
        self._thread.start()

    def stream(
        self, kind: type, topic: str, handler: Handler, qos: QoSProfile | int, raw: bool = False
    ) -> Subscription:
        added = self._subscribe(kind, topic, handler, qos, raw)
        self._streams = [*self._streams, added]
        self._wake.trigger()
        return added.subscription

    def notes(self, kind: type, topic: str, handler: Handler, qos: QoSProfile | int, raw: bool = False) -> Subscription:
        added = self._subscribe(kind, topic, handler, qos, raw)
        self._notes = [*self._notes, added]
        return added.subscription

    def end_stream(self, subscription: Subscription) -> None:
        """Or notes."""
        self._streams = [each for each in self._streams if each.subscription is not subscription]
        self._notes = [each for each in self._notes if each.subscription is not subscription]
        self._node.destroy_subscription(subscription)
        self._wake.trigger()

    def close(self, drain_seconds: float = 0.0) -> None:
        """Stop, after handling what is queued for at most `drain_seconds`."""
        self._closing = True
        self._wake.trigger()
        self._thread.join()
        deadline = time.monotonic() + drain_seconds
        while time.monotonic() < deadline:
            self._turn(taken := self._take_streams())
            if not taken:
                break
        for each in (*self._streams, *self._notes):
            self._node.destroy_subscription(each.subscription)
        self._node.destroy_guard_condition(self._wake)

    def _subscribe(self, kind: type, topic: str, handler: Handler, qos: QoSProfile | int, raw: bool) -> _Subscribed:
        clock, quiet = ArrivalClock(time.time()), rclpy_internals.no_event_callbacks()
        subscription = self._node.create_subscription(
            kind, topic, lambda message: None, qos, callback_group=self._group, event_callbacks=quiet, raw=raw
        )
        return _Subscribed(subscription, handler, clock)

    def _run(self) -> None:
        while not self._closing:
            if not (taken := self._take_streams()):
                self._wait()
                taken = self._take_streams()
            self._turn(taken)

    def _wait(self) -> None:
        subscriptions = [each.subscription for each in self._streams]
        try:
            rclpy_internals.wait(self._node.context, subscriptions, self._wake, 0 if self._held else _IDLE_WAIT)
        except InvalidHandle:
            pass  # A stream was ended meanwhile.
        except Exception as error:
            self._on_error(error)
            time.sleep(_IDLE_WAIT)

    def _take_streams(self) -> list[tuple[Delivery, Handler]]:
        return [(delivery, each.handler) for each in self._streams if (delivery := self._take(each))]

    def _turn(self, taken: list[tuple[Delivery, Handler]]) -> None:
        if not self._held:
            self._collect_notes()
        for delivery, handler in taken:
            while self._held and self._held[0][0].arrival <= delivery.arrival:
                self._deliver(*self._held.popleft())
            self._deliver(delivery, handler)
        while self._held and not taken:
            self._deliver(*self._held.popleft())

    def _collect_notes(self) -> None:
        notes = []
        for each in self._notes:
            for _ in range(NOTES_A_TURN):
                if not (delivery := self._take(each)):
                    break
                notes.append((delivery, each.handler))
        self._held.extend(sorted(notes, key=lambda note: note[0].arrival))

    def _take(self, source: _Subscribed) -> Delivery | None:
        now = time.time()
        try:
            taken = rclpy_internals.take(source.subscription)
        except InvalidHandle:
            return None
        except Exception as error:
            self._on_error(error)
            return None
        if taken is None:
            source.clock.empty_at = now
            return None
        message, info = taken
        return Delivery(message, source.clock.arrival(info, now), info.get("publication_sequence_number"))

    def _deliver(self, delivery: Delivery, handler: Handler) -> None:
        try:
            handler(delivery)
        except Exception as error:
            self._on_error(error)
