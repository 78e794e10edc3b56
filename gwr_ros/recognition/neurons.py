"""The neurons that a lesson grows, and how they make room for more."""

import math

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.networks.gamma_gwr import GammaGWR
from gwr_ros.networks.gwr_settings import GwrSettings
from gwr_ros.networks.mirrored import FLIPPED, cosines, products, unit

TAUGHT, REST, INNATE = range(3)
"""A neuron's kind. The last two carry no label: they are what labels are judged against."""
FIELDS = np.dtype([("owner", np.int32), ("kind", np.int32), ("wins", np.float32)])
"""`owner` is the number of the label whose lesson grew the neuron, also for the rest within that lesson."""
_REST_SHARE = 0.5
"""Of the neurons that a label may keep at the budget."""
# At a rate of 1 the firing counter alone slows a neuron down, so that it is about the mean of its samples.
_RULES = GwrSettings(depth=0, epsilon_best=1.0, max_edges=2)


def describe(count: int, owner: Array | int, kind: Array | int, wins: Array | float = 1.0) -> Array:
    table = np.empty(count, FIELDS)
    table["owner"], table["kind"], table["wins"] = owner, kind, wins
    return table


def grow(samples: Floats, growth_distance: float, most: int) -> tuple[Floats, Array]:
    """The weights and wins of a network grown on these samples, which hold their context already."""
    rows = samples.reshape(len(samples), 1, -1)
    rules = {"max_neurons": max(len(rows), 2), "activation_threshold": math.exp(-growth_distance)}
    network = GammaGWR(_RULES, dimension=rows.shape[2], **rules)
    winners = network.learn_samples(rows)
    weights = unit(network.weights.reshape(-1, *samples.shape[1:]))
    wins = np.bincount(winners, minlength=len(weights)).astype(np.float32)
    kept = merge(weights, wins, len(weights) - most)
    return weights[kept], wins[kept]


def merge(weights: Floats, wins: Array, count: int) -> Array:
    """Average `count` neurons into their nearest fellows, in place, by Ward's rule. Returns which are left."""
    left = np.ones(len(weights), np.bool_)
    while count > 0:
        rows = np.flatnonzero(left)
        costs = (1 - cosines(products(weights[rows], weights[rows]))) / np.add.outer(1 / wins[rows], 1 / wins[rows])
        np.fill_diagonal(costs, np.inf)
        nearest = costs.argmin(axis=1)
        mutual = np.flatnonzero((nearest[nearest] == np.arange(len(rows))) & (nearest > np.arange(len(rows))))
        mutual = mutual if len(mutual) else np.array([costs.min(axis=1).argmin()])
        chosen = mutual[costs[mutual, nearest[mutual]].argsort(kind="stable")][:count]
        for heir, gone in zip(rows[chosen], rows[nearest[chosen]], strict=True):
            if weights[heir, FLIPPED] @ weights[gone, FLIPPED] < 0:
                weights[gone, FLIPPED] *= -1
            weights[heir] = unit(wins[heir] * weights[heir] + wins[gone] * weights[gone])
            wins[heir], left[gone] = wins[heir] + wins[gone], False
        count -= len(chosen)
    return left


def fit_to_budget(weights: Floats, table: Array, budget: int) -> Array:
    """Merge, in place, within the labels that have the most neurons. Returns which are left.

    So old labels grow coarser, not poorer. The rest within each label's lessons counts as a smaller label.
    """
    left, grown = np.ones(len(table), np.bool_), np.flatnonzero(table["kind"] != INNATE)
    if len(grown) <= budget:
        return left
    keys, groups, counts = np.unique(
        table["owner"][grown] * INNATE + table["kind"][grown], return_inverse=True, return_counts=True
    )
    taught, quotas = keys % INNATE == TAUGHT, counts.copy()
    for _ in range(len(grown) - budget):
        quotas[np.where(taught, quotas * (quotas > 1), quotas / _REST_SHARE).argmax()] -= 1
    for group in np.flatnonzero(quotas < counts):
        rows = grown[groups == group]
        merged, wins = weights[rows], table["wins"][rows]
        left[rows] = quotas[group] > 0 and merge(merged, wins, len(rows) - quotas[group])
        weights[rows], table["wins"][rows] = merged, wins
    return left
