"""An active recognizer's input: frames and labels in, results out, and how well that goes."""

import statistics
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from std_msgs.msg import Header, String

from gwr_ros.errors import InputError
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.labels import clean_label
from gwr_ros.msg import LabelSpan, RecognizerStatus
from gwr_ros.nodes.feed import Feed
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.problems import WARN, Problem
from gwr_ros.nodes.result_topics import ResultTopics
from gwr_ros.nodes.running_model import RunningModel
from gwr_ros.nodes.subscription_thread import Delivery, SubscriptionThread
from gwr_ros.pipeline import Outcome, Pipeline
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.teaching.schedule import MAX_PENDING_SPANS, LabelSchedule, Span

LABEL_QUEUE = 20
MAX_LATE_SPANS = 100
_PAUSE_SECONDS, _PAUSE_FRAMES = 2.0, 5
"""A stream has stopped once both have passed without a frame: a simulation may run far slower than life."""
_RESULTLESS_SECONDS = 2.5
Publish = Callable[[Outcome, str | None, Header], None]
"""Takes a frame's outcome, the label that it came with, and its header."""


class Input(Protocol):
    """What differs between a camera and a stream of vectors."""

    schedule: LabelSchedule

    @property
    def is_paced(self) -> bool:
        """Whether the publisher waits for this node, so that nothing needs to be dropped."""
        return False

    def topics(self) -> dict[str, type]:
        """Those that can carry the input, with their types, the preferred one first."""

    def take(self, pipeline: Pipeline, delivery: Delivery, kind: type, publish: Publish) -> None:
        """Take a serialised message through the pipeline, if it makes a frame."""

    def tick(self) -> tuple[list[str], dict[str, object]]:
        """Once a second: do the upkeep, and return the warnings and the figures to report."""
        return [], {}

    def close(self) -> None:
        return


@dataclass
class _Tally:
    """Of the time since the last report."""

    since: float = field(default_factory=time.monotonic)
    received: int = 0
    frames: int = 0
    dropped: int = 0
    label: str | None = None
    latencies: list[float] = field(default_factory=list)


class LiveStream:
    """Lives from activating to deactivating. Frames and labels are handled on the subscription thread."""

    def __init__(
        self, node: ManagedNode, thread: SubscriptionThread, source: Input, model: RunningModel, results: ResultTopics
    ) -> None:
        self._node, self._thread, self._input, self._model, self._results = node, thread, source, model, results
        self._stepping = model.right_of_way.frame
        self._late_spans = threading.Semaphore(MAX_LATE_SPANS)
        self._tally, self._frames, self._dropped = _Tally(), 0, 0
        self._result_count = 0
        self.last_frame = time.monotonic()
        self._pause = _PAUSE_SECONDS
        # Labels first: whoever has found the input's subscription has then found these too.
        thread.notes(String, "label", self._on_label, LABEL_QUEUE)
        thread.notes(LabelSpan, "label_span", self._on_span, MAX_PENDING_SPANS)
        self._feed = Feed(node, thread, source.topics, self._on_input, lambda: node.parameters["reliability"])

    def tick(self, status: RecognizerStatus) -> tuple[list[Problem], dict[str, object]]:
        """Fills in the status, too."""
        tally, self._tally = self._tally, _Tally()
        seconds = self._tally.since - tally.since
        status.teaching, status.input_topic = tally.label or "", self._feed.topic
        status.input_rate, status.frame_rate = tally.received / seconds, tally.frames / seconds
        status.latencies = latencies = list(tally.latencies)
        status.latency, status.worst_latency = statistics.median(latencies or [0.0]), max(latencies, default=0.0)
        self._feed.follow()
        warnings, figures = self._input.tick()
        if tally.dropped:
            warnings.append(f"input from {self._feed.topic} comes faster than it is processed; some is dropped")
        patience = _RESULTLESS_SECONDS + self._model.recognizer.settings.stride * FRAME_PERIOD
        problems = self._feed.problems(self._result_count, patience) + [(WARN, warning) for warning in warnings]
        return problems, figures | {
            "input": self._feed.topic,
            "input rate": f"{status.input_rate:.1f}",
            "frame rate": f"{status.frame_rate:.1f}",
            "latency ms": f"{status.latency * 1e3:.1f}",
            "received": self._feed.received,
            "frames": self._frames,
            "dropped": self._dropped + self._feed.lost,
            "skipped": self._node.incidents.count,
        }

    def end_if_stopped(self, spare_lesson: bool) -> None:
        """No frame will end the event or the lesson that the last one left open."""
        with self._stepping:
            if time.monotonic() - self.last_frame > self._pause:
                if self._results.open_events:
                    self._results.publish_events(self._model.pipeline.finish())
                elif not spare_lesson:
                    self._model.recognizer.end_lesson()

    def close(self) -> None:
        self._thread.close(drain_seconds=0.5)
        self._input.close()
        self._node.worker.drain()
        self._results.publish_events(self._model.pipeline.finish())

    def _on_input(self, delivery: Delivery, kind: type) -> None:
        tally = self._tally
        tally.received += 1
        if time.time() - delivery.arrival > self._node.parameters["max_age"] and not self._input.is_paced:
            tally.dropped += 1
            self._dropped += 1
            return
        self._input.schedule.timeout = self._node.parameters["label_timeout"]
        with self._stepping:
            self._input.take(self._model.pipeline, delivery, kind, partial(self._publish, delivery.arrival))

    def _publish(self, arrival: float, outcome: Outcome, label: str | None, header: Header) -> None:
        self._results.publish(outcome, header)
        tally, now = self._tally, time.monotonic()
        self._pause = max(_PAUSE_SECONDS, _PAUSE_FRAMES * min(now - self.last_frame, self._pause))
        self.last_frame = now
        self._frames += 1
        tally.frames += 1
        tally.label = outcome.taught or (None if self._model.obstacle else label)
        if outcome.result is not None:
            self._result_count += 1
            tally.latencies.append(time.time() - arrival)
        self._model.right_of_way.note_frame(arrival)
        self._model.wake()

    def _on_label(self, delivery: Delivery) -> None:
        self._input.schedule.set_label(delivery.message.data, delivery.arrival)
        self._require_learning(delivery.message.data)

    def _on_span(self, delivery: Delivery) -> None:
        span = delivery.message
        past = self._input.schedule.add_span(span.label, to_seconds(span.start), to_seconds(span.end))
        self._require_learning(span.label)
        if past is not None:
            if not self._late_spans.acquire(blocking=False):
                raise InputError(f"at most {MAX_LATE_SPANS} label spans can wait to be taught")
            self._node.worker.submit(self._teach_late, past)

    def _require_learning(self, text: str) -> None:
        if self._model.obstacle and (label := clean_label(text)):
            raise InputError(f"{label!r} is not being taught: {self._model.obstacle}")

    def _teach_late(self, span: Span) -> None:
        self._late_spans.release()
        self._model.pipeline.teach_span(span)
        self._model.wake()
