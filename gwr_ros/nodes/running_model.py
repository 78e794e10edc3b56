"""A node's open model: its pipeline, its saves, and the thread that keeps its networks up to date."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gwr_ros.errors import ModelError
from gwr_ros.memory.corrections import Correction, after_edit
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.problems import ERROR, WARN, Problem
from gwr_ros.nodes.right_of_way import RightOfWay
from gwr_ros.pipeline import Memory, Pipeline
from gwr_ros.storage.files import sync_folder
from gwr_ros.storage.model import StoredRecognizer
from gwr_ros.teaching.learner import FROZEN
from gwr_ros.teaching.lesson import Lesson

LEARNING_OFF = "learning-off"
"""An empty file, since that can be made even on a full disk."""
_EFFECT_SECONDS = 1.5


class RunningModel:
    """Lives from configuring to cleaning up."""

    def __init__(
        self, node: ManagedNode, stored: StoredRecognizer, memory: Memory | None, learning: bool | None
    ) -> None:
        """Without `learning`, that switch is as it was left."""
        self._node, self.stored, self.recognizer = node, stored, stored.recognizer
        self.pipeline = Pipeline(self.recognizer, memory)
        self.last_lesson = ""
        self.right_of_way = RightOfWay()
        self.correct_memory: Callable[[list[Correction]], None] = lambda _: None
        self._opened = time.time_ns() // 1000
        self._upkeep = node.worker.submit(lambda: None)
        self._has_work, self._closing = threading.Event(), False
        with suppress(ModelError):  # the diagnostics name it
            self._switch_learning(not (stored.folder / LEARNING_OFF).exists() if learning is None else learning)
        self._thread = threading.Thread(target=self._consolidate, name=f"{node.get_name()} networks")
        self._thread.start()
        self.wake()

    @property
    def revision(self) -> int:
        """Goes on rising across restarts."""
        return self._opened + self.recognizer.revision

    @property
    def obstacle(self) -> str:
        """Why nothing can be taught now; empty if it can."""
        return "learning is off" if not self.pipeline.learning else FROZEN if self.recognizer.settings.freeze else ""

    @property
    def rebuilding(self) -> bool:
        """Whether the networks have yet to catch up with the lessons."""
        return self.recognizer.rebuilding or self.recognizer.behind

    def reconfigure(self, changes: dict[str, Any]) -> None:
        if settings := {name: value for name, value in changes.items() if name != "learning"}:
            self.recognizer.configure(**settings)
            self.wake()
        if "learning" in changes:
            self._switch_learning(changes["learning"])
        if settings:
            self.stored.save(sparing=True)

    def wake(self) -> None:
        """Call it after whatever may have left slow work to do."""
        if self.recognizer.consolidation_due:
            self._has_work.set()

    def commit_correction(self, done: str, before: list[Lesson]) -> str:
        """`commit` the removal or renaming of some of these lessons, and let the memory's actions follow."""
        self.commit(done)
        try:
            self.correct_memory(after_edit(before, self.recognizer.lessons()))
        except ModelError as error:
            return f"{done}; the memory's actions keep their old names: {error}"
        return done

    def commit(self, done: str) -> str:
        """On a worker, after a change: save it, and give it a moment to take effect. `done` says what it was."""
        self.wake()
        deadline = time.monotonic() + _EFFECT_SECONDS
        try:
            self.stored.save(sparing=True)
        except ModelError as error:
            raise ModelError(f"{done}, but that is not saved yet: {error}") from None
        while self.recognizer.behind and time.monotonic() < deadline:
            time.sleep(0.02)
        return done

    def tick(self) -> list[Problem]:
        self.wake()
        if self._upkeep.done():
            self._upkeep = self._node.worker.submit(self._keep_up)
        problems: list[Problem] = [(WARN, self.stored.notice)] if self.stored.notice else []
        if error := self.stored.autosave.error:
            problems.append((ERROR, f"what is learnt is not being saved: {error}"))
        return problems

    def log_lessons(self) -> None:
        for report in self.recognizer.take_reports():
            self.last_lesson = report.message
            if report.lesson is None or report.remark:
                self._node.get_logger().warning(report.message)
            else:
                self._node.get_logger().info(report.message)

    def close(self) -> None:
        self._closing = True
        self._has_work.set()
        self._thread.join()
        self.stored.close()

    def _switch_learning(self, on: bool) -> None:
        self.pipeline.learning = on
        marker = self.stored.folder / LEARNING_OFF
        try:
            if marker.exists() == on:
                marker.unlink() if on else marker.touch(0o600)
                sync_folder(marker.parent)
        except OSError as error:
            raise ModelError(f"cannot write {marker}: {error.strerror}") from None

    def _keep_up(self) -> None:
        self.log_lessons()
        with suppress(ModelError):
            self.stored.autosave.poll()

    def _consolidate(self) -> None:
        while not self._closing:
            self._has_work.wait()
            self._has_work.clear()
            try:
                while self.recognizer.consolidation_due and not self._closing:
                    self.right_of_way.give_way()
                    self.recognizer.consolidate()
            except Exception as error:
                self._node.incidents.note(error)
