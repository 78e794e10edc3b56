"""What the model makes of whole stretches, and which of them are alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.networks.mirrored import FLIPPED, KEPT, products
from gwr_ros.teaching.lesson import Lesson

PERSON_NOISE, SELF_NOISE = 0.03, 0.3
"""How loosely a label matrix fits what a person taught, and what was only watched."""
_MIRRORED = 0.8
"""How much of a likeness holds if it takes a mirror to see it. Mirror images can be two actions."""
_GROUP_SPREAD, _LEAST_SCALE, _MOST_SCALE = 1.45, 0.15, 0.38
"""A group is at most this many times as wide as its members are from their two nearest neighbours."""
_SAME_ACTION, _ISOLATION = 0.42, 0.6
"""Two groups this near are joined, if that is at most this share of their distance from any other."""


class Grown(NamedTuple):
    """The neurons that one stretch grows in one layer."""

    weights: Floats
    wins: Array


@dataclass(frozen=True)
class Opinion:
    g2: Grown
    sts: Grown
    support: Mapping[str, float]
    """For each label, the chance that the stretch shows it. They add up to less the stranger it is."""

    @property
    def novelty(self) -> float:
        return 1 - max(self.support.values(), default=0.0)


Judged = Sequence[tuple[Lesson, Opinion]]


def mirrored_cosines(halves: Floats) -> Floats:
    return np.asarray(halves[KEPT] + np.maximum(halves[FLIPPED], np.float32(-_MIRRORED) * halves[FLIPPED]))


def label_matrix(activities: Array, targets: Array, noise: Array | float) -> Array:
    """By ridge regression: what turns the activities of these neurons or stretches into their labels."""
    return np.asarray(np.linalg.solve(activities + noise * np.eye(len(activities)), targets.astype(float)))


def likeness(opinions: Sequence[Opinion]) -> Floats:
    """For each two stretches, the mean cosine from each neuron of one to the nearest of the other."""
    total = np.zeros((len(opinions), len(opinions)), np.float32)
    for layer in ([opinion.g2 for opinion in opinions], [opinion.sts for opinion in opinions]):
        weights = np.concatenate([grown.weights for grown in layer])
        firsts = np.cumsum([0, *(len(grown.wins) for grown in layer[:-1])])
        for row, grown in enumerate(layer):
            cosines = mirrored_cosines(products(grown.weights, weights))
            total[row] += grown.wins @ np.maximum.reduceat(cosines, firsts, axis=1) / grown.wins.sum()
    return np.asarray((total + total.T) / 4)


def groups(alike: Floats) -> list[Array]:
    """By average linkage. Gaits lie closer together than gestures do, so distances count by their neighbourhood's."""
    # 28 MB and 0.2 s, which a robot is spared until it is asked for questions.
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(alike) < 2:
        return [np.arange(len(alike))]
    distances = np.maximum(1 - alike.astype(float), 0)
    np.fill_diagonal(distances, 0)
    scales = np.clip(np.sort(distances, axis=1)[:, 1:3].mean(axis=1), _LEAST_SCALE, _MOST_SCALE)
    tree = linkage(squareform(distances / np.sqrt(np.outer(scales, scales)), checks=False), "average")
    numbers = fcluster(tree, _GROUP_SPREAD, "distance")
    return _join_isolated([np.flatnonzero(numbers == number) for number in np.unique(numbers)], distances)


def _join_isolated(members: list[Array], distances: Array) -> list[Array]:
    """Someone who repeats themselves makes a tight group. Two such are one action if nothing else is nearly as like."""
    while len(members) > 1:
        shares = np.array([np.isin(np.arange(len(distances)), rows) / len(rows) for rows in members])
        apart = shares @ distances @ shares.T
        np.fill_diagonal(apart, 1.0)
        first, second = np.sort(apart, axis=1)[:, :2].T
        nearest = apart.argmin(axis=1)
        isolated = (first < _SAME_ACTION) & (first < _ISOLATION * np.minimum(second, second[nearest]))
        if not isolated.any():
            break
        one = int(isolated.argmax())
        members[one] = np.union1d(members[one], members[nearest[one]])
        del members[nearest[one]]
    return members
