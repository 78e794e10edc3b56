"""The cases that the calibration is fitted to: models taught in several ways, and what they read in other clips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from gwr_ros.frames import WINDOW_FRAMES
from gwr_ros.networks.linear_discriminant import scatter_of
from gwr_ros.networks.mirrored import facing_alike
from gwr_ros.networks.vocabulary import UNLABELLED
from gwr_ros.recognition.calibration import Evidence
from gwr_ros.recognition.encoder import Encoder, Encoding
from gwr_ros.recognition.hierarchy import RobotHierarchy
from gwr_ros.recognition.inherited import LESSON_FRAMES, InheritedLabels
from gwr_ros.recognition.priors import load_priors
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.recognition.tally import Tally
from gwr_ros.teaching.codecs import CellCodec
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.recording import Recording
from gwr_ros.vision.percept import Percept

_WINDOW_STRIDE = 3
_SHOWINGS, _STRANGERS, _FOREIGNERS = 8, 40, 40
"""Models that are shown each action once, and the clips from the same and from other datasets that each one sees."""


@dataclass(frozen=True, eq=False)
class Showing:
    """One clip of a dataset, as the front end saw its main actor."""

    dataset: str
    label: str
    subject: str
    fold: int
    lesson: Lesson
    percepts: list[Percept]
    encodings: list[Encoding]

    @classmethod
    def of(cls, dataset: str, label: str, subject: str, fold: int, percepts: list[Percept]) -> "Showing":
        codec, encoder = CellCodec(store_pictures=True), Encoder(load_priors(), RecognizerSettings().g1_neurons)
        recording = Recording.of([codec.sample(percept) for percept in percepts], codec.fingerprint)
        encodings = list(encoder.encode_all(percepts))
        return cls(dataset, label, subject, fold, Lesson(label, recording=recording), percepts, encodings)


class Course(Enum):
    MANY = auto()
    """Many people showed all the actions but one."""
    ONCE = auto()
    """Each action was shown once."""
    FEW = auto()
    """One or three actions were shown once."""


class Case(NamedTuple):
    """One window in which somebody moved."""

    taught_on: str
    tested_on: str
    course: Course
    action: str
    truth: int
    """The action's number among the labels, if it was taught."""
    evidence: Evidence

    @property
    def known(self) -> bool:
        return self.truth != UNLABELLED

    @property
    def right(self) -> bool:
        return self.known and int(self.evidence.scores.argmax()) == self.truth


class _Pupil:
    """A hierarchy, and beside it the same lessons as a model of format 1 would have left them."""

    def __init__(self, shown: Sequence[Showing], course: Course) -> None:
        self._dataset, self._course = shown[0].dataset, course
        self._hierarchy, self._inherited = RobotHierarchy(RecognizerSettings()), InheritedLabels(load_priors())
        for one in shown:
            for _ in self._hierarchy.learn_lesson(one.lesson, one.percepts, online=False):
                pass
        names = self._hierarchy.vocabulary.names
        lessons = [[one.encodings for one in shown if one.label == name] for name in names]
        crops = [facing_alike(np.array([frame.crop for one in own for frame in one])) for own in lessons]
        residuals = np.concatenate([own - own.mean(axis=0) for own in crops])
        frames = np.array([sum(min(len(one), LESSON_FRAMES) for one in own) for own in lessons])
        self._inherited.scatters[""] = scatter_of(residuals), len(residuals)
        means = np.array([own.mean(axis=0) for own in crops])
        self._inherited.adopt(means, np.arange(len(names)), frames, np.zeros((len(names), 2), np.float32))

    def examine(self, showings: Sequence[Showing]) -> Iterator[Case]:
        readout, vocabulary = self._hierarchy.readout, self._hierarchy.vocabulary
        labels = len(vocabulary.names)
        for one in showings:
            truth, tally = vocabulary.find(one.label) if one.dataset == self._dataset else UNLABELLED, Tally()
            for number, (percept, encoding) in enumerate(zip(one.percepts, one.encodings, strict=True)):
                readout.hear(tally, encoding, labels)
                if percept.moving and number >= WINDOW_FRAMES - 2 and number % _WINDOW_STRIDE == 0:
                    former = self._inherited.evidence(encoding, labels, UNLABELLED)
                    for evidence in (readout.evidence(tally, encoding, labels), former):
                        yield Case(self._dataset, one.dataset, self._course, one.label, truth, evidence)


def cases_of(own: Sequence[Showing], foreign: Sequence[Showing]) -> list[Case]:
    """With models taught on one dataset. Whatever the other datasets show counts as something else."""
    random, labels = np.random.default_rng(0), list(dict.fromkeys(one.label for one in own))

    def some(showings: Sequence[Showing], count: int) -> list[Showing]:
        return [showings[index] for index in random.permutation(len(showings))[:count]]

    cases: list[Case] = []
    for fold in sorted({one.fold for one in own}):
        tested = [one for one in own if one.fold == fold]
        for label in labels:
            untaught, taught = ([one for one in tested if (one.label == label) is same] for same in (True, False))
            pupil = _Pupil([one for one in own if one.fold != fold and one.label != label], Course.MANY)
            cases += pupil.examine(untaught + some(taught, 2 * len(untaught)))
    for turn in range(_SHOWINGS):
        subjects = random.permutation(sorted({one.subject for one in own})).tolist()
        queue = sorted(some(own, len(own)), key=lambda one: subjects.index(one.subject))
        shown = some([next(one for one in queue if one.label == label) for label in labels], len(labels))
        for course, lessons in ((Course.ONCE, shown), (Course.FEW, shown[: 1 + 2 * (turn % 2)])):
            strangers = [one for one in own if one.subject not in {lesson.subject for lesson in lessons}]
            cases += _Pupil(lessons, course).examine(some(strangers, _STRANGERS) + some(foreign, _FOREIGNERS))
    return cases
