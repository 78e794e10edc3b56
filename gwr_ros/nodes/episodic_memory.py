"""The node that remembers the recognizer's frames as episodes, and answers questions about them."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from std_srvs.srv import Trigger

from gwr_ros import msg, srv
from gwr_ros.compiling import announcing_compiles
from gwr_ros.errors import InputError, ModelError
from gwr_ros.frames import FRAME_PERIOD, Doing, Frame, make_frame
from gwr_ros.labels import label_key
from gwr_ros.memory.episodic_memory import EpisodicMemory, warm_up
from gwr_ros.memory.recall import FITS
from gwr_ros.memory.reminders import Reminder
from gwr_ros.memory.selection import Selection
from gwr_ros.memory.settings import MemorySettings
from gwr_ros.nodes.handover import find_handover
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.memory_link import NOTHING_FITS
from gwr_ros.nodes.memory_messages import (
    correction_of,
    episode_message,
    frame_messages,
    occurrence_message,
    report_forgotten,
    selection_of,
)
from gwr_ros.nodes.messages import optional_seconds, time_message
from gwr_ros.nodes.problems import ERROR, WARN, Problem
from gwr_ros.nodes.subscription_thread import Delivery, SubscriptionThread
from gwr_ros.privacy import PrivacySettings
from gwr_ros.sources.images import decode_image
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.storage.autosave import Autosave
from gwr_ros.storage.model import memory_folder

QUEUE = 100
DEFAULT_EPISODES, DEFAULT_ACTIONS = 5, 20
_OVERTAKING_SECONDS = 2.0
_ECHO_SECONDS = 2.0
"""For so long after a label is forgotten, frames that were under way may still carry it."""


class EpisodicMemoryNode(ManagedNode):
    """The thread that brings the frames observes them. Services and saves run on the worker."""

    SETTINGS = (MemorySettings,)
    RECONFIGURABLE = tuple(PrivacySettings.declarations())

    def __init__(self, **options: Any) -> None:
        super().__init__("episodic_memory", **options)
        self._echoes: dict[str, float] = {}
        self._input = ExitStack()
        self._spans: deque[Delivery] = deque(maxlen=QUEUE)
        self._stamp = -math.inf
        self._frames, self._interrupted = 0, True
        self._serve(srv.Recall, "recall", self._recall)
        self._serve(srv.RecallActions, "recall_actions", self._recall_actions)
        self._serve(srv.Timeline, "timeline", self._timeline)
        self._serve(srv.ReplayEpisode, "replay_episode", self._replay_episode)
        self._serve(srv.ReplayAction, "replay_action", self._replay_action)
        self._serve(Trigger, "memory/save", self._save)
        self._serve(srv.Forget, "memory/forget", self._forget)
        self._serve(srv.CorrectActions, "memory/correct", self._correct)

    def open_store(self, model: Path) -> None:
        self._memory = EpisodicMemory(memory_folder(model), must_write=False, **self.parameters.given(MemorySettings))
        self._autosave = Autosave(self._memory, self._memory.save_routinely)
        self._saving = self.worker.submit(lambda: None)
        self.parameters.show(self._memory.settings)
        self._announce_pictures()
        with announcing_compiles(self.get_logger().info):
            warm_up(self._memory.settings.memory_preset)

    def close_store(self) -> None:
        self._memory.close()

    def connect(self) -> None:
        self._interrupted = True
        if handover := find_handover(self):
            handover.attach(self)
            self._input.callback(handover.attach, None)
        else:
            thread = SubscriptionThread(self, self.incidents.note)
            self._input.callback(thread.close, drain_seconds=2.0)
            thread.notes(msg.Occurrence, "memory/taught_span", self._on_span, QUEUE)
            thread.stream(msg.Frame, "frames", self._on_frame, QUEUE)

    def disconnect(self) -> None:
        self._input.close()
        with suppress(ModelError):  # the diagnostics name it
            self._memory.save()

    def observe(self, frame: Frame, source: str, doings: Sequence[Doing], learning: bool, arrival: float) -> None:
        if learning:
            frame = replace(frame, restart=True) if self._interrupted else frame
            self._memory.observe(frame, source, [self._without_echo(doing) for doing in doings], arrival=arrival)
            self._frames += 1
        self._interrupted = not learning

    def annotate(self, label: str, start: float, end: float, track: int) -> None:
        self._memory.annotate(label, start, end, track or None)

    def reconfigure(self, changes: dict[str, Any]) -> None:
        try:
            self._memory.configure(**changes)
        finally:
            self._announce_pictures()

    def tick(self) -> tuple[list[Problem], dict[str, object]]:
        summary, settings = self._memory.summary(), self._memory.settings
        if self._saving.done() and (self._autosave.due or summary.save_error):
            self._saving = self.worker.submit(self._save_routinely)
        problems: list[Problem] = [(WARN, summary.notice)] if summary.notice else []
        if summary.save_error:
            problems.append((ERROR, f"episodes are not being saved: {summary.save_error}"))
        return problems, {
            "model": self._folder.parent,
            "store_pictures": settings.store_pictures,
            "picture_days": settings.picture_days,
            "frames": self._frames if self.active else 0,
            "episodes": summary.episodes,
            "moments": summary.moments,
            "disk MB": f"{summary.disk_bytes / 1e6:.1f}",
            "budget used": f"{summary.fullness:.0%}",
            "dropped as redundant": summary.dropped_redundant,
            "dropped as old": summary.dropped_old,
            "erasures": summary.erasures,
        }

    @property
    def _folder(self) -> Path:
        return self._memory.folder or memory_folder(self.model)

    def _serve(self, kind: type, name: str, handler: Callable[[Any, Any], str]) -> None:
        self.serve(kind, name, lambda request, response: self.worker.run(handler, request, response))

    def _announce_pictures(self) -> None:
        self.get_logger().info(self._memory.settings.describe_pictures(self._folder))

    def _save_routinely(self) -> None:
        with suppress(ModelError):  # the diagnostics name it
            self._autosave.save()

    def _on_frame(self, delivery: Delivery) -> None:
        message = delivery.message
        frame = make_frame(decode_image(message.image), to_seconds(message.header.stamp), message.restart)
        doings = [
            Doing(
                one.track,
                (one.box.x_offset, one.box.y_offset, one.box.width, one.box.height),
                one.action or None,
                one.taught,
            )
            for one in message.actors
        ]
        self.observe(frame, message.source, doings, message.learning, delivery.arrival)
        # A late label may have overtaken the frames that it is about.
        while self._spans and delivery.arrival - self._spans[0].arrival > _OVERTAKING_SECONDS:
            self._spans.popleft()
        for span in self._spans:
            if self._stamp < to_seconds(span.message.end) - FRAME_PERIOD / 2 <= frame.stamp:
                self._annotate(span.message)
        self._stamp = frame.stamp

    def _without_echo(self, doing: Doing) -> Doing:
        if doing.action and not doing.taught and time.monotonic() < self._echoes.get(label_key(doing.action), 0):
            return replace(doing, action=None)
        return doing

    def _on_span(self, delivery: Delivery) -> None:
        self._spans.append(delivery)
        self._annotate(delivery.message)

    def _annotate(self, span: Any) -> None:
        self.annotate(span.label, to_seconds(span.start), to_seconds(span.end), span.track)

    def _recall(self, request: Any, response: Any) -> str:
        stimulus, cues = request.stimulus, selection_of(request)
        image = decode_image(stimulus) if stimulus.width or stimulus.height or len(stimulus.data) else None
        count = request.max_episodes or DEFAULT_EPISODES
        episodes = self._memory.recall(
            image, cues.label, cues.since, cues.until, count, cues.source, time_of_day=cues.time_of_day
        )
        response.episodes = [episode_message(episode) for episode in episodes]
        response.total = self._memory.count_episodes(cues)
        if not episodes:
            return "no episode fits" if self._memory.summary().episodes else "the memory is empty"
        if image is not None and episodes[0].score < FITS:
            return "nothing like this was seen; these episodes are the least unlike it"
        return _found(len(episodes), response.total)

    def _recall_actions(self, request: Any, response: Any) -> str:
        found = self._memory.select_actions(
            selection_of(request), request.max_actions or DEFAULT_ACTIONS, request.offset
        )
        response.actions, response.total = [occurrence_message(action) for action in found.actions], found.total
        return _found(len(found.actions), found.total) if found.total else "no action fits"

    def _timeline(self, request: Any, response: Any) -> str:
        timeline = self._memory.timeline(optional_seconds(request.since), optional_seconds(request.until))
        response.episodes = [episode_message(episode) for episode in timeline.episodes]
        response.actions = [occurrence_message(action) for action in timeline.occurrences.actions]
        response.total_episodes, response.total_actions = timeline.total_episodes, timeline.occurrences.total
        response.earliest, response.latest = (time_message(end or 0.0) for end in (timeline.earliest, timeline.latest))
        response.erasures, response.folder = self._memory.summary().erasures, str(self._folder)
        settings = self._memory.settings
        response.store_pictures, response.picture_days = settings.store_pictures, float(settings.picture_days)
        return f"{response.total_episodes} episodes and {response.total_actions} actions"

    def _replay_episode(self, request: Any, response: Any) -> str:
        replay = self._memory.replay(request.id, optional_seconds(request.at))
        response.episode, response.frames = episode_message(replay.episode), frame_messages(replay.moments)
        return f"{len(replay.moments)} key frames"

    def _replay_action(self, request: Any, response: Any) -> str:
        replay = self._memory.replay_action(request.id)
        response.action, response.frames = occurrence_message(replay.episode.actions[0]), frame_messages(replay.moments)
        return f"{len(replay.moments)} frames"

    def _save(self, request: Any, response: Any) -> str:
        self._memory.save()
        return f"saved the episodic memory in {self._folder.parent}"

    def _correct(self, request: Any, response: Any) -> str:
        self._memory.correct(map(correction_of, request.corrections))
        return "the actions follow their lessons"

    def _forget(self, request: Any, response: Any) -> str:
        selection = self._selection_to_forget(request)
        if selection and selection.is_whole_label and not request.dry_run and not request.age:
            self._echoes = {label_key(str(selection.label)): time.monotonic() + _ECHO_SECONDS}
        forgotten = self._memory.remove(selection, request.dry_run) if selection else None
        if forgotten:
            report_forgotten(forgotten, response)
        try:
            # Even if nothing fits any more: the same request may have found the disk full before.
            if not request.dry_run:
                self._memory.save()
        except ModelError as error:
            response.pending = True
            return str(error)
        if not forgotten:
            raise InputError(NOTHING_FITS)
        return f"the episodic memory {'would forget' if request.dry_run else 'forgot'} {forgotten}"

    def _selection_to_forget(self, request: Any) -> Selection | None:
        cues = selection_of(request)
        if not (request.age or request.label_digest):
            return cues
        note = Reminder.of("memory", replace(cues, learnt=(-math.inf, time.time() - request.age)))
        note = replace(note, label_digest=request.label_digest or note.label_digest)
        return note.selection(self._memory.summary().labels)


def _found(count: int, total: int) -> str:
    return f"found {total}" + (f", of which these are {count}" if count < total else "")
