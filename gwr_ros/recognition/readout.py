"""What was learnt of the labels: G2, STS and each label's mean, and the evidence that they give together."""

from collections.abc import Iterator, Sequence

import numpy as np

from gwr_ros.arrays import Array, Floats, State, nest, unnest
from gwr_ros.labels import MAX_LABELS
from gwr_ros.networks.mirrored import FLIPPED, cosines, facing_alike, products, unit, unmirrored_gaps
from gwr_ros.networks.vocabulary import UNLABELLED
from gwr_ros.recognition.backdrops import Backdrops
from gwr_ros.recognition.calibration import Evidence, agreements, familiarity, maturities, rival_cues
from gwr_ros.recognition.encoder import Encoding
from gwr_ros.recognition.labelled_layer import EVERYDAY, NEAREST, SCORE, LabelledLayer, LayerShape
from gwr_ros.recognition.neurons import TAUGHT
from gwr_ros.recognition.priors import Priors
from gwr_ros.recognition.tally import Tally

G2 = LayerShape(sharpness=3.5, growth_distance=0.3, lesson_neurons=40)
STS = LayerShape(sharpness=2.5, growth_distance=0.1, lesson_neurons=24)
SHARES = np.array([0.35, 0.4, 0.25], np.float32)
"""Of G2, STS and the cosine to its mean in a label's score."""
TWIN_COST, ONE_SIDED = 1.0, 0.8
"""A label that was taught this much one way, and whose mirror image is another label, pays for facing the other."""
TWIN_GAP, TRAVELLING_TWIN_GAP = 0.7, 0.12
"""Any two gaits that were shown going opposite ways are nearly twins, so they must be more exactly so."""
YOUTH_GAIN = 1.6
"""A label that was shown once scores lower on other people than a well-taught one, and is raised to match."""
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
        self._means: Floats = priors.sts_everyday[:0]
        self._known: Array = np.zeros(0, np.bool_)
        self._twins: Array = np.zeros(0, np.bool_)
        self._agreement: Array = np.zeros(0)
        self._gains: Array = np.zeros(0)
        self._backdrops = Backdrops()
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
        if labels > len(self._known):
            self._fit_means(labels)
        halves, known = products(encoding.sts[None], self._means[:labels])[:, 0], self._known[:labels].copy()
        typical, turning = cosines(halves), self._twins[:labels] * np.maximum(-halves[FLIPPED], 0)
        for glimpses in self._glimpses.values():
            label = glimpses.label
            self._recall(sts[:, label], encoding.sts, glimpses.sts)
            typical[label], known[label] = max(typical[label], sts[SCORE, label]), True
        if without != UNLABELLED:
            known[without] = False
        scores = self._gains[:labels] * (self.shares @ np.array([g2[SCORE], sts[SCORE], typical])) - TWIN_COST * turning
        scores = np.where(known, scores, -np.inf)
        if not known.any():
            return Evidence(scores, {})
        best = int(scores.argmax())
        rivals = sts[NEAREST, known & (np.arange(labels) != best)]
        # How closely the lessons agree says little about a place in which none of them was given.
        agreement = float(self._agreement[best]) * self._backdrops.likeness(encoding.backdrop)
        cues = {
            **rival_cues(scores, agreement, float(sts[NEAREST, best]), float(rivals.max(initial=0))),
            "familiarity": sum(familiarity(*layer[[NEAREST, EVERYDAY], best].tolist()) for layer in (g2, sts)) / 2,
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
            self._backdrops.learn(np.mean([one.backdrop for one in ripe], axis=0), owner)
            self._fit_means()
            self.revision += 1

    def knows(self, label: int) -> bool:
        return bool(self._known[label : label + 1].any()) or any(one.label == label for one in self._glimpses.values())

    def forget(self, owner: int) -> None:
        self._glimpses = {name: one for name, one in self._glimpses.items() if one.label != owner}
        self.g2.forget(owner)
        self.sts.forget(owner)
        if owner != UNLABELLED:
            self.lessons[owner] = self.travelling[owner] = 0
            self._backdrops.forget(owner)
        self._fit_means()
        self.revision += 1

    def state(self) -> State:
        by_label = {"lessons": self.lessons.copy(), "travelling": self.travelling.copy()}
        layers = nest("g2", self.g2.state()) | nest("sts", self.sts.state())
        return by_label | layers | nest("backdrops", self._backdrops.state())

    def restore(self, state: State) -> None:
        self.lessons[:], self.travelling[:] = state["lessons"], state["travelling"]
        self.g2.restore(unnest("g2", state))
        self.sts.restore(unnest("sts", state))
        self._backdrops.restore(unnest("backdrops", state))
        self._fit_means()
        self.revision += 1

    def _recall(self, reading: Floats, sample: Floats, glimpses: Floats) -> None:
        nearest = float(cosines(products(sample[None], glimpses)).max())
        reading[SCORE], reading[NEAREST] = max(reading[SCORE], nearest**2), max(reading[NEAREST], nearest)

    def _fit_means(self, labels: int = 0) -> None:
        """From STS's neurons, each of which stands for like frames. So nothing is kept of a label that has gone."""
        table, weights = self.sts.table, self.sts.weights
        owners = np.where(table["kind"] == TAUGHT, table["owner"], UNLABELLED)
        self._known = np.bincount(owners + 1, minlength=labels + 1)[1:] > 0
        means, twins = np.zeros((len(self._known), *weights.shape[1:]), np.float32), np.zeros_like(self._known)
        for label in np.flatnonzero(self._known):
            rows = np.flatnonzero(owners == label)
            members, shares = facing_alike(weights[rows]), np.sqrt(table["wins"][rows])
            means[label] = np.tensordot(shares / shares.sum(), members, 1)
            twins[label] = np.mean(members[:, FLIPPED] == weights[rows, FLIPPED]) >= ONE_SIDED
        maturity = maturities(self.lessons[: len(means)] * self._known)
        self._agreement = agreements(np.square(means).sum(axis=(1, 2)), maturity)
        usual = maturity.sum() / max(self._known.sum(), 1)
        self._gains = 1 + YOUTH_GAIN * np.maximum(usual - maturity, 0) * self._known
        self._means, self._twins = unit(means), twins
        least = np.where(self.travelling[: len(means)], TRAVELLING_TWIN_GAP, TWIN_GAP)[twins]
        self._twins[twins] = unmirrored_gaps(self._means[twins]) < least
