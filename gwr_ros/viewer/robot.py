"""What the page needs of ROS. The `viewer` node provides it."""

from collections.abc import Callable
from typing import Any, Protocol

Listener = Callable[[str, Any], object]
"""Takes a kind of message (frame, percept, results, event, status, recognizer, memory) and the message."""


class Robot(Protocol):
    """Callbacks may come on any thread."""

    def watch(self, listener: Listener | None) -> None:
        """Subscribe for the listener, or to nothing at all."""

    async def call(self, service: str, **fields: Any) -> Any:
        """The response; times are given in seconds. Raises `GwrError` unless the service succeeds."""

    async def teach(self, on_feedback: Callable[[Any], object], **fields: Any) -> Any:
        """The result of a goal of the `teach` action. Raises `GwrError` unless the goal is accepted."""
