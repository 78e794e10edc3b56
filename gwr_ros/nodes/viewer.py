"""The node that serves the live page. It reaches the other nodes through their topics and services alone."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import SetBool

from gwr_ros import msg, srv
from gwr_ros.errors import GwrError
from gwr_ros.nodes.memory_link import ANSWER_SECONDS
from gwr_ros.nodes.messages import span_message, time_message
from gwr_ros.nodes.parameters import Parameters
from gwr_ros.teaching.schedule import Span
from gwr_ros.viewer.robot import Listener
from gwr_ros.viewer.server import Server
from gwr_ros.viewer.settings import ViewerSettings

_TOPICS = {
    "frame": (msg.Frame, "frames"),
    "percept": (msg.Percept, "percept"),
    "result": (msg.ActionLabel, "action_label"),
    "status": (msg.RecognizerStatus, "recognizer_status"),
}
_SERVICES = {
    "recall": (srv.Recall, "episodic memory"),
    "replay_episode": (srv.ReplayEpisode, "episodic memory"),
    "forget": (srv.Forget, "recognizer"),
    "set_learning": (SetBool, "recognizer"),
}
_PATIENCE = ANSWER_SECONDS + 5
"""The recognizer may itself wait for the memory, and then says more than a timeout would."""


class ViewerNode(Node):
    """The server's thread calls the methods of `Robot`. With no page open there is no subscription and no timer."""

    def __init__(self, **options: Any) -> None:
        super().__init__("viewer", **options)
        self._settings = Parameters(self, ViewerSettings).settings(ViewerSettings)
        self._labels = self.create_publisher(String, "label", 10)
        self._spans = self.create_publisher(msg.LabelSpan, "label_span", 10)
        self._callers = {name: self.create_client(kind, name) for name, (kind, _) in _SERVICES.items()}
        self._listener: Listener | None = None
        self._watched: list[Any] = []
        self._watch_changed = self.create_guard_condition(self._resubscribe)
        self._server: Server | None = None
        self.url = ""

    def start(self, finish: Callable[..., None]) -> None:
        self._server = Server(self._settings, self)
        self.url = self._server.url
        self.get_logger().info(f"serving {self.url}")

    def destroy_node(self) -> None:
        if self._server:
            self._server.close()
        super().destroy_node()

    def watch(self, listener: Listener | None) -> None:
        self._listener = listener
        self._watch_changed.trigger()

    def publish_label(self, label: str) -> None:
        self._labels.publish(String(data=label))

    def publish_span(self, label: str, start: float, end: float) -> None:
        self._spans.publish(span_message(Span(label, start, end)))

    async def call(self, service: str, **fields: Any) -> Any:
        client, (kind, node) = self._callers[service], _SERVICES[service]
        if not client.service_is_ready():
            raise GwrError(f"the {node} is not running")
        values = {name: time_message(value) if isinstance(value, float) else value for name, value in fields.items()}
        loop, answered = asyncio.get_running_loop(), asyncio.Event()
        pending = client.call_async(kind.Request(**values))
        pending.add_done_callback(lambda _: loop.call_soon_threadsafe(answered.set))
        try:
            await asyncio.wait_for(answered.wait(), _PATIENCE)
        except asyncio.TimeoutError:
            raise GwrError(f"the {node} does not answer") from None
        finally:
            client.remove_pending_request(pending)
        response = pending.result()
        if not response.success:
            raise GwrError(response.message)
        return response

    def _resubscribe(self) -> None:
        """On the executor's thread, which must not lose a subscription while it reads it."""
        if self._listener is None:
            while self._watched:
                self.destroy_subscription(self._watched.pop())
        elif not self._watched:
            self._watched = [
                self.create_subscription(message, topic, partial(self._pass_on, kind), 1)
                for kind, (message, topic) in _TOPICS.items()
            ]
            self._watched.append(self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50))

    def _pass_on(self, kind: str, message: Any) -> None:
        if listener := self._listener:
            listener(kind, message)

    def _on_diagnostics(self, report: Any) -> None:
        namespace = self.get_namespace().rstrip("/")
        for status in report.status:
            if status.name == f"{namespace}/recognizer":
                self._pass_on("recognizer", status)
            elif status.name == f"{namespace}/episodic_memory":
                self._pass_on("memory", status)
            elif status.hardware_id == self.get_namespace() and any(pair.key == "episodes" for pair in status.values):
                self._pass_on("memory", status)  # under another name
