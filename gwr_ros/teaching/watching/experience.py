"""What watching adds to a judgement.

Self-taught lessons only vote on which label a movement has, and everyday movement can only make it less familiar.
Whether it is known at all stays a matter of what people taught, so no label can creep, however long this goes on.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gwr_ros.arrays import Array, Floats, State
from gwr_ros.networks.mirrored import products
from gwr_ros.teaching.watching.opinions import PERSON_NOISE, SELF_NOISE, Judged, label_matrix, mirrored_cosines
from gwr_ros.teaching.watching.self_teaching import holds

_SHARPNESS = 2.5
_VOTE = 8.0
"""Log odds between labels, for each unit by which watching has changed a label's score."""
_DOUBT, _MOST_DOUBT = 2.0, 1.0
"""Log odds of novelty for each unit by which it has lowered the best label's, and their bound."""


@dataclass(frozen=True, eq=False)
class Experience:
    weights: Floats
    """The STS neurons that lessons and watched stretches grew."""
    changes: Floats
    """Their label matrix, less that of the people's lessons alone."""
    labels: tuple[str, ...]

    @classmethod
    def of(cls, judged: Judged) -> "Experience | None":
        judged = [(one, opinion) for one, opinion in judged if one.teacher == "person" or holds(one, opinion)]
        labels = tuple(dict.fromkeys(one.label for one, _ in judged if one.label))
        if not labels or all(one.teacher == "person" for one, _ in judged):
            return None
        grown = [opinion.sts.weights for _, opinion in judged]
        weights, counts = np.concatenate(grown).astype(np.float16).astype(np.float32), list(map(len, grown))
        targets = np.repeat([[one.label == label for label in labels] for one, _ in judged], counts, axis=0)
        by_person = np.repeat([one.teacher == "person" for one, _ in judged], counts)
        activities = _activities(weights, weights)
        changes = label_matrix(activities, targets, np.where(by_person, PERSON_NOISE, SELF_NOISE))
        changes[by_person] -= label_matrix(activities[np.ix_(by_person, by_person)], targets[by_person], PERSON_NOISE)
        return cls(weights, changes.astype(np.float32), labels)

    def revise(self, sample: Floats, names: Sequence[str], probabilities: Array, novelty: float) -> tuple[Array, float]:
        """The probabilities of the labels with these names and the novelty, for an STS sample."""
        scores = dict(
            zip(self.labels, (_activities(sample[None], self.weights)[0] @ self.changes).tolist(), strict=True)
        )
        changes = np.array([scores.get(name, 0.0) for name in names])
        odds = probabilities * np.exp(_VOTE * changes)
        if not odds.any():
            return probabilities, novelty
        doubt = math.exp(min(max(-_DOUBT * changes[odds.argmax()], 0), _MOST_DOUBT))
        return odds / odds.sum(), novelty * doubt / (novelty * doubt + 1 - novelty)

    def state(self) -> State:
        return {"weights": self.weights.astype(np.float16), "changes": self.changes, "labels": np.array(self.labels)}

    @classmethod
    def from_state(cls, state: State) -> "Experience":
        return cls(state["weights"].astype(np.float32), state["changes"], tuple(state["labels"].tolist()))


def _activities(samples: Floats, weights: Floats) -> Floats:
    return np.asarray(np.exp(np.float32(_SHARPNESS) * (mirrored_cosines(products(samples, weights)) - 1)))
