"""Pass requests on to the memory node, which may be in another process, or gone."""

import threading
import time
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from std_srvs.srv import Trigger

from gwr_ros import msg, srv
from gwr_ros.errors import ModelError
from gwr_ros.memory.corrections import Correction
from gwr_ros.memory.episodes import Forgotten
from gwr_ros.memory.reminders import Reminder
from gwr_ros.memory.selection import Selection
from gwr_ros.nodes.memory_messages import correction_message, forgotten_of
from gwr_ros.nodes.messages import optional_seconds, time_message
from gwr_ros.sources.stamps import to_seconds

ANSWER_SECONDS = 15.0
NOT_RUNNING = "the episodic memory is not running"
NOTHING_FITS = "nothing in the episodic memory fits"
_SPAN_QUEUE = 100


class MemoryLink:
    """Its requests wait for their answers, so they are for a worker thread. They fail with `ModelError`."""

    def __init__(self, node: Node) -> None:
        group = ReentrantCallbackGroup()
        self._save = node.create_client(Trigger, "memory/save", callback_group=group)
        self._forget = node.create_client(srv.Forget, "memory/forget", callback_group=group)
        self._correct = node.create_client(srv.CorrectActions, "memory/correct", callback_group=group)
        self._replay = node.create_client(srv.ReplayEpisode, "replay_episode", callback_group=group)
        self._spans = node.create_publisher(msg.Occurrence, "memory/taught_span", _SPAN_QUEUE)
        self.patience = ANSWER_SECONDS
        self.seen = False
        """Whether a memory has ever run beside this node."""

    @property
    def present(self) -> bool:
        ready = all(client.service_is_ready() for client in (self._save, self._forget, self._correct, self._replay))
        self.seen |= ready
        return ready

    def annotate(self, label: str, start: float, end: float, track: int) -> None:
        times = {"start": time_message(start), "end": time_message(end)}
        self._spans.publish(msg.Occurrence(label=label, track=track, taught=True, **times))

    def save(self) -> str:
        return str(self._call(self._save, Trigger.Request()).message)

    def erase(self, selection: Selection, dry_run: bool = False) -> Forgotten:
        return self._erase(selection, label=selection.label or "", dry_run=dry_run)

    def correct(self, corrections: list[Correction]) -> None:
        self._call(self._correct, srv.CorrectActions.Request(corrections=list(map(correction_message, corrections))))

    def remind(self, note: Reminder) -> Forgotten:
        return self._erase(note, label_digest=note.label_digest, age=max(time.time() - note.learnt_until, 1e-3))

    def extent(self, episode_id: int) -> Selection:
        episode = self._call(self._replay, srv.ReplayEpisode.Request(id=episode_id)).episode
        seen = (optional_seconds(episode.start_time_of_day), optional_seconds(episode.end_time_of_day))
        return Selection.of_episode(episode.source, to_seconds(episode.start), to_seconds(episode.end), seen)

    def _erase(self, what: Selection | Reminder, **fields: Any) -> Forgotten:
        request = srv.Forget.Request(
            episode_id=what.episode_id or 0,
            since=time_message(what.since or 0.0),
            until=time_message(what.until or 0.0),
            source=what.source or "",
            time_of_day=what.time_of_day,
            **fields,
        )
        response = self._call(self._forget, request)
        if response.pending:
            raise ModelError(response.message)
        return forgotten_of(response)

    def _call(self, client: Any, request: Any) -> Any:
        if not self.present:
            raise ModelError(NOT_RUNNING)
        future, answered = client.call_async(request), threading.Event()
        future.add_done_callback(lambda _: answered.set())
        asked = time.monotonic()
        while not answered.wait(0.1):
            if time.monotonic() - asked > self.patience or not client.service_is_ready():
                client.remove_pending_request(future)
                raise ModelError("the episodic memory did not answer")
        response = future.result()
        if not response.success and response.message != NOTHING_FITS:
            raise ModelError(response.message)
        return response
