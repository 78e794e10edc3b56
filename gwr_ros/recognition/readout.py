"""What was learnt of the labels: G2, STS and a linear discriminant, and the evidence that they give together."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gwr_ros.arrays import Array, Floats, State, nest, unnest
from gwr_ros.labels import MAX_LABELS
from gwr_ros.networks.linear_discriminant import LinearDiscriminant, scatter_of
from gwr_ros.networks.mirrored import FLIPPED, cosines, facing_alike, products, unit, unmirrored_gaps
from gwr_ros.networks.vocabulary import UNLABELLED
from gwr_ros.recognition.calibration import Evidence, best_and_lead, score_cues
from gwr_ros.recognition.cell_layer import VIEWS
from gwr_ros.recognition.encoder import Encoding
from gwr_ros.recognition.labelled_layer import EVERYDAY, NEAREST, SCORE, LabelledLayer, LayerShape
from gwr_ros.recognition.neurons import TAUGHT
from gwr_ros.recognition.priors import Priors
from gwr_ros.recognition.tally import Tally

G2 = LayerShape(sharpness=3.5, growth_distance=0.3, lesson_neurons=40)
STS = LayerShape(sharpness=2.5, growth_distance=0.1, lesson_neurons=24)
SHARES = np.array([0.35, 0.4, 0.25], np.float32)
"""Of G2, STS and the discriminant in a label's score."""
RIDGE = 1.0
TWIN_COST, ONE_SIDED = 1.0, 0.8
"""A label that was taught this much one way, and whose mirror image is another label, pays for facing the other."""
TWIN_GAP, TRAVELLING_TWIN_GAP = 0.7, 0.12
"""Any two gaits that were shown going opposite ways are nearly twins, so they must be more exactly so."""
FIRST_AGE = 4
"""Before this frame of a movement there is too little of it for STS to learn."""
_GLIMPSES = 64


class _Glimpses:
    """Frames of a lesson that is not yet learnt whole. The longer it lasts, the more sparsely they are kept."""

    def __init__(self, label: int, first: Encoding) -> None:
        self.label = label
        self.g2, self.sts = first.g2[None], first.sts[None]
        self._frames, self._stride = 0, 2

    def add(self, encoding: Encoding) -> None:
        self._frames += 1
        if self._frames % self._stride == 0:
            self.g2, self.sts = np.append(self.g2, [encoding.g2], 0), np.append(self.sts, [encoding.sts], 0)
        if len(self.g2) > _GLIMPSES:
            self.g2, self.sts, self._stride = self.g2[::2], self.sts[::2], 2 * self._stride


class Readout:
    def __init__(self, priors: Priors, g2_budget: int, sts_budget: int) -> None:
        self.g2 = LabelledLayer(G2, g2_budget, priors.g2_everyday)
        self.sts = LabelledLayer(STS, sts_budget, priors.sts_everyday)
        self.shares = SHARES
        self.lessons: Array = np.zeros(MAX_LABELS, np.int64)
        """How many a person has given of each label."""
        self.travelling: Array = np.zeros(MAX_LABELS, np.bool_)
        """Whether a lesson of each label went across the picture."""
        self.revision = 0
        self._discriminant: LinearDiscriminant | None = None
        self._known: Array = np.zeros(0, np.bool_)
        self._twins: Array = np.zeros(0, np.bool_)
        self._agreement: Array = np.zeros(MAX_LABELS)
        """For each label, from 0 to 1: how alike its lessons are, as far as there are enough of them to tell."""
        self._glimpses: dict[str, _Glimpses] = {}

    def hear(self, tally: Tally, encoding: Encoding, labels: int) -> None:
        """Take G2's reading of one more frame into a track's tally."""
        reading = self.g2.read(encoding.g2, labels)
        for glimpses in self._glimpses.values():
            self._recall(reading[:, glimpses.label], encoding.g2, glimpses.g2)
        tally.add(reading, encoding.age, self.revision)

    def evidence(self, tally: Tally, encoding: Encoding, labels: int, without: int = UNLABELLED) -> Evidence:
        if tally.revision != self.revision or tally.reading.shape[1] != labels:
            self.hear(tally, encoding, labels)
        g2, sts = tally.reading, self.sts.read(encoding.sts, labels)
        linear, known = np.zeros(labels, np.float32), np.zeros(labels, np.bool_)
        turning = np.zeros(labels, np.float32)
        if self._discriminant is not None:
            halves, fitted = self._discriminant.read(encoding.sts), len(self._known)
            linear[:fitted], known[:fitted] = cosines(halves), self._known
            turning[:fitted] = self._twins * np.maximum(-halves[FLIPPED], 0)
        for glimpses in self._glimpses.values():
            label = glimpses.label
            self._recall(sts[:, label], encoding.sts, glimpses.sts)
            linear[label], known[label] = max(linear[label], sts[SCORE, label]), True
        if without != UNLABELLED:
            known[without] = False
        scores = np.where(known, self.shares @ np.array([g2[SCORE], sts[SCORE], linear]) - TWIN_COST * turning, -np.inf)
        if not known.any():
            return Evidence(scores, {})
        best, lead = best_and_lead(scores)
        cues = {
            **score_cues(float(scores[best]), lead, int(self.lessons[best])),
            "exactness": float(self._agreement[best] * sts[NEAREST, best] ** 2),
            "linear": float(linear[best]),
            "g2_nearest": float(g2[NEAREST, best]),
            "g2_everyday": float(g2[EVERYDAY, best]),
            "sts_nearest": float(sts[NEAREST, best]),
            "sts_everyday": float(sts[EVERYDAY, best]),
            "earliness": 1 / encoding.age,
        }
        return Evidence(scores, cues)

    def glimpse(self, lesson_id: str, label: int, encoding: Encoding) -> None:
        """Let a frame of a lesson count at once, by its likeness alone, until the lesson is learnt whole."""
        if lesson_id not in self._glimpses:
            self._glimpses[lesson_id] = _Glimpses(label, encoding)
            self.revision += 1
        self._glimpses[lesson_id].add(encoding)

    def drop_glimpses(self, lesson_id: str) -> None:
        self.revision += self._glimpses.pop(lesson_id, None) is not None

    def learn(self, encodings: Sequence[Encoding], owner: int, kind: int) -> Iterator[None]:
        """Grow neurons from the frames of one lesson, in steps of a few milliseconds."""
        ripe = [one for one in encodings if one.age >= FIRST_AGE] or encodings
        for layer, samples in ((self.g2, [one.g2 for one in encodings]), (self.sts, [one.sts for one in ripe])):
            grown = layer.grow(np.array(samples), owner, kind)
            yield
            layer.add(*grown)
            self.revision += 1
            yield
        if kind == TAUGHT:
            self.lessons[owner] += 1
            self._fit_discriminant()

    def knows(self, label: int) -> bool:
        return bool(self._known[label : label + 1].any()) or any(one.label == label for one in self._glimpses.values())

    def forget(self, owner: int) -> None:
        self._glimpses = {name: one for name, one in self._glimpses.items() if one.label != owner}
        self.g2.forget(owner)
        self.sts.forget(owner)
        if owner != UNLABELLED:
            self.lessons[owner] = self.travelling[owner] = 0
        self._fit_discriminant()

    def state(self) -> State:
        by_label = {"lessons": self.lessons.copy(), "travelling": self.travelling.copy()}
        return {**by_label, **nest("g2", self.g2.state()), **nest("sts", self.sts.state())}

    def restore(self, state: State) -> None:
        self.lessons[:], self.travelling[:] = state["lessons"], state["travelling"]
        self.g2.restore(unnest("g2", state))
        self.sts.restore(unnest("sts", state))
        self._fit_discriminant()

    def _recall(self, reading: Floats, sample: Floats, glimpses: Floats) -> None:
        nearest = float(cosines(products(sample[None], glimpses)).max())
        reading[SCORE], reading[NEAREST] = max(reading[SCORE], nearest**2), max(reading[NEAREST], nearest)

    def _fit_discriminant(self) -> None:
        """From STS's neurons, each of which stands for like frames. So it keeps nothing of a label that has gone."""
        table, weights = self.sts.table, self.sts.weights
        owners = np.where(table["kind"] == TAUGHT, table["owner"], UNLABELLED)
        self._known, self._discriminant = np.bincount(owners + 1)[1:] > 0, None
        self._agreement[:] = 0
        self.revision += 1
        if not self._known.any():
            return
        means, residuals, total = np.zeros((len(self._known), *weights.shape[1:]), np.float32), [], 0.0
        self._twins = np.zeros(len(means), np.bool_)
        for label in np.flatnonzero(self._known):
            rows = np.flatnonzero(owners == label)
            members, says = facing_alike(weights[rows]), np.sqrt(table["wins"][rows])
            means[label] = np.tensordot(says / says.sum(), members, 1)
            self._agreement[label] = np.square(means[label]).sum() * (1 - 1 / math.sqrt(max(self.lessons[label], 1)))
            self._twins[label] = np.mean(members[:, FLIPPED] == weights[rows, FLIPPED]) >= ONE_SIDED
            residuals.append((members - means[label]) * np.sqrt(says)[:, None, None])
            total += float(says.sum())
        least = np.where(self.travelling[: len(means)], TRAVELLING_TWIN_GAP, TWIN_GAP)[self._twins]
        self._twins[self._twins] = unmirrored_gaps(unit(means[self._twins])) < least
        self._discriminant = LinearDiscriminant(means, scatter_of(np.concatenate(residuals), VIEWS) / total, RIDGE)
