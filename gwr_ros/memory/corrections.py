"""Lets the remembered actions follow when lessons are renamed, removed or taught again under another name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gwr_ros.labels import label_key
from gwr_ros.memory.actions import SLIVER
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.clocks import Clocks
from gwr_ros.memory.selection import Scope, Selection
from gwr_ros.teaching.lesson import Lesson

_SAME_SESSION = 300.0
"""Seconds by which the two stores may differ on when they learnt the same frames."""


@dataclass(frozen=True)
class Correction:
    label: str
    new_label: str | None
    """None removes the actions."""
    whole_label: bool = False
    """Whether it is about recognised actions too, wherever they are. Otherwise the rest describes one lesson."""
    source: str = ""
    track: int = 0
    start: float = 0.0
    end: float = 0.0
    learnt_at: float = 0.0


def after_edit(before: Sequence[Lesson], after: Sequence[Lesson]) -> list[Correction]:
    """From a model's lessons before and after some were removed or renamed."""
    names, known = {lesson.id: lesson.label for lesson in after}, {lesson.label for lesson in after}
    changed = [lesson for lesson in before if lesson.teacher == "person" and names.get(lesson.id) != lesson.label]
    corrections = [_of(lesson, names.get(lesson.id)) for lesson in changed if lesson.recording is not None]
    for label in {lesson.label for lesson in changed} - known:
        heirs = {names.get(lesson.id) for lesson in changed if lesson.label == label}
        if len(heirs) == 1 and None not in heirs:
            corrections.append(Correction(label, heirs.pop(), whole_label=True))
    return corrections


def after_teaching(before: Sequence[Lesson], after: Sequence[Lesson]) -> Iterator[Correction]:
    """From the lessons before and after more were given, some of which may have taken over the frames of others.

    The memory saw those frames again, with their new label, so the former action only goes.
    """
    old, seconds = {lesson.id for lesson in before}, {lesson.id: lesson.seconds for lesson in after}
    new = [lesson for lesson in after if lesson.id not in old and lesson.teacher == "person"]
    for loser in before:
        if loser.teacher == "person" and loser.recording is not None and seconds.get(loser.id) != loser.seconds:
            lost = _of(loser, None)
            for taken in (_of(winner, None) for winner in new if winner.source == loser.source):
                start, end = max(lost.start, taken.start), min(lost.end, taken.end)
                if start < end and taken.label != lost.label:
                    yield replace(lost, start=start, end=end)


def apply(catalogue: Catalogue, correction: Correction) -> None:
    """The catalogue's orphans are for the caller to drop."""
    actions, label = catalogue.actions, correction.new_label
    if correction.whole_label and label is not None:
        rows, _ = Scope(catalogue, Selection(correction.label)).actions()
        if label_key(label) == label_key(correction.label):
            catalogue.spellings[label_key(label)] = label
        for row in rows.tolist():
            actions.set(row, label=catalogue.spelling(label))
        return
    selection = Selection(correction.label, correction.start, correction.end, correction.source)
    rows, owners = Scope(catalogue, selection, exact_source=True).actions()
    # The same stamps come again with the same file, and after each boot.
    apart = np.abs(Clocks.of(catalogue.episodes, owners).learnt(correction.start) - correction.learnt_at)
    apart[~actions["taught"][rows] | ~np.isin(actions["track"][rows], (0, correction.track))] = np.inf
    if apart.min(initial=np.inf) > _SAME_SESSION:
        return
    streams = catalogue.episodes["stream"][owners]
    for action in [actions.get(row) for row in rows[np.isfinite(apart) & (streams == streams[apart.argmin()])]]:
        row = actions.find(action["id"])
        assert row is not None
        start, end = max(action["start"], correction.start), min(action["end"], correction.end)
        if label is not None and max(start - action["start"], action["end"] - end) < SLIVER[True]:
            actions.set(row, label=catalogue.spelling(label))
            continue
        catalogue.carve(np.array([row]), start, end, SLIVER[True])
        if label is not None:
            actions.add(**{**action, "label": catalogue.spelling(label), "start": start, "end": end})


def _of(lesson: Lesson, new_label: str | None) -> Correction:
    assert lesson.recording is not None
    start, end = lesson.recording.stamps[[0, -1]].tolist()
    return Correction(lesson.label, new_label, False, lesson.source, lesson.track, start, end, lesson.learnt_at)
