"""From what the hierarchy reads about a movement to the odds that its best label is right."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.recognition.contract import Judgement

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
Cues = Mapping[str, float]
EVENT_EVERYDAY, EVENT_RIVALS = -2.2, 1.2
"""Added to each hurdle's log odds for events. These must stay silent through hours of everyday movement, but have
several frames in which to tell a label from its rivals."""
_EVERYDAY_WEIGHT = 0.6
_LONE_LEAD = 1 / 3
"""The share of its score by which a label usually leads, which stands in while there is no other."""
_CLOSE = 0.6
_RIVAL_LIKENESS = 0.3
"""The cosine from which another label counts in full as being like a movement."""


@dataclass(frozen=True)
class Evidence:
    scores: Array
    """For each label; minus infinity where nothing speaks for one."""
    cues: Cues
    """What tells whether the best label is right. Empty if there is no label."""
    inherited: bool = False
    """Whether they were read from what a model of format 1 had learnt, which has cues of its own."""


@dataclass(frozen=True)
class Logistic:
    bias: float
    weights: Cues

    def log_odds(self, cues: Cues) -> float:
        return self.bias + sum(weight * cues[name] for name, weight in self.weights.items())


@dataclass(frozen=True)
class Hurdles:
    """The best label is as sure as the weaker of two answers."""

    everyday: Logistic
    """Is it this label, rather than something else that people do?"""
    rivals: Logistic
    """Is it this label, rather than a neighbour of it, taught or not?"""
    sharpness: float
    """Turns differences between labels' scores into log odds."""


@dataclass(frozen=True)
class Calibration:
    taught: Hurdles
    inherited: Hurdles

    def judge(self, evidence: Evidence) -> Judgement:
        if not evidence.cues:
            return Judgement(np.zeros(len(evidence.scores)), 1.0, 1.0)
        hurdles = self.inherited if evidence.inherited else self.taught
        odds = np.exp(hurdles.sharpness * (evidence.scores - evidence.scores.max()))
        everyday, rivals = hurdles.everyday.log_odds(evidence.cues), hurdles.rivals.log_odds(evidence.cues)
        window, event = min(everyday, rivals), min(everyday + EVENT_EVERYDAY, rivals + EVENT_RIVALS)
        return Judgement(odds / odds.sum(), 1 / (1 + math.exp(min(window, 30.0))), 1.0, event - window)


@cache
def load_calibration(without: str = "") -> Calibration:
    """As fitted on all datasets; or, for reporting on one of them, `without` the one in a folder of this name."""
    stored = json.loads(CALIBRATION_FILE.read_text())
    fitted = stored["without"].get(without, stored["all"])
    parts = {
        name: Hurdles(Logistic(**one["everyday"]), Logistic(**one["rivals"]), one["sharpness"])
        for name, one in fitted.items()
    }
    return Calibration(**parts)


def rival_cues(scores: Array, agreement: float, likeness: float, rival_likeness: float) -> dict[str, float]:
    """The best score with its lead over the next, and how much of that the model's own lessons lead one to expect.

    Where many lessons agree closely, the action itself scores high and whatever merely resembles it scores fairly
    high too. That holds for less where no other label is anything like the movement, as before another camera.
    A movement very close to a lesson needs less of a lead, since two labels may be much alike.
    """
    second, best = np.sort(np.append(scores, -np.inf))[-2:].tolist()
    lead = best - max(second, 0.0) if math.isfinite(second) else _LONE_LEAD * best
    exactness = agreement * min(max(rival_likeness / _RIVAL_LIKENESS, 0.0), 1.0)
    return {"margin": best + lead, "exactness": exactness, "closeness": agreement * max(likeness - _CLOSE, 0.0)}


def familiarity(nearest: float, everyday: float) -> float:
    """From the cosines to the nearest of a label's neurons, and to the nearest of everyday movement."""
    return nearest - _EVERYDAY_WEIGHT * everyday


def maturities(lessons: Array) -> Array:
    """From 0 for a label that was shown once, towards 1."""
    return np.asarray(1 - 1 / np.sqrt(np.maximum(lessons, 1)))


def agreements(compactness: Array, maturity: Array) -> Array:
    """For each label, from 0 to 1: how alike the model's lessons are, as far as this label has enough of them.

    A label's `compactness` is the squared length of the mean of its unit samples.
    """
    return np.asarray(maturity * (maturity @ compactness) / (maturity.sum() + 1e-9))
