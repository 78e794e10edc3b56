"""Forgetting across a whole model: all of it goes, now or as soon as it can, or else none."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from gwr_ros.errors import InputError, ModelError
from gwr_ros.labels import label_key
from gwr_ros.memory.clocks import Clocks
from gwr_ros.memory.episodes import Forgotten
from gwr_ros.memory.reminders import Reminder, reminders
from gwr_ros.memory.selection import Selection
from gwr_ros.recognition.recognizer import ActionRecognizer
from gwr_ros.storage.model import Recognizer, StoredRecognizer
from gwr_ros.teaching.lesson import Lesson


class Forgetful(Protocol):
    """An episodic memory, or the way to one in another process. It raises `ModelError` if it cannot do this now."""

    def erase(self, selection: Selection, dry_run: bool = False) -> Forgotten: ...

    def extent(self, episode_id: int) -> Selection: ...


@dataclass
class Erasure:
    """What a request removed from both stores, or would."""

    selection: Selection
    dry_run: bool
    memory: Forgotten = field(default_factory=Forgotten)
    lessons: list[Lesson] = field(default_factory=list)
    """The lessons and watched stretches that go whole."""
    stripped: list[Lesson] = field(default_factory=list)
    """A person's lessons that lose only their pictures."""
    pending: list[str] = field(default_factory=list)
    """What is still stored, and why."""

    def sentences(self) -> list[str]:
        forgot, dropped = ("would forget", "would drop") if self.dry_run else ("forgot", "dropped")
        said = []
        if self.lessons and self.selection.is_whole_label:
            said.append(f"the recognizer {forgot} {self.selection.label!r}, with its {len(self.lessons)} lesson(s)")
        elif self.lessons:
            said.append(f"the recognizer {forgot} {len(self.lessons)} stretch(es) that it had only watched")
        if self.stripped:
            said.append(
                f"the recognizer {dropped} the pictures of {len(self.stripped)} lesson(s), and still knows their "
                "actions: forget a label or remove a lesson to unlearn one"
            )
        if self.memory:
            said.append(f"the memory {forgot} {self.memory}")
        return said + self.pending


def erase(model: Path, stored: StoredRecognizer | None, memory: Forgetful | None, selection: Selection) -> Erasure:
    """Raises only if nothing was forgotten, and nothing will be."""
    recognizer = stored.recognizer if stored else None
    erasure, seen = _plan(recognizer, memory, selection)
    erasure.dry_run = False
    notes = {
        "recognizer": Reminder.of("recognizer", seen) if erasure.lessons or erasure.stripped else None,
        "memory": Reminder.of("memory", selection) if erasure.memory or erasure.pending else None,
    }
    _write_all(model, [note for note in notes.values() if note])
    if stored:
        erasure.lessons, erasure.stripped = _forget(stored.recognizer, erasure, seen)
    if stored and (note := notes["recognizer"]):
        try:
            stored.save()
            note.discard(model)
        except ModelError as error:
            erasure.pending.append(f"the lessons are still on disk, and go as soon as they can: {error}")
    if memory and erasure.memory and (note := notes["memory"]):
        try:
            erasure.memory = memory.erase(selection)
            note.discard(model)
        except ModelError as error:
            erasure.pending.append(_memory_pending(error))
    return erasure


def preview(recognizer: "Recognizer | None", memory: Forgetful | None, selection: Selection) -> Erasure:
    return _plan(recognizer, memory, selection)[0]


def catch_up(stored: StoredRecognizer) -> None:
    """Do what the recognizer still had to forget. What it has learnt since stays."""
    model = stored.folder.parent
    for note in reminders(model, "recognizer"):
        recognizer = stored.recognizer
        if selection := note.selection(lesson.label for lesson in recognizer.lessons()):
            lessons = recognizer.lessons(selection.label)
            older = [lesson.id for lesson in lessons if lesson.learnt_at <= note.learnt_until]
            if not selection.is_whole_label or len(older) == len(lessons):
                _forget(recognizer, Erasure(selection, dry_run=False), selection)
            elif older:
                recognizer.unteach(*older)
        stored.save()
        note.discard(model)


def _plan(recognizer: "Recognizer | None", memory: Forgetful | None, selection: Selection) -> tuple[Erasure, Selection]:
    """What would go, and the selection as it applies to lessons, which know nothing of episodes."""
    selection.require_something()
    erasure, seen = Erasure(selection, dry_run=True), selection
    try:
        erasure.memory = memory.erase(selection, dry_run=True) if memory else Forgotten()
        if memory and erasure.memory and selection.episode_id is not None:
            seen = selection.within(memory.extent(selection.episode_id))
    except ModelError as error:
        if selection.episode_id is not None:
            raise ModelError(f"nothing was forgotten: {error}") from None
        erasure.pending.append(_memory_pending(error))
    if recognizer is not None and seen.episode_id is None:
        erasure.lessons, erasure.stripped = _forget(recognizer, erasure, seen)
    if not (erasure.memory or erasure.lessons or erasure.stripped or erasure.pending):
        unknown = f"the recognizer does not know {selection.label!r}, and " if selection.is_whole_label else ""
        raise InputError(f"{unknown}nothing in the model fits, so nothing was forgotten")
    return erasure, seen


def _forget(recognizer: Recognizer, erasure: Erasure, seen: Selection) -> tuple[list[Lesson], list[Lesson]]:
    """The lessons that go whole, and those that lose their pictures."""
    if seen.label is not None and seen.is_whole_label:
        lessons = recognizer.lessons(seen.label)
        if not erasure.dry_run:
            recognizer.forget(seen.label)
        return lessons, []
    if not isinstance(recognizer, ActionRecognizer):
        return [], []
    suspects = None if erasure.pending or not erasure.selection.has_range else erasure.memory.sources
    concerned = recognizer.forget_seen(_fitting(seen, suspects), erasure.dry_run)
    return [one for one in concerned if one.teacher == "self"], [one for one in concerned if one.teacher != "self"]


def _fitting(selection: Selection, suspects: Collection[str] | None) -> Callable[[Lesson], bool]:
    """A lesson does not say whether it was learnt live, or how fast.

    Where the memory found its source in the range, or cannot tell, either reading counts; elsewhere both must agree.
    """

    def fits(lesson: Lesson) -> bool:
        if selection.source not in (None, lesson.source) or lesson.recording is None:
            return False
        if selection.label is not None and label_key(selection.label) != label_key(lesson.label):
            return False
        start, end = lesson.recording.stamps[[0, -1]].tolist()
        learnt_end = lesson.learnt_at + np.array([end - start, 0])
        clocks = Clocks(*np.broadcast_arrays(start, end, lesson.learnt_at, learnt_end, [True, False]))
        lows, highs = selection.bounds(clocks)
        readings = (end >= lows) & (start <= highs)
        return bool(readings.any() if suspects is None or lesson.source in suspects else readings.all())

    return fits


def _write_all(model: Path, notes: list[Reminder]) -> None:
    try:
        for note in notes:
            note.write(model)
    except ModelError as error:
        for note in notes:
            note.discard(model)
        raise ModelError(f"nothing was forgotten: {error}") from None


def _memory_pending(cause: ModelError) -> str:
    return f"what the memory holds of it is still stored, and goes as soon as it can: {cause}"
