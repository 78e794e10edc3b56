"""The `teach` action: one lesson of a set length, whose caller learns what came of it."""

import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from std_srvs.srv import Trigger

from gwr_ros.action import Teach
from gwr_ros.errors import GwrError, InputError
from gwr_ros.nodes.live_stream import LiveStream
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.running_model import RunningModel
from gwr_ros.nodes.worker import Worker
from gwr_ros.teaching.lesson import LessonRequest

DEFAULT_SECONDS = 5.0
NO_IMAGE_SECONDS = 5.0
_NO_IMAGE = "no image arrives"
_FEEDBACK_PERIOD = 0.2


class TeachAction:
    """Every goal is accepted, since a rejection cannot say why. `model` and `stream` raise unless the node is ready."""

    def __init__(self, node: ManagedNode, model: Callable[[], RunningModel], stream: Callable[[], LiveStream]) -> None:
        self._model, self._stream = model, stream
        self._worker = Worker(node, "teach", node.incidents.note)
        self._request: LessonRequest | None = None
        self._idle = threading.Event()
        self._idle.set()
        ActionServer(
            node,
            Teach,
            "teach",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda goal: CancelResponse.ACCEPT,
        )
        node.serve(Trigger, "finish_lesson", self._finish)

    @property
    def label(self) -> str:
        """Of the goal in progress; empty if there is none."""
        return self._request.label if self._request else ""

    def end(self, reason: str) -> None:
        """Keeps what the goal in progress has taught."""
        if request := self._request:
            self._model().recognizer.end_lesson(request, reason)
            self._worker.drain()

    def await_result(self, patience: float) -> None:
        """From another thread than the executor's, which sends it."""
        if not self._idle.is_set() and self._idle.wait(patience):
            time.sleep(_FEEDBACK_PERIOD)

    def _finish(self, request: Any, response: Any) -> str:
        if self._request is None:
            raise InputError("no lesson is being given through `teach`")
        self._model().recognizer.end_lesson(self._request)
        return f"ended the lesson of {self._request.label!r}"

    async def _execute(self, goal: ServerGoalHandle) -> Teach.Result:
        result = Teach.Result()
        try:
            await self._teach(goal, result)
        except GwrError as error:
            result.message = str(error)
            goal.abort()
        return result

    async def _teach(self, goal: ServerGoalHandle, result: Teach.Result) -> None:
        model, stream, wanted = self._model(), self._stream(), goal.request
        # One that is over and only waits for the disk is no obstacle: the worker takes the two in turn.
        busy = self._request is not None and self._request.report is None
        if obstacle := model.obstacle or (busy and f"a lesson of {self.label!r} is being given"):
            raise InputError(f"nothing was learnt: {obstacle}")
        request = model.recognizer.teach(wanted.label, wanted.seconds or DEFAULT_SECONDS, wanted.track, wanted.posture)
        self._request = request
        self._idle.clear()
        try:
            await self._worker.run(self._follow, model, stream, request, goal, result)
            if goal.is_cancel_requested:
                result.lesson, result.seconds = "", 0.0
                result.message = await self._worker.run(self._undo, model, request)
                goal.canceled()
            elif result.lesson:
                goal.succeed()
            else:
                goal.abort()
        finally:
            if self._request is request:
                self._request = None
                self._idle.set()

    def _follow(
        self, model: RunningModel, stream: LiveStream, request: LessonRequest, goal: ServerGoalHandle, result: Any
    ) -> None:
        began = time.monotonic()
        while request.report is None:
            if goal.is_cancel_requested:
                return
            silence = time.monotonic() - max(stream.last_frame, began)
            problem = _NO_IMAGE if silence > 1 else request.problem
            goal.publish_feedback(Teach.Feedback(seconds=float(request.seconds), problem=problem))
            if model.obstacle or silence > NO_IMAGE_SECONDS:
                model.recognizer.end_lesson(request, model.obstacle or _NO_IMAGE)
            else:
                time.sleep(_FEEDBACK_PERIOD)
        report = request.report
        result.lesson, result.seconds, result.message = report.lesson or "", float(report.seconds), report.message
        model.log_lessons()
        if report.lesson:
            model.commit(report.message)

    def _undo(self, model: RunningModel, request: LessonRequest) -> str:
        before = model.recognizer.lessons()
        model.recognizer.cancel_lesson(request)
        model.log_lessons()
        return model.commit_correction(
            f"the lesson of {request.label!r} was cancelled, and nothing of it is kept", before
        )
