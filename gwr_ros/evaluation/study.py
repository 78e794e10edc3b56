"""What the protocols of one run share: the folds, the front end's output, and the models taught on clean clips."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from gwr_ros.arrays import State
from gwr_ros.errors import InputError
from gwr_ros.evaluation.cache import cached
from gwr_ros.evaluation.masks import masks_of
from gwr_ros.evaluation.scores import ScoredClip
from gwr_ros.evaluation.splits import Fold
from gwr_ros.evaluation.staging import Staging
from gwr_ros.evaluation.takes import Take, observe
from gwr_ros.evaluation.trials import Exam, Marks, Stage, Teaching, Trial
from gwr_ros.evaluation.workers import run_all
from gwr_ros.pipeline import Pipeline
from gwr_ros.recognition.calibration import CALIBRATION_FILE, load_calibration
from gwr_ros.recognition.hierarchy import RobotHierarchy
from gwr_ros.sources import Clip

T = TypeVar("T")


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
    sampled: bool = False
    """Whether protocols with many turns test only a share of the clips in each."""
    cache: Path | None = None
    model: State | None = None
    """An existing model, to be scored in place of one that the folds teach."""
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

    def untaught(self, fold: Fold) -> list[str]:
        """The classes that this fold tests although its model does not know them."""
        known = () if self.model is None else self.pipeline(0).recognizer.labels
        return [label for label in fold.untaught if label not in known]

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that no protocol's figures depend on which ran before it."""
        return np.random.default_rng(self.seed)

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return [items[index] for index in self.rng().permutation(len(items))]

    def takes(self, clips: Sequence[Clip], condition: str = "clean") -> list[Take]:
        return self.takes_of_each([clips], condition)[0]

    def takes_of_each(self, groups: Sequence[Sequence[Clip]], condition: str = "clean") -> list[list[Take]]:
        """Only clean takes are kept: they are the ones that are needed again."""
        known = self._clean_takes if condition == "clean" else {}
        new = list(dict.fromkeys(clip for clips in groups for clip in clips if clip not in known))
        jobs = [partial(observe, clip, self.staging(condition, clip.subject)) for clip in new]
        known.update(zip(new, self.see(jobs, f"seeing, {condition}"), strict=True))
        return [[known[clip] for clip in clips] for clips in groups]

    def see(self, jobs: Sequence[partial[T]], description: str) -> list[T]:
        """Run jobs of the front end, whose first argument is a clip or several, through the cache if there is one."""
        if self.cache is None:
            return run_all(jobs, description)
        return run_all([partial(cached, job, self.cache) for job in jobs], description)

    def share_of(self, items: Sequence[T], turn: int, turns: int) -> Sequence[T]:
        """All of them; or, if `sampled`, this turn's part, so that the turns together use each once."""
        return items[turn % turns :: turns] if self.sampled else items

    def teaching(self, takes: Sequence[Take], labels: Sequence[Sequence[str | None]] | None = None) -> Teaching:
        return Teaching(takes, labels, self.epochs)

    def trial(self, *course: Stage, start: State | None = None, **settings: Any) -> Trial:
        return Trial(course, self.features, {**self.settings, **settings}, start)

    def teach_and_test(self, folds: Sequence[Fold], description: str, **settings: Any) -> list[Marks]:
        """Each fold's marks, from a model of its own."""
        trials = [self.trial(self.teaching(self.takes(f.teach)), Exam(self.takes(f.test)), **settings) for f in folds]
        return [marks[0] for marks in run(trials, description)]

    @cached_property
    def models(self) -> list[State]:
        """Of each fold, taught its clean clips."""
        if self.model is not None:
            return [self.model] * len(self.folds)
        lessons = self.takes_of_each([fold.teach for fold in self.folds])
        return run_all([self.trial(self.teaching(takes)).model for takes in lessons], "teaching")

    def pipeline(self, fold: int) -> Pipeline:
        """With that fold's model, and learning off."""
        return self.trial(start=self.models[fold]).pipeline()

    def examine(
        self, takes_of_folds: Sequence[Sequence[Take]], description: str, unbroken: bool = False
    ) -> list[Marks]:
        """Test each fold's model on its own takes."""
        exams = [Exam(takes, unbroken) for takes in takes_of_folds]
        trials = [self.trial(exam, start=model) for exam, model in zip(exams, self.models, strict=True)]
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


def fitted_without(dataset: str) -> partial[RobotHierarchy]:
    """The default hierarchy, with a calibration in which this dataset had no part."""
    fits = json.loads(CALIBRATION_FILE.read_text())["without"]
    if dataset not in fits:
        raise InputError(f"the calibration was fitted on {', '.join(fits)}, and so never on {dataset!r}")
    return partial(RobotHierarchy, calibration=load_calibration(dataset))


def run(trials: Iterable[Trial], description: str) -> list[list[Any]]:
    return run_all([trial.marks for trial in trials], description)


def pooled(marks: Iterable[Marks]) -> list[ScoredClip]:
    return [one for exam in marks for one in exam.scored]
