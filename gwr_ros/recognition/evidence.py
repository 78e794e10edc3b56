"""Weighs what G2, STS and the read-out say into one probability a label, and a novelty."""

import math

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.kernel import inlined, kernel
from gwr_ros.networks.streaming_lda import LESSONS, SCORE, SPREAD, TURNED, TURNING, UNLIKENESS
from gwr_ros.recognition.contract import Judgement
from gwr_ros.recognition.effective_samples import crowding
from gwr_ros.recognition.recent import POSE, STS, Recent

_WEIGHTS = np.array([1.0, 0.25, 0.35, 0.15])
"""Of the read-out, the pose parts, the motion parts and STS."""
_HALF_TRUSTED = 80
"""The variety, of about three takes, at which the read-out has half its say about a label."""
_STAND_IN = 2.5
"""The weight that the layers gain where the read-out has no say."""
_FULL_LEAD = 0.09
_SAME_POSTURE = 0.1
_SHARPNESS, _HALF_SHARP_LESSONS = 85.0, 400
"""Scores become log odds by a factor that grows with all that was taught."""


def weigh(reading: Array, recent: Recent, variety: Array) -> Judgement:
    lessons = reading[LESSONS]
    if not variety[: len(lessons)].any():
        return Judgement(np.zeros(len(lessons)), 1.0)
    distances, variety = recent.distances(len(lessons)), variety[: len(lessons)]
    weights = _WEIGHTS
    costs = weights[1:] @ distances + weights[0] * reading[TURNING]
    scores = _scores(weights[0] * reading[SCORE], costs, variety, crowding(variety))
    best, total = int(scores.argmax()), lessons.sum()
    # A label's mirror twin is no real rival.
    leads = scores[best] - scores + _FULL_LEAD * np.maximum(reading[TURNED] - reading[TURNED, best], 0)
    odds = np.exp(-_SHARPNESS * total / (total + _HALF_SHARP_LESSONS) * leads)
    leads[best] = np.inf
    novelty = _novelty(distances[:, best].tolist(), reading[:, best].tolist(), float(leads.min()), int(variety[best]))
    posture_odds = (float(distances[POSE, best]) / _SAME_POSTURE) ** 4
    return Judgement(odds / odds.sum(), novelty if recent.has_seen(best) else 1.0, posture_odds / (1 + posture_odds))


@kernel
def _scores(likelihoods: Array, costs: Array, variety: Array, handicaps: Array) -> Array:
    """Gives a label that was shown once a fair chance beside labels that were shown often.

    The read-out takes the quirks of a single take for the action, and so holds nearly every repeat to be another label.
    """
    scores, likeliest = np.zeros(len(costs)), -np.inf
    trusted = handicapped = 0.0
    taught = 0
    for label in range(len(scores)):
        if variety[label]:
            likeliest = max(likeliest, likelihoods[label])
            trusted, handicapped, taught = trusted + _trust(variety[label]), handicapped + handicaps[label], taught + 1
    weight = (1 + _STAND_IN * (1 - trusted / taught)) * taught / handicapped
    for label in range(len(scores)):
        doubt = _trust(variety[label]) * (likeliest - likelihoods[label])
        scores[label] = -doubt - weight * handicaps[label] * costs[label] if variety[label] else -np.inf
    return scores


@inlined
def _trust(variety: int) -> float:
    return float(variety) ** 3 / (float(variety) ** 3 + _HALF_TRUSTED**3)


def _novelty(distances: list[float], reading: list[float], lead: float, variety: int) -> float:
    """A logistic fit of "untaught" to how far the best label is, for how much it varies and how often it was shown.

    An untaught action also tends to fall between two labels, and so gives the best one a small lead.
    """
    log_odds = (
        0.8 * math.log(distances[POSE] + 0.01)
        + 1.6 * math.log(distances[STS] + 0.01)
        + 1.8 * math.log(reading[UNLIKENESS] + 0.005)
        - 4.5 * math.log(min(reading[SPREAD], 0.25) + 0.03 + 0.375 / max(variety, 25))
        + math.log(variety / (variety + 170))
        - math.log(min(lead, _FULL_LEAD) + 0.005)
        - 1.4
    )
    return 1 / (1 + math.exp(-log_odds))
