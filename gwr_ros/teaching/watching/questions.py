"""Groups the actions that nobody has named, and that keep coming back."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gwr_ros.errors import InputError
from gwr_ros.teaching.lesson import UNNAMED, Lesson
from gwr_ros.teaching.lesson_book import LessonBook
from gwr_ros.teaching.watching.opinions import Judged, groups, likeness

MAX_QUESTIONS = 50
_LEAST_COUNT = 2
_UNSURE = 0.5
"""Of the novelty threshold. A recurring action that only just passes for a known one is often another."""
_IGNORED_EXAMPLES = 4
_SAME_DOING = 0.45
"""Seconds between two stretches that were cut from one doing."""


@dataclass(frozen=True)
class Question:
    """A group of like, recurring actions that nobody has named."""

    id: str
    count: int
    """How often it was seen. The stretches of one long doing count once."""
    examples: tuple[Lesson, ...]
    """Most typical first."""


def ask(stretches: Judged, threshold: float) -> list[Question]:
    """Most useful first: what was seen often, in ways that are alike, and is least known.

    A group is not asked about if most of it is plainly recognised, or if it holds something that a person has ignored.
    """
    if not stretches:
        return []
    lessons, opinions = zip(*stretches, strict=True)
    alike, novelties, ranked = likeness(opinions), np.array([opinion.novelty for opinion in opinions]), []
    for rows in groups(alike):
        typical = alike[np.ix_(rows, rows)].mean(axis=1)
        examples = tuple(lessons[row] for row in rows[np.argsort(-typical, kind="stable")])
        count, novelty = _doings(examples), float(np.median(novelties[rows]))
        if count >= _LEAST_COUNT and novelty > _UNSURE * threshold and all(one.teacher == "self" for one in examples):
            ranked.append((count * typical.mean() * novelty, Question(lessons[rows[0]].id, count, examples)))
    return [question for _, question in sorted(ranked, key=lambda entry: -entry[0])[:MAX_QUESTIONS]]


def _doings(stretches: Sequence[Lesson]) -> int:
    def follows(later: Lesson, earlier: Lesson) -> bool:
        return (later.source, later.track) == (
            earlier.source,
            earlier.track,
        ) and 0 < later.start - earlier.end < _SAME_DOING

    return sum(not any(follows(stretch, other) for other in stretches) for stretch in stretches)


def answered(
    question: Question, book: LessonBook, label: str | None, without: Sequence[str]
) -> tuple[list[Lesson], list[Lesson]]:
    """The examples that an answer covers, and the lessons that they become. Without a label, a few are background."""
    for stranger in set(without) - {example.id for example in question.examples}:
        raise InputError(f"question {question.id} has no example {stranger!r}")
    held = filter(None, (book.get(example.id) for example in question.examples if example.id not in without))
    examples = [one for one in held if one.teacher == "self"]
    if not examples:
        raise InputError(f"question {question.id} has no example left; it may have been answered")
    kept, now = examples if label else examples[:_IGNORED_EXAMPLES], time.time()
    return examples, [
        replace(one, label=label or UNNAMED, teacher="person", given_at=now, background=not label, basis=())
        for one in kept
    ]
