"""From the recognizer to a memory in its process. Going through `frames` would add a tenth to its CPU."""

from collections.abc import Sequence
from threading import Lock
from typing import Protocol

from rclpy.node import Node

from gwr_ros.frames import Doing, Frame


class Receiver(Protocol):
    def observe(self, frame: Frame, source: str, doings: Sequence[Doing], learning: bool, arrival: float) -> None: ...

    def annotate(self, label: str, start: float, end: float, track: int) -> None: ...


class Handover:
    """Stands in for one recognizer's topics. What comes while there is no receiver is dropped, as on a topic."""

    def __init__(self, recognizer: Node) -> None:
        self._lock = Lock()
        self._receiver: Receiver | None = None
        _HANDOVERS[recognizer.resolve_topic_name("frames")] = self

    def attach(self, receiver: Receiver | None) -> None:
        """Once this returns, the receiver before gets no more calls."""
        with self._lock:
            self._receiver = receiver

    def observe(self, frame: Frame, source: str, doings: Sequence[Doing], learning: bool, arrival: float) -> None:
        with self._lock:
            if self._receiver:
                self._receiver.observe(frame, source, doings, learning, arrival)

    def annotate(self, label: str, start: float, end: float, track: int) -> None:
        with self._lock:
            if self._receiver:
                self._receiver.annotate(label, start, end, track)


_HANDOVERS: dict[str, Handover] = {}


def find_handover(memory: Node) -> Handover | None:
    """None unless this process holds the recognizer whose frames the memory would subscribe to."""
    return _HANDOVERS.get(memory.resolve_topic_name("frames"))
