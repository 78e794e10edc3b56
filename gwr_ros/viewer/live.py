"""The latest news from the nodes, kept for however many pages are open. Runs on the server's loop."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gwr_ros.errors import InputError
from gwr_ros.viewer import payloads
from gwr_ros.viewer.payloads import Json

DISCOVERY_SECONDS = 4.0
"""New subscriptions get this long to hear something before a node counts as gone."""
NODE_SILENCE = 4.0
CAMERA_SILENCE = 2.0
_HEALTH_PERIOD = 0.5
_GATHERING = 0.02
"""A frame's result, picture and percept arrive apart, and go out together."""
_PAYLOADS: dict[str, Callable[[Any], Json]] = {
    "result": payloads.result,
    "frame": payloads.frame,
    "percept": payloads.percept,
    "status": payloads.status,
}


@dataclass
class _News:
    kind: str
    message: Any
    arrival: float

    @cached_property
    def payload(self) -> Json | None:
        """Made when the first page asks for it."""
        try:
            return _PAYLOADS[self.kind](self.message)
        except (InputError, ValueError):  # from a publisher that is not the recognizer
            return None


class Live:
    """Only the newest message of each kind is kept, so that a slow page skips frames instead of lagging."""

    def __init__(self) -> None:
        self._news: dict[str, _News] = {}
        self._arrived = asyncio.Event()
        self._since = time.monotonic()

    def start_over(self) -> None:
        self._news.clear()
        self._since = time.monotonic()

    def receive(self, kind: str, message: Any) -> None:
        self._news[kind] = _News(kind, message, time.monotonic())
        self._arrived.set()
        self._arrived = asyncio.Event()

    @property
    def frame(self) -> Any:
        """The picture of now, or None if the camera is silent."""
        return self._recent("frame", CAMERA_SILENCE)

    async def update(self, sent: dict[str, object]) -> Json:
        """Wait a little for news that is not in `sent`, and note there what is returned."""
        if not self._unsent(sent):
            arrival = asyncio.ensure_future(self._arrived.wait())
            try:
                await asyncio.wait([arrival], timeout=_HEALTH_PERIOD)
            finally:
                arrival.cancel()
        await asyncio.sleep(_GATHERING)
        unsent = self._unsent(sent)
        sent.update(unsent)
        return {"health": self._health(), **{kind: news.payload for kind, news in unsent.items() if news.payload}}

    def _unsent(self, sent: dict[str, object]) -> dict[str, _News]:
        return {kind: news for kind, news in self._news.items() if kind in _PAYLOADS and sent.get(kind) is not news}

    def _recent(self, kind: str, seconds: float = NODE_SILENCE) -> Any:
        news = self._news.get(kind)
        return news.message if news and time.monotonic() - news.arrival < seconds else None

    def _health(self) -> Json:
        """Each part's state is ok, waiting (too early to tell), gone, or else its lifecycle state."""
        missing = "waiting" if time.monotonic() - self._since < DISCOVERY_SECONDS else "gone"
        recognizer, memory = (_node_health(self._recent(kind), missing) for kind in ("recognizer", "memory"))
        if status := self._recent("status"):
            recognizer["problem"] = status.problem
        if recognizer["state"] == missing and (status or self.frame):
            recognizer["state"] = "ok"
        camera = "ok" if self.frame else missing if recognizer["state"] == "ok" else "waiting"
        return {"camera": {"state": camera}, "recognizer": recognizer, "memory": memory}


def _node_health(diagnostics: Any, missing: str) -> Json:
    if diagnostics is None:
        return {"state": missing, "problem": ""}
    state = next((pair.value for pair in diagnostics.values if pair.key == "state"), "active")
    return {
        "state": "ok" if state == "active" else state,
        "problem": "" if diagnostics.message == state else diagnostics.message,
    }
