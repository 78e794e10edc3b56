"""The recognizer's `save` and `forget`, which reach both stores of a model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from std_srvs.srv import Trigger

from gwr_ros.errors import ModelError
from gwr_ros.memory.corrections import Correction
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.memory.erasure import Erasure, catch_up, erase, preview
from gwr_ros.memory.reminders import reminders
from gwr_ros.memory.selection import Selection
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.memory_link import MemoryLink
from gwr_ros.nodes.memory_messages import report_forgotten, selection_of
from gwr_ros.nodes.problems import WARN, Problem
from gwr_ros.nodes.running_model import RunningModel
from gwr_ros.nodes.worker import Worker
from gwr_ros.srv import Forget
from gwr_ros.storage.model import memory_folder


class MemoryServices:
    """They have a worker of their own, so that a memory that does not answer holds up no lesson."""

    def __init__(self, node: ManagedNode, link: MemoryLink, model: Callable[[], RunningModel]) -> None:
        self._link, self._model = link, model
        self._worker = Worker(node, "memory", node.incidents.note)
        self._catching_up = self._worker.submit(lambda: None)
        node.serve(Trigger, "save", lambda request, response: self._worker.run(self._save))
        node.serve(Forget, "forget", lambda request, response: self._worker.run(self._forget, request, response))

    def tick(self) -> list[Problem]:
        folder = self._model().stored.folder.parent
        for_memory = reminders(folder, "memory")
        if self._catching_up.done() and (reminders(folder, "recognizer") or (for_memory and self._link.present)):
            self._catching_up = self._worker.submit(self._catch_up, self._model())
        if self._link.present or not self._link.seen:
            return []
        waiting = f"; {len(for_memory)} request(s) to forget wait for it" if for_memory else ""
        return [(WARN, f"the episodic memory is gone; recognition goes on{waiting}")]

    def correct(self, corrections: list[Correction]) -> None:
        """For a worker thread."""
        with self._memory() as memory:
            if corrections and (memory is not self._link or self._link.seen):
                memory.correct(corrections)

    def drain(self) -> None:
        """The executor's thread waits here, and so can bring no answer from the memory."""
        patience, self._link.patience = self._link.patience, 0.0
        self._worker.drain()
        self._link.patience = patience

    def _save(self) -> str:
        stored = self._model().stored
        stored.save()
        done = f"saved the recognizer in {stored.folder.parent}"
        if not self._link.present and not self._link.seen:
            return f"{done}; no episodic memory is running"
        try:
            return f"{done}; {self._link.save()}"
        except ModelError as error:
            raise ModelError(f"{done}, but {error}") from None

    def _forget(self, request: Any, response: Any) -> str:
        erasure = self._erase(self._model(), selection_of(request), request.dry_run)
        report_forgotten(erasure.memory, response)
        response.lessons, response.lessons_without_pictures = len(erasure.lessons), len(erasure.stripped)
        response.pending = bool(erasure.pending)
        return "; ".join(erasure.sentences())

    def _erase(self, model: RunningModel, selection: Selection, dry_run: bool) -> Erasure:
        with self._memory(read_only=dry_run) as memory:
            if dry_run:
                return preview(model.recognizer, memory, selection)
            erasure = erase(model.stored.folder.parent, model.stored, memory, selection)
        model.wake()
        return erasure

    @contextmanager
    def _memory(self, read_only: bool = False) -> Iterator[MemoryLink | EpisodicMemory]:
        """The memory's node or, while that is down, its folder if it is on this machine and free."""
        folder, opened = memory_folder(self._model().stored.folder.parent), None
        if not self._link.present and folder.exists():
            with suppress(ModelError):
                opened = EpisodicMemory(folder, read_only=read_only)
        try:
            yield opened or self._link
        finally:
            if opened:
                with suppress(ModelError):  # a save that fails has been named already
                    opened.close()

    def _catch_up(self, model: RunningModel) -> None:
        folder = model.stored.folder.parent
        with suppress(ModelError):  # the next tick tries again
            catch_up(model.stored)
        with suppress(ModelError):
            for note in reminders(folder, "memory"):
                self._link.remind(note)
                note.discard(folder)
