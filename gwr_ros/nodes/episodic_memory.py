"""The node that remembers the recognizer's frames as episodes, and answers questions about them."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from std_msgs.msg import Header
from std_srvs.srv import Trigger

from gwr_ros import msg, srv
from gwr_ros.compiling import announcing_compiles
from gwr_ros.errors import InputError, ModelError
from gwr_ros.frames import make_frame
from gwr_ros.labels import clean_label
from gwr_ros.memory.episodic_memory import EpisodicMemory, warm_up
from gwr_ros.memory.recall import FITS
from gwr_ros.memory.settings import MemorySettings
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.memory_link import NOTHING_FITS
from gwr_ros.nodes.messages import episode_message, jpeg_message, optional_seconds, time_message
from gwr_ros.nodes.problems import ERROR, WARN, Problem
from gwr_ros.nodes.subscription_thread import Delivery, SubscriptionThread
from gwr_ros.sources.images import decode_image
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.storage.autosave import Autosave
from gwr_ros.storage.model import memory_folder

QUEUE = 100
DEFAULT_EPISODES = 5


class EpisodicMemoryNode(ManagedNode):
    """The subscription thread observes. Recalls and saves run on the executor's."""

    SETTINGS = (MemorySettings,)

    def __init__(self, **options: Any) -> None:
        super().__init__("episodic_memory", **options)
        self.serve(srv.Recall, "recall", self._recall)
        self.serve(srv.ReplayEpisode, "replay_episode", self._replay)
        self.serve(Trigger, "memory/save", self._save)
        self.serve(srv.Forget, "memory/forget", self._forget)

    def open_store(self, model: Path) -> None:
        self._memory = EpisodicMemory(memory_folder(model), must_write=False, **self.parameters.given(MemorySettings))
        self._autosave = Autosave(self._memory, self._memory.save)
        self.parameters.show(self._memory.settings)
        with announcing_compiles(self.get_logger().info):
            warm_up()

    def close_store(self) -> None:
        self._memory.close()

    def connect(self) -> None:
        self._frames = 0
        self._interrupted = True
        self._thread = SubscriptionThread(self, self.incidents.note)
        self._thread.notes(msg.LabelSpan, "memory/taught_span", self._on_span, QUEUE)
        self._thread.stream(msg.Frame, "frames", self._on_frame, QUEUE)

    def disconnect(self) -> None:
        self._thread.close(drain_seconds=2.0)
        with suppress(ModelError):  # the diagnostics name it
            self._autosave.save()

    def tick(self) -> tuple[list[Problem], dict[str, object]]:
        with suppress(ModelError):
            self._autosave.poll()
        summary = self._memory.summary()
        problems: list[Problem] = [(WARN, summary.notice)] if summary.notice else []
        if self._autosave.error:
            problems.append((ERROR, f"episodes are not being saved: {self._autosave.error}"))
        return problems, {
            "model": self.model,
            "frames": self._frames if self.active else 0,
            "episodes": summary.episodes,
            "moments": summary.moments,
            "disk MB": f"{summary.disk_bytes / 1e6:.1f}",
            "budget used": f"{summary.fullness:.0%}",
            "dropped as redundant": summary.dropped_redundant,
            "dropped as old": summary.dropped_old,
        }

    def _on_frame(self, delivery: Delivery) -> None:
        message = delivery.message
        if message.learning:
            restart = message.restart or self._interrupted
            frame = make_frame(decode_image(message.image), to_seconds(message.header.stamp), restart)
            frame = replace(frame, source_size=(message.source_width, message.source_height))
            self._memory.observe(frame, message.source, message.action or None, message.taught)
            self._frames += 1
        self._interrupted = not message.learning

    def _on_span(self, delivery: Delivery) -> None:
        span = delivery.message
        self._memory.annotate(span.label, to_seconds(span.start), to_seconds(span.end))

    def _recall(self, request: Any, response: Any) -> str:
        stimulus = request.stimulus
        image = decode_image(stimulus) if stimulus.width or stimulus.height or len(stimulus.data) else None
        episodes = self._memory.recall(
            image=image,
            label=clean_label(request.label),
            since=optional_seconds(request.since),
            until=optional_seconds(request.until),
            max_episodes=request.max_episodes or DEFAULT_EPISODES,
        )
        response.episodes = [episode_message(episode) for episode in episodes]
        if not episodes:
            return "no episode fits" if self._memory.summary().episodes else "the memory is empty"
        if image is not None and episodes[0].score < FITS:
            return "nothing like this was seen; these episodes are the least unlike it"
        return f"found {len(episodes)}"

    def _replay(self, request: Any, response: Any) -> str:
        replay = self._memory.replay(request.id, optional_seconds(request.at))
        response.episode = episode_message(replay.episode)
        response.frames = [jpeg_message(at.picture, Header(stamp=time_message(at.stamp))) for at in replay.moments]
        return f"{len(replay.moments)} key frames"

    def _save(self, request: Any, response: Any) -> str:
        self._autosave.save()
        return f"saved the episodic memory in {self.model}"

    def _forget(self, request: Any, response: Any) -> str:
        forgotten = self._memory.forget(
            label=clean_label(request.label),
            episode_id=request.episode_id or None,
            since=optional_seconds(request.since),
            until=optional_seconds(request.until),
        )
        if not forgotten:
            raise InputError(NOTHING_FITS)
        return f"the episodic memory forgot {forgotten}"
