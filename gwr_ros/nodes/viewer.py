"""The node that serves the live page. It reaches the other nodes through their topics, services and action alone."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.time import Time
from std_srvs.srv import SetBool, Trigger

from gwr_ros import action, msg, srv
from gwr_ros.errors import GwrError
from gwr_ros.nodes.parameters import Parameters
from gwr_ros.viewer.robot import Listener
from gwr_ros.viewer.server import Server
from gwr_ros.viewer.settings import ViewerSettings

_RECOGNIZER, _MEMORY = "recognizer", "episodic memory"
_TOPICS = {
    "frame": (msg.Frame, "frames", 1),
    "percept": (msg.Percept, "percept", 1),
    "results": (msg.Actors, "actors", 1),
    "event": (msg.ActionEvent, "action_events", 50),
    "status": (msg.RecognizerStatus, "recognizer_status", 1),
}
_SERVICES = {
    "teach_span": (srv.TeachSpan, _RECOGNIZER),
    "finish_lesson": (Trigger, _RECOGNIZER),
    "list_lessons": (srv.ListLessons, _RECOGNIZER),
    "edit_lessons": (srv.EditLessons, _RECOGNIZER),
    "list_questions": (srv.ListQuestions, _RECOGNIZER),
    "answer": (srv.Answer, _RECOGNIZER),
    "set_learning": (SetBool, _RECOGNIZER),
    "forget": (srv.Forget, _RECOGNIZER),
    "recall": (srv.Recall, _MEMORY),
    "recall_actions": (srv.RecallActions, _MEMORY),
    "timeline": (srv.Timeline, _MEMORY),
    "replay_action": (srv.ReplayAction, _MEMORY),
    "replay_episode": (srv.ReplayEpisode, _MEMORY),
}
_PATIENCE = 20.0
"""Longer than the recognizer waits for the memory, since its answer then says more than a timeout would."""


class ViewerNode(Node):
    """The server's thread calls the methods of `Robot`. With no page open there is no stream to read and no timer."""

    def __init__(self, **options: Any) -> None:
        super().__init__("viewer", **options)
        self._settings = Parameters(self, ViewerSettings).settings(ViewerSettings)
        self._callers = {name: self.create_client(kind, name) for name, (kind, _) in _SERVICES.items()}
        self._teach = ActionClient(self, action.Teach, "teach")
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
        self._teach.destroy()
        super().destroy_node()

    def watch(self, listener: Listener | None) -> None:
        self._listener = listener
        self._watch_changed.trigger()

    async def call(self, service: str, **fields: Any) -> Any:
        client, (kind, node) = self._callers[service], _SERVICES[service]
        if not client.service_is_ready():
            raise GwrError(f"the {node} is not running")
        times = {name: Time(seconds=value).to_msg() for name, value in fields.items() if isinstance(value, float)}
        pending = client.call_async(kind.Request(**fields | times))
        try:
            response = await _answer_of(node, pending)
        finally:
            client.remove_pending_request(pending)
        if not response.success:
            raise GwrError(response.message)
        return response

    async def teach(self, on_feedback: Callable[[Any], object], **fields: Any) -> Any:
        if not self._teach.server_is_ready():
            raise GwrError(f"the {_RECOGNIZER} is not running")
        send = partial(
            self._teach.send_goal_async, action.Teach.Goal(**fields), lambda sent: on_feedback(sent.feedback)
        )
        handle = await _answer_of(_RECOGNIZER, await self._on_executor(send))
        if not handle.accepted:
            raise GwrError(f"the {_RECOGNIZER} refused the lesson")
        return (await _completed(await self._on_executor(handle.get_result_async))).result

    async def _on_executor(self, work: Callable[[], Any]) -> Any:
        """An action client loses an answer that the executor takes before the asking thread has noted its request."""
        executor: Any = self.executor
        return await _completed(executor.create_task(work))

    def _resubscribe(self) -> None:
        """On the executor's thread, which must not lose a subscription while it reads it."""
        if self._listener is None:
            while self._watched:
                self.destroy_subscription(self._watched.pop())
        elif not self._watched:
            self._watched = [
                self.create_subscription(message, topic, partial(self._pass_on, kind), depth)
                for kind, (message, topic, depth) in _TOPICS.items()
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


async def _completed(pending: Any) -> Any:
    """The result of one of rclpy's futures, which complete on the executor's thread."""
    loop, done = asyncio.get_running_loop(), asyncio.Event()
    pending.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
    await done.wait()
    return pending.result()


async def _answer_of(node: str, pending: Any) -> Any:
    try:
        return await asyncio.wait_for(_completed(pending), _PATIENCE)
    except asyncio.TimeoutError:
        raise GwrError(f"the {node} does not answer") from None
