"""What the page needs of ROS. The `viewer` node provides it."""

from collections.abc import Callable
from typing import Any, Protocol

Listener = Callable[[str, Any], object]
"""Takes a kind of message (frame, percept, result, status, recognizer, memory) and the message, on any thread."""


class Robot(Protocol):
    def watch(self, listener: Listener | None) -> None:
        """Subscribe for the listener, or to nothing at all."""

    def publish_label(self, label: str) -> None: ...

    def publish_span(self, label: str, start: float, end: float) -> None: ...

    async def call(self, service: str, **fields: Any) -> Any:
        """The response; times are given in seconds. Raises `GwrError` unless the service succeeds."""
