"""What the protocols of one run share: the folds, the front end's output, and the models taught on clean clips."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from gwr_ros.arrays import State
from gwr_ros.evaluation.masks import masks_of
from gwr_ros.evaluation.scores import ScoredClip
from gwr_ros.evaluation.splits import Fold
from gwr_ros.evaluation.staging import Staging
from gwr_ros.evaluation.takes import Take, observe
from gwr_ros.evaluation.trials import Exam, Marks, Teaching, Trial
from gwr_ros.evaluation.workers import run_all
from gwr_ros.sources import Clip


@dataclass
class Study:
    clips: Sequence[Clip]
    """Class after class."""
    folds: Sequence[Fold]
    settings: Mapping[str, Any] = field(default_factory=dict)
    epochs: int = 1
    seed: int = 0
    rooms: Sequence[Path] = ()
    empty_clips: Sequence[Clip] = ()
    other_clips: Sequence[Clip] = ()
    other_minutes: float = 60.0
    clips_a_class: int = 1
    _clean_takes: dict[Clip, Take] = field(default_factory=dict, init=False)

    @property
    def features(self) -> bool:
        return self.clips[0].has_features

    @cached_property
    def classes(self) -> list[str]:
        tested = [clip for fold in self.folds for clip in fold.test]
        return list(dict.fromkeys(clip.label for clip in (*self.clips, *tested) if clip.label))

    @cached_property
    def has_masks(self) -> bool:
        return all(masks_of(clip.path) is not None for fold in self.folds for clip in fold.test)

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that no protocol's figures depend on which ran before it."""
        return np.random.default_rng(self.seed)

    def takes(self, clips: Sequence[Clip], condition: str = "clean") -> list[Take]:
        return self.takes_of_each([clips], condition)[0]

    def takes_of_each(self, groups: Sequence[Sequence[Clip]], condition: str = "clean") -> list[list[Take]]:
        """Only clean takes are kept: they are the ones that are needed again."""
        known = self._clean_takes if condition == "clean" else {}
        new = list(dict.fromkeys(clip for clips in groups for clip in clips if clip not in known))
        jobs = [partial(observe, clip, self.staging(condition, clip.subject)) for clip in new]
        known.update(zip(new, run_all(jobs, f"watching, {condition}"), strict=True))
        return [[known[clip] for clip in clips] for clips in groups]

    def teaching(self, takes: Sequence[Take], labels: Sequence[Sequence[str | None]] | None = None) -> Teaching:
        return Teaching(takes, labels, self.epochs)

    def trial(self, *course: Teaching | Exam, start: State | None = None, **settings: Any) -> Trial:
        return Trial(course, self.features, {**self.settings, **settings}, start)

    def teach_and_test(self, folds: Sequence[Fold], description: str, **settings: Any) -> list[Marks]:
        """Each fold's marks, from a model of its own."""
        trials = [self.trial(self.teaching(self.takes(f.teach)), Exam(self.takes(f.test)), **settings) for f in folds]
        return [marks[0] for marks in run(trials, description)]

    @cached_property
    def models(self) -> list[State]:
        """Of each fold, taught its clean clips."""
        lessons = self.takes_of_each([fold.teach for fold in self.folds])
        return run_all([self.trial(self.teaching(takes)).model for takes in lessons], "teaching")

    def examine(self, takes_of_folds: Sequence[Sequence[Take]], description: str) -> list[Marks]:
        """Test each fold's model on its own takes."""
        trials = [self.trial(Exam(takes), start=m) for takes, m in zip(takes_of_folds, self.models, strict=True)]
        return [marks[0] for marks in run(trials, f"testing, {description}")]

    def marks_under(self, condition: str) -> list[Marks]:
        return self.examine(self.takes_of_each([fold.test for fold in self.folds], condition), condition)

    @cached_property
    def clean_marks(self) -> list[Marks]:
        return self.marks_under("clean")

    @property
    def clean(self) -> list[ScoredClip]:
        return pooled(self.clean_marks)

    def staging(self, condition: str = "clean", subject: str | None = None) -> Staging:
        others = self.clips if condition == "passer" else ()
        walks = [clip for clip in others if clip.label == "walk" and clip.subject != subject]
        passer = walks[self.rng().integers(len(walks))] if walks else None
        return Staging(condition, self.seed, self.rooms, passer, keep_pictures=self.settings.get("preset") == "paper")


def run(trials: Iterable[Trial], description: str) -> list[list[Marks]]:
    return run_all([trial.marks for trial in trials], description)


def pooled(marks: Iterable[Marks]) -> list[ScoredClip]:
    return [one for one in marks for one in one.scored]
