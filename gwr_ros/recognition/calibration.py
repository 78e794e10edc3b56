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

    def log_odds(self, cues: Cues) -> float:
        return min(self.everyday.log_odds(cues), self.rivals.log_odds(cues))


@dataclass(frozen=True)
class Calibration:
    taught: Hurdles
    inherited: Hurdles

    def judge(self, evidence: Evidence) -> Judgement:
        if not evidence.cues:
            return Judgement(np.zeros(len(evidence.scores)), 1.0, 1.0)
        hurdles = self.inherited if evidence.inherited else self.taught
        odds = np.exp(hurdles.sharpness * (evidence.scores - evidence.scores.max()))
        return Judgement(odds / odds.sum(), 1 / (1 + math.exp(min(hurdles.log_odds(evidence.cues), 30.0))), 1.0)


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


def score_cues(score: float, lead: float, lessons: float) -> dict[str, float]:
    """A label that was shown once fits other people less well, and its lead says less: hence its `youth`."""
    score, youth = max(score, 0.0), 1 / math.sqrt(max(lessons, 1))
    strength, purity = math.log(score + 0.03), lead / (score + 0.05)
    young = {"young_strength": youth * strength, "young_purity": youth * purity}
    return {"strength": strength, "lead": lead, "purity": purity, "youth": youth, **young}


def best_and_lead(scores: Array) -> tuple[int, float]:
    """The best label, and by how much it beats the next, or a score of 0 if that is more."""
    best, values = int(scores.argmax()), scores.tolist()
    return best, values.pop(best) - max([0.0, *values])
