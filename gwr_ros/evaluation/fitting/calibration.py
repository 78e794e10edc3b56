"""Fit the two hurdles that a label must clear, and the sharpness of the hypotheses' scores."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from gwr_ros.evaluation.fitting.cases import Case, Course
from gwr_ros.recognition.calibration import Hurdles, Logistic

UNTAUGHT_SHARE = 0.14
"""Of the windows of an untaught action among well-taught ones like it, the share that is named in a typical dataset."""
FOREIGN_SHARE = 0.02
"""The same for other datasets' windows, after one showing of a few actions."""
_RIVAL_CUES = ("strength", "lead", "purity", "youth", "young_strength", "young_purity")
_EVERYDAY_CUES = ("linear", "g2_nearest", "g2_everyday", "sts_nearest", "sts_everyday")
_CUES = {False: (_EVERYDAY_CUES, (*_RIVAL_CUES, "exactness")), True: (("strength", "everyday"), _RIVAL_CUES)}
"""Each hurdle's, for taught labels and for inherited ones."""
Worth = Mapping[tuple[Course, str], float]
"""What all the cases of one kind count for, in each dataset."""
_AGAINST_EVERYDAY: Worth = {(one, "right"): 1 for one in Course} | {(one, "foreign"): 2 for one in Course}
_AGAINST_RIVALS: Worth = {
    (Course.MANY, "right"): 1.0,
    (Course.MANY, "untaught"): 1.0,
    (Course.ONCE, "right"): 1.0,
    (Course.ONCE, "wrong"): 0.15,
    (Course.FEW, "right"): 0.3,
    (Course.FEW, "untaught"): 0.05,
}


def fit_calibration(cases: Sequence[Case]) -> dict[str, Any]:
    """The contents of the calibration file: fitted on all datasets, and without each."""
    datasets = sorted({case.taught_on for case in cases})
    without = {
        name: _fit([case for case in cases if name not in (case.taught_on, case.tested_on)]) for name in datasets
    }
    return {"all": _fit(cases), "without": without}


def _fit(cases: Sequence[Case]) -> dict[str, Any]:
    return {
        name: asdict(_hurdles([case for case in cases if case.evidence.inherited == inherited], *_CUES[inherited]))
        for name, inherited in (("taught", False), ("inherited", True))
    }


def _hurdles(cases: Sequence[Case], everyday_cues: Sequence[str], rival_cues: Sequence[str]) -> Hurdles:
    everyday = _logistic(cases, everyday_cues, _AGAINST_EVERYDAY)
    rivals = _logistic(cases, rival_cues, _AGAINST_RIVALS)
    return Hurdles(
        _passing(everyday, cases, lambda case: case.course != Course.MANY and _kind(case) == "foreign", FOREIGN_SHARE),
        _passing(rivals, cases, lambda case: case.course == Course.MANY and _kind(case) == "untaught", UNTAUGHT_SHARE),
        _sharpness([case for case in cases if case.known]),
    )


def _kind(case: Case) -> str:
    if case.known:
        return "right" if case.right else "wrong"
    return "untaught" if case.tested_on == case.taught_on else "foreign"


def _logistic(cases: Sequence[Case], cues: Sequence[str], worth: Worth) -> Logistic:
    counted = [case for case in cases if (case.course, _kind(case)) in worth]
    groups = [(case.taught_on, (case.course, _kind(case))) for case in counted]
    sizes, values = Counter(groups), np.array([[case.evidence.cues[cue] for cue in cues] for case in counted])
    spreads, weights = values.std(axis=0) + 1e-6, [worth[group[1]] / sizes[group] for group in groups]
    fitted = LogisticRegression(C=100, max_iter=500).fit(values / spreads, [case.right for case in counted], weights)
    return Logistic(0.0, dict(zip(cues, (fitted.coef_[0] / spreads).round(3).tolist(), strict=True)))


def _passing(logistic: Logistic, cases: Sequence[Case], chosen: Callable[[Case], bool], share: float) -> Logistic:
    """With the bias at which this share of the chosen cases passes in the median dataset."""
    odds: dict[str, list[float]] = {}
    for case in filter(chosen, cases):
        odds.setdefault(case.taught_on, []).append(logistic.log_odds(case.evidence.cues))
    return replace(logistic, bias=-round(float(np.median([np.quantile(one, 1 - share) for one in odds.values()])), 3))


def _sharpness(cases: Sequence[Case]) -> float:
    """The one under which the true labels are likeliest."""
    leads = np.full((len(cases), max(len(case.evidence.scores) for case in cases)), -np.inf)
    for row, case in zip(leads, cases, strict=True):
        row[: len(case.evidence.scores)] = case.evidence.scores - case.evidence.scores[case.truth]
    best = minimize_scalar(lambda factor: logsumexp(factor * leads, axis=1).mean(), bounds=(1, 100), method="bounded")
    return round(float(best.x), 1)
