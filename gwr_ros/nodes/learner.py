"""What both recognizer nodes are made of, whatever their stream holds."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.parameter import Parameter
from std_srvs.srv import SetBool

from gwr_ros.compiling import announcing_compiles
from gwr_ros.errors import GwrError, ModelError
from gwr_ros.msg import KnownLabel, LayerSize, RecognizerStatus
from gwr_ros.nodes.lesson_services import serve_lessons
from gwr_ros.nodes.live_stream import Input, LiveStream
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.problems import Problem
from gwr_ros.nodes.result_topics import ResultTopics
from gwr_ros.nodes.running_model import RunningModel
from gwr_ros.nodes.settings import StreamSettings
from gwr_ros.nodes.subscription_thread import SubscriptionThread
from gwr_ros.nodes.teach_action import TeachAction
from gwr_ros.nodes.worker import Worker
from gwr_ros.pipeline import Memory
from gwr_ros.privacy import PrivacySettings
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.storage.model import StoredRecognizer

_RESULT_PATIENCE = 5.0


class LiveLearner:
    """Offers the interfaces for teaching, and holds a model while configured and a stream while active."""

    def __init__(self, node: ManagedNode, features: bool) -> None:
        self._node, self._features = node, features
        self._model: RunningModel | None = None
        self._stream: LiveStream | None = None
        self._results = ResultTopics(node, has_boxes=not features)
        self._status = node.create_publisher(RecognizerStatus, "recognizer_status", 1)
        self._teach = TeachAction(node, self.model, self.stream)
        self._reader = Worker(node, "lists", node.incidents.note)
        serve_lessons(node, self.model, self._reader, has_questions=not features)
        node.serve(SetBool, "set_learning", self._set_learning)

    def model(self) -> RunningModel:
        if self._model is None:
            raise GwrError(f"{self._node.get_name()} is not configured")
        return self._model

    def stream(self) -> LiveStream:
        if self._stream is None:
            raise GwrError(f"{self._node.get_name()} is not active")
        return self._stream

    def open(self, warm_up: Callable[[], None], memory: Memory | None = None) -> None:
        node, parameters = self._node, self._node.parameters
        given = parameters.given(*node.SETTINGS)
        stored = StoredRecognizer(node.model, features=self._features, must_write=False, deferred=True, **given)
        with announcing_compiles(node.get_logger().info):
            warm_up()
        self._model = model = RunningModel(node, stored, memory, parameters.given(StreamSettings).get("learning"))
        parameters.show(model.recognizer.settings)
        parameters.show_values({"learning": model.pipeline.learning})
        node.get_logger().info(f"model {node.model}: {len(model.recognizer.labels)} labels known")
        self._announce_privacy()
        if model.obstacle:
            self._announce_learning()

    def close(self) -> None:
        model, self._model = self.model(), None
        self._reader.drain()
        model.close()

    def connect(self, make_input: Callable[[SubscriptionThread], Input]) -> None:
        thread = SubscriptionThread(self._node, self._node.incidents.note)
        try:
            self._stream = LiveStream(self._node, thread, make_input(thread), self.model(), self._results)
        except Exception:
            thread.close()
            raise

    def disconnect(self) -> None:
        self._teach.end("the recognizer was deactivated")
        stream, self._stream = self.stream(), None
        stream.close()
        self.model().log_lessons()
        with suppress(ModelError):  # the diagnostics name it
            self.model().stored.save()

    def stop(self) -> None:
        """Let the caller of a lesson in progress have its result."""
        self._teach.end("the recognizer was stopped")
        self._teach.await_result(_RESULT_PATIENCE)

    def reconfigure(self, changes: dict[str, Any]) -> None:
        try:
            self.model().reconfigure(changes)
        finally:
            if changes.keys() & PrivacySettings.declarations().keys():
                self._announce_privacy()
            if changes.keys() & {"learning", "freeze"}:
                self._announce_learning()

    async def save(self) -> str:
        await self._node.worker.run(self.model().stored.save)
        return f"saved the recognizer in {self._node.model}"

    def tick(self) -> tuple[list[Problem], dict[str, object]]:
        model, status = self.model(), RecognizerStatus()
        recognizer, problems = model.recognizer, model.tick()
        labels, layers = recognizer.labels, recognizer.layer_sizes
        figures: dict[str, object] = {
            "model": model.stored.folder.parent,
            **{name: self._node.parameters[name] for name in self._node.RECONFIGURABLE},
            "labels": len(labels),
            "rebuilding": model.rebuilding,
            **{f"neurons {name}": size for name, size in layers.items()},
        }
        if self._stream is None:
            return problems, figures
        self._stream.end_if_stopped(spare_lesson=bool(self._teach.label))
        stream_problems, stream_figures = self._stream.tick(status)
        problems += stream_problems
        if self._status.get_subscription_count():
            status.labels = [KnownLabel(label=label, seconds=float(seconds)) for label, seconds in labels.items()]
            status.layers = [LayerSize(name=name, neurons=int(size)) for name, size in layers.items()]
            status.teaching = self._teach.label or status.teaching
            status.problem = "; ".join(cause for _, cause in problems + self._node.incidents.problems())
            status.learning, status.freeze = model.pipeline.learning, recognizer.settings.freeze
            status.store_pictures, status.model = bool(figures.get("store_pictures")), str(figures["model"])
            status.revision, status.rebuilding = model.revision, recognizer.rebuilding
            status.last_lesson = model.last_lesson
            self._status.publish(status)
        return problems, figures | stream_figures

    def _set_learning(self, request: Any, response: Any) -> str:
        (answer,) = self._node.set_parameters([Parameter("learning", value=request.data)])
        return "; ".join(filter(None, [f"learning is {'on' if request.data else 'off'}", answer.reason]))

    def _announce_learning(self) -> None:
        logger, model = self._node.get_logger(), self.model()
        if not model.pipeline.learning:
            logger.warning("learning is off, also after a restart, until `set_learning` switches it on")
        elif model.obstacle:
            logger.warning(model.obstacle)
        else:
            logger.info("learning is on")

    def _announce_privacy(self) -> None:
        settings, folder = self.model().recognizer.settings, self.model().stored.folder
        if not isinstance(settings, RecognizerSettings):
            return
        if settings.store_pictures:
            kept = f"for {settings.picture_days:g} days" if settings.picture_days else "until they are forgotten"
            whose = "whoever acts in view, taught or not," if settings.max_watched_seconds else "those who teach"
            self._node.get_logger().info(f"pictures of {whose} are stored in {folder}, {kept}")
        else:
            earlier = sum(lesson.has_pictures for lesson in self.model().recognizer.lessons())
            kept = f"; {earlier} earlier ones keep theirs in {folder} until they are forgotten" if earlier else ""
            self._node.get_logger().info(f"new lessons store no pictures, until `store_pictures` is set to true{kept}")
