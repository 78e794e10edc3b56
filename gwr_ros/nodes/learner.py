"""A node that is taught labels for a stream and publishes a result for each window, whatever the stream holds."""

import statistics
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from builtin_interfaces.msg import Time
from rclpy.parameter import Parameter
from std_msgs.msg import Header, String
from std_srvs.srv import SetBool, Trigger

from gwr_ros.compiling import announcing_compiles
from gwr_ros.errors import InputError, ModelError
from gwr_ros.frames import WINDOW_FRAMES
from gwr_ros.labels import clean_label
from gwr_ros.msg import ActionLabel, KnownLabel, LabelSpan, LayerSize, RecognizerStatus
from gwr_ros.nodes.feed import Feed
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.messages import result_message, span_message, time_message
from gwr_ros.nodes.problems import ERROR, WARN, Problem
from gwr_ros.nodes.subscription_thread import Delivery, SubscriptionThread
from gwr_ros.recognition.results import Result
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.srv import Forget
from gwr_ros.storage.model import StoredRecognizer
from gwr_ros.teaching.schedule import MAX_PENDING_SPANS, LabelSchedule, Span

LABEL_QUEUE = 20
RESULT_QUEUE = 100
MAX_LATE_SPANS = 100


class LearnerNode(ManagedNode):
    """The subscription thread steps the recognizer. Late labels, solves, saves and services run on the executor's."""

    FEATURES: ClassVar[bool] = False
    schedule: LabelSchedule

    def __init__(self, name: str, warm_up: Callable[[], None], **options: Any) -> None:
        super().__init__(name, **options)
        self._warm_up = warm_up
        self._results = self.create_publisher(ActionLabel, "action_label", RESULT_QUEUE)
        self._status = self.create_publisher(RecognizerStatus, "recognizer_status", 1)
        self._taught_spans = self.create_publisher(LabelSpan, "memory/taught_span", MAX_LATE_SPANS)
        self._late: deque[Span] = deque()
        self._chores = self.create_guard_condition(self._do_chores)
        self.serve(Trigger, "save", self.save)
        self.serve(SetBool, "set_learning", self._set_learning)
        self.serve(Forget, "forget", self.forget)

    def input_topics(self) -> dict[str, type]:
        """The topics that can carry the input, with their types, the preferred one first."""
        raise NotImplementedError

    def on_input(self, delivery: Delivery, kind: type) -> None:
        """Make a frame of a serialised message and `step` it."""
        raise NotImplementedError

    def is_paced(self) -> bool:
        """Whether the publisher waits for this node, so that nothing needs to be dropped."""
        return False

    def open_store(self, model: Path) -> None:
        overrides = {**self.parameters.given(self.SETTINGS[0]), "deferred": True}
        self._stored = StoredRecognizer(model, features=self.FEATURES, must_write=False, **overrides)
        self.recognizer: Any = self._stored.recognizer
        self.parameters.show(self.recognizer.settings)
        with announcing_compiles(self.get_logger().info):
            self._warm_up()
        self.get_logger().info(f"model {model}: {len(self.recognizer.labels)} labels known")

    def close_store(self) -> None:
        self._stored.close()

    def connect(self) -> None:
        self._stamps: deque[tuple[float, Time]] = deque(maxlen=WINDOW_FRAMES)
        self._latencies: list[float] = []
        self._teaching: str | None = None
        self._frames = self._dropped = 0
        self._counted = (time.monotonic(), 0, 0, 0)
        self._thread = SubscriptionThread(self, self.incidents.note)
        try:
            # Labels first: whoever has found the input's subscription has then found these too.
            self._thread.notes(String, "label", self._on_label, LABEL_QUEUE)
            self._thread.notes(LabelSpan, "label_span", self._on_span, MAX_PENDING_SPANS)
            self._feed = Feed(self, self._thread, self.input_topics, self._on_delivery)
        except Exception:
            self._thread.close()
            raise

    def disconnect(self) -> None:
        self._thread.close(drain_seconds=0.5)
        while self._late:
            self._do_chores()
        with suppress(ModelError):  # the diagnostics name it
            self._stored.save()

    def step(self, frame: Any, label: str | None, header: Header, arrival: float) -> Result | None:
        self._teaching = label if self.parameters["learning"] else None
        self._stamps.append((frame.stamp, header.stamp))
        self._frames += 1
        result: Result | None = self.recognizer.step(frame, self._teaching, self.parameters["learning"])
        if result is not None:
            # A float cannot hold a stamp's nanoseconds, by which subscribers match results with images.
            start = dict(self._stamps).get(result.start) or time_message(result.start)
            self._results.publish(result_message(result, header, start))
            self._latencies.append(time.time() - arrival)
        if self.recognizer.consolidation_due:
            self._chores.trigger()
        return result

    def tick(self) -> tuple[list[Problem], dict[str, object]]:
        with suppress(ModelError):
            self._stored.autosave.poll()
        problems: list[Problem] = []
        if self._stored.autosave.error:
            problems.append((ERROR, f"what is learnt is not being saved: {self._stored.autosave.error}"))
        if self._stored.notice:
            problems.append((WARN, self._stored.notice))
        labels, layers = self.recognizer.labels, self.recognizer.layer_sizes
        figures: dict[str, object] = {
            "model": self.model,
            "learning": self.parameters["learning"],
            "labels": len(labels),
        }
        figures |= {f"neurons {name}": size for name, size in layers.items()}
        if not self.active:
            return problems, figures
        self._feed.follow()
        problems += self._feed.problems()
        status, dropping = self._measure()
        if dropping:
            problems.append((WARN, f"input from {self._feed.topic} comes faster than it is processed; some is dropped"))
        if self._status.get_subscription_count():
            status.labels = [KnownLabel(label=label, seconds=float(seconds)) for label, seconds in labels.items()]
            status.layers = [LayerSize(name=name, neurons=int(size)) for name, size in layers.items()]
            status.problem = "; ".join(cause for _, cause in problems + self.incidents.problems())
            self._status.publish(status)
        return problems, figures | {
            "input": self._feed.topic,
            "input rate": f"{status.input_rate:.1f}",
            "frame rate": f"{status.frame_rate:.1f}",
            "latency ms": f"{status.latency * 1e3:.1f}",
            "received": self._feed.received,
            "frames": self._frames,
            "dropped": self._dropped + self._feed.lost,
            "skipped": self.incidents.count,
        }

    def save(self, request: Any, response: Any) -> Any:
        while self._late:
            self._do_chores()
        self._stored.save()
        return f"saved the recognizer in {self.model}"

    def forget(self, request: Any, response: Any) -> Any:
        label = clean_label(request.label)
        if label is None or request.episode_id or request.since != Time() or request.until != Time():
            raise InputError("this node forgets whole labels only: give a label and nothing else")
        if not self.forget_label(label):
            raise InputError(f"{label!r} is not a known label")
        return f"forgot {label!r}"

    def forget_label(self, label: str) -> bool:
        known: bool = self.recognizer.forget(label)
        if known:
            self._stored.save()
        return known

    def _set_learning(self, request: Any, response: Any) -> str:
        self.set_parameters([Parameter("learning", value=request.data)])
        return f"learning is {'on' if request.data else 'off'}"

    def _measure(self) -> tuple[RecognizerStatus, bool]:
        """The figures since the last call, and whether input was dropped meanwhile."""
        before, self._counted = self._counted, (time.monotonic(), self._feed.received, self._frames, self._dropped)
        seconds, received, frames, dropped = (now - then for now, then in zip(self._counted, before, strict=True))
        latencies, self._latencies = self._latencies, []
        status = RecognizerStatus(
            learning=self.parameters["learning"],
            teaching=(frames and self._teaching) or "",
            input_topic=self._feed.topic,
            input_rate=received / seconds,
            frame_rate=frames / seconds,
            latency=statistics.median(latencies or [0.0]),
            worst_latency=max(latencies, default=0.0),
            latencies=latencies,
        )
        return status, dropped > 0

    def _on_delivery(self, delivery: Delivery, kind: type) -> None:
        if time.time() - delivery.arrival > self.parameters["max_age"] and not self.is_paced():
            self._dropped += 1
            return
        self.schedule.timeout = self.parameters["label_timeout"]
        self.on_input(delivery, kind)

    def _on_label(self, delivery: Delivery) -> None:
        self.schedule.set_label(delivery.message.data)

    def _on_span(self, delivery: Delivery) -> None:
        span = delivery.message
        past = self.schedule.add_span(span.label, to_seconds(span.start), to_seconds(span.end))
        if past is None or not self.parameters["learning"]:
            return
        if len(self._late) >= MAX_LATE_SPANS:
            raise InputError(f"at most {MAX_LATE_SPANS} label spans can wait to be taught")
        self._late.append(past)
        self._chores.trigger()

    def _do_chores(self) -> None:
        """One late label a call, so that a queue of them holds up neither saves nor services."""
        if not self.configured:
            return
        try:
            if self._late:
                self._teach_late(self._late.popleft())
            if self._late:
                self._chores.trigger()
            elif self.recognizer.consolidation_due:
                self.recognizer.consolidate()
        except Exception as error:
            self.incidents.note(error)

    def _teach_late(self, span: Span) -> None:
        if not self.recognizer.teach_span(span.label, span.start, span.end):
            raise InputError(f"the span of {span.label!r} taught nothing: over 30 s old, repeated, or nobody in it")
        self._taught_spans.publish(span_message(span))
