"""The default hierarchy: G1 codes change, G2 matches moments and STS whole movements."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gwr_ros.arrays import Array, Floats, State, nest, unnest
from gwr_ros.fingerprint import fingerprint
from gwr_ros.labels import MAX_LABELS
from gwr_ros.networks.vocabulary import UNLABELLED, Vocabulary
from gwr_ros.recognition.acting import CALM_ACTIVITY, acting_frames, holding_frames, travels
from gwr_ros.recognition.calibration import Calibration, Evidence, load_calibration
from gwr_ros.recognition.contract import Hierarchy, Judgement
from gwr_ros.recognition.encoder import CHANGE_AGE, Encoder, Encoding, MovementContext, fold
from gwr_ros.recognition.inherited import InheritedLabels, former_means
from gwr_ros.recognition.neurons import REST, TAUGHT
from gwr_ros.recognition.postures import Postures, shows_stillness
from gwr_ros.recognition.priors import Priors, load_priors
from gwr_ros.recognition.readout import Readout
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.recognition.tally import Tally
from gwr_ros.teaching.heritage import Heritage
from gwr_ros.teaching.lesson import UNNAMED, Lesson
from gwr_ros.teaching.recording import Recording
from gwr_ros.vision.percept import Percept

_PARTS = (
    "acting",
    "backdrops",
    "cell_layer",
    "encoder",
    "inherited",
    "labelled_layer",
    "neurons",
    "postures",
    "readout",
)
_SLICE_FRAMES = 25
_GLIMPSE_STRIDE = 3
_LEAST_REST = 3


@dataclass(frozen=True, eq=False)
class Trace:
    percept: Percept
    encoding: Encoding


@dataclass
class Context:
    movement: MovementContext
    tally: Tally = field(default_factory=Tally)
    latest: Trace | None = None
    judged: tuple[Encoding, int, Judgement] | None = None
    """With what it was made from, and the read-out's revision. It holds for as long as the person rests."""


class RobotHierarchy(Hierarchy):
    def __init__(
        self, settings: RecognizerSettings, priors: Priors | None = None, calibration: Calibration | None = None
    ) -> None:
        self._priors, self._calibration = priors or load_priors(), calibration or load_calibration()
        self.encoder = Encoder(self._priors, settings.g1_neurons)
        self.readout = Readout(self._priors, settings.g2_neurons, settings.sts_neurons)
        self._inherited, self._postures = InheritedLabels(self._priors), Postures()
        self._vocabulary = Vocabulary(limit=self.max_labels)

    @property
    def fingerprint(self) -> str:
        modules = (__name__, *(f"{__package__}.{part}" for part in _PARTS))
        return fingerprint(self.budgets, self._priors.digest, modules=modules)

    @property
    def max_labels(self) -> int:
        return min(MAX_LABELS, self.readout.g2.budget, self.readout.sts.budget)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._vocabulary

    @property
    def sizes(self) -> dict[str, int]:
        return {"g1": self.encoder.g1_size, "g2": len(self.readout.g2), "sts": len(self.readout.sts)}

    @property
    def budgets(self) -> dict[str, int]:
        return {"g1": self.encoder.g1_size, "g2": self.readout.g2.budget, "sts": self.readout.sts.budget}

    def new_context(self) -> Context:
        return Context(self.encoder.new_context())

    def perceive(self, context: Context, observation: Percept, learn: bool) -> Trace:
        before, encoding = context.movement.latest, self.encoder.encode(context.movement, observation)
        if encoding is not before and len(self._vocabulary):
            self.readout.hear(context.tally, encoding, len(self._vocabulary.names))
            if context.tally.changed and observation.moving and encoding.age > CHANGE_AGE:
                encoding = self.encoder.start_over(context.movement)
                context.tally.restart()
        context.latest = Trace(observation, encoding)
        return context.latest

    def judge(self, context: Context, without: str | None = None) -> Judgement:
        labels, left_out, trace = len(self._vocabulary.names), self._vocabulary.find(without), context.latest
        if trace is None or not len(self._vocabulary):
            named = np.array([bool(name) for name in self._vocabulary.names], float)
            return Judgement(named / max(named.sum(), 1), 1.0, 1.0)
        if without is None and context.judged and context.judged[:2] == (trace.encoding, self.readout.revision):
            judgement = context.judged[2]
        else:
            judgement = self._calibration.judge(self._evidence(context.tally, trace.encoding, labels, left_out))
            context.judged = (trace.encoding, self.readout.revision, judgement) if without is None else None
        if self._postures.known and trace.percept.activity < CALM_ACTIVITY:
            pose = self._postures.judge(_folded([trace.percept])[0], labels, left_out)
            if pose.novelty < (0.5 if context.movement.resting else min(judgement.novelty, 0.5)):
                return pose
        return judgement

    def acting(self, recording: Recording, posture: bool) -> Array:
        return holding_frames(recording) if posture else acting_frames(recording)

    def learn(self, trace: Trace, lesson: Lesson | None) -> None:
        if lesson is None or lesson.label == UNNAMED:
            return
        if lesson.posture:
            self._postures.glimpse(lesson.id, self._vocabulary.add(lesson.label), _folded([trace.percept])[0])
        elif trace.percept.moving:
            self.readout.glimpse(lesson.id, self._vocabulary.add(lesson.label), trace.encoding)

    def learn_lesson(self, lesson: Lesson, observations: list[Percept], online: bool) -> Iterator[None]:
        assert lesson.recording is not None
        owner, acting = self._vocabulary.add(lesson.label), self.acting(lesson.recording, lesson.posture)
        if lesson.posture:
            self._postures.learn(_folded([observations[row] for row in np.flatnonzero(acting)]), owner, TAUGHT)
        else:
            yield from self._learn_movement(lesson, observations, acting, owner)
        still = np.flatnonzero(~acting & ~lesson.recording.moving)
        if len(still) >= _LEAST_REST:
            self._postures.learn(_folded([observations[row] for row in still[::_GLIMPSE_STRIDE]]), owner, REST)
        self.abandon(lesson)

    def abandon(self, lesson: Lesson) -> bool:
        self.readout.drop_glimpses(lesson.id)
        self._postures.drop_glimpses(lesson.id)
        number = self._vocabulary.find(lesson.label)
        if number != UNLABELLED and not any(part.knows(number) for part in self._parts.values()):
            self.forget(lesson.label)
        return True

    def inherit(self, heritage: Heritage, labels: Mapping[str, str]) -> None:
        former = [heritage.lesson_ids.index(lesson_id) for lesson_id in labels]
        owners = self._vocabulary.add_all(list(labels.values()))
        self._inherited.inherit(heritage, former, owners)
        for crop, owner in zip(former_means(heritage.state)[former], owners.tolist(), strict=True):
            if shows_stillness(crop):
                self._postures.inherit(crop, owner)
        self.readout.revision += 1

    def forget(self, label: str) -> None:
        number = self._vocabulary.find(label)
        if label == UNNAMED:
            self.readout.forget(UNLABELLED)
        elif number != UNLABELLED:
            self._vocabulary.remove(number)
            for part in self._parts.values():
                part.forget(number)

    def state(self) -> State:
        state = {"labels": self._vocabulary.state()}
        for name, part in self._parts.items():
            state |= nest(name, part.state())
        return state

    def restore(self, state: State) -> None:
        self._vocabulary = Vocabulary(state["labels"], self.max_labels)
        for name, part in self._parts.items():
            part.restore(unnest(name, state))

    @property
    def _parts(self) -> dict[str, Readout | InheritedLabels | Postures]:
        return {"readout": self.readout, "inherited": self._inherited, "postures": self._postures}

    def _evidence(self, tally: Tally, encoding: Encoding, labels: int, without: int) -> Evidence:
        taught = self.readout.evidence(tally, encoding, labels, without)
        if not self._inherited:
            return taught
        former = self._inherited.evidence(encoding, labels, without)
        return former if former.inherited or not taught.cues else taught

    def _learn_movement(self, lesson: Lesson, percepts: list[Percept], acting: Array, owner: int) -> Iterator[None]:
        taught, rest = list[Encoding](), list[Encoding]()
        for number, encoding in enumerate(self.encoder.encode_all(percepts)):
            if percepts[number].moving:
                (taught if acting[number] else rest).append(encoding)
            if number % _SLICE_FRAMES == _SLICE_FRAMES - 1:
                yield
        if owner == UNLABELLED:
            taught, rest = [], taught
        if taught:
            self.readout.travelling[owner] |= travels([percepts[row] for row in np.flatnonzero(acting)])
            yield from self.readout.learn(taught, owner, TAUGHT)
            self._inherited.learn(np.array([one.crop for one in taught]), owner)
            self.readout.revision += 1
        if len(rest) >= _LEAST_REST:
            yield from self.readout.learn(rest, owner, REST)


def _folded(percepts: Sequence[Percept]) -> Floats:
    return np.array([fold(percept.cells.ravel()) for percept in percepts if percept.cells is not None])
