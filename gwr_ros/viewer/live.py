"""The latest news from the nodes, kept for however many pages are open. Runs on the server's loop."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gwr_ros.errors import InputError
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.viewer import payloads
from gwr_ros.viewer.payloads import Json

DISCOVERY_SECONDS = 4.0
"""New subscriptions get this long to hear something before a node counts as gone."""
NODE_SILENCE = 4.0
CAMERA_SILENCE = 2.0
_HEALTH_PERIOD = 0.5
_EVENTS_KEPT = 20
_GATHERING = 0.02
"""A frame's results, picture and percept arrive apart, and go out together."""
_PAYLOADS: dict[str, Callable[[Any], Json]] = {
    "results": payloads.results,
    "events": payloads.events,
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
        self._events: dict[int, tuple[Any, float]] = {}
        self._edits = self._forgettings = 0
        self._erasures: str | None = None
        self._arrived = asyncio.Event()
        self._since = time.monotonic()

    def start_over(self) -> None:
        self._news.clear()
        self._events.clear()
        self._erasures = None
        self._since = time.monotonic()

    def receive(self, kind: str, message: Any) -> None:
        if kind == "event":
            kind, message = "events", self._events_with(message)
        elif kind == "memory":
            self._follow_erasures(_figure(message, "erasures"))
        self._news[kind] = _News(kind, message, time.monotonic())
        self._arrived.set()
        self._arrived = asyncio.Event()

    def note_edit(self) -> None:
        """Tells every page at once what the nodes' next reports would."""
        self._edits += 1

    def note_forgetting(self) -> None:
        self._forgettings += 1

    def require_frame(self) -> Any:
        if (frame := self._frame) is None:
            raise InputError("no picture arrives from the camera")
        return frame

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

    @property
    def _frame(self) -> Any:
        return self._recent("frame", CAMERA_SILENCE)

    def _follow_erasures(self, erasures: str | None) -> None:
        """The memory's count changes whoever made it forget."""
        if self._erasures not in (None, erasures):
            self.note_forgetting()
        self._erasures = erasures

    def _events_with(self, event: Any) -> list[tuple[Any, float]]:
        """The latest events, each with the time of day of its start."""
        start = to_seconds(event.start)
        began = time.time() - max(to_seconds(event.header.stamp) - start, 0.0)
        self._events.pop(event.id, None)
        self._events[event.id] = (event, began)
        if len(self._events) > _EVENTS_KEPT:
            del self._events[next(iter(self._events))]
        return sorted(self._events.values(), key=lambda entry: entry[1], reverse=True)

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
        if recognizer["state"] == missing and (status or self._frame):
            recognizer["state"] = "ok"
        camera = "ok" if self._frame else missing if recognizer["state"] == "ok" else "waiting"
        changes = {"edits": self._edits, "forgettings": self._forgettings}
        return {"camera": {"state": camera}, "recognizer": recognizer, "memory": memory, **changes}


def _figure(diagnostics: Any, name: str) -> str | None:
    return next((pair.value for pair in diagnostics.values if pair.key == name), None)


def _node_health(diagnostics: Any, missing: str) -> Json:
    if diagnostics is None:
        return {"state": missing, "problem": ""}
    state = _figure(diagnostics, "state") or "active"
    return {
        "state": "ok" if state == "active" else state,
        "problem": "" if diagnostics.message == state else diagnostics.message,
    }
