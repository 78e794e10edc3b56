"""Fit the two hurdles that a label must clear, and the sharpness of the hypotheses' scores."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, logsumexp

from gwr_ros.arrays import Array
from gwr_ros.evaluation.fitting.cases import Case, Course
from gwr_ros.recognition.calibration import Hurdles, Logistic

UNTAUGHT_SHARE, EXCESS_COST = 0.14, 1.5
"""The share of an untaught action's windows that may be named among well-taught ones, and what each further one
costs, in right windows."""
INHERITED_UNTAUGHT_SHARE = 0.45
"""At this share, the labels of a model of format 1 are published about as readily as they were."""
SHOWN_ONCE_WORTH, SHOWN_ONCE_COST = 0.5, 0.4
"""What right windows count for after one showing, and what an untaught one that is then named costs of that."""
FOREIGN_SHARE = 0.01
"""The share of other datasets' windows that may be named after one showing."""
_RIVALS_SLOPE, _EVERYDAY_SLOPE = 12.0, 28.0
"""Log odds for each unit of margin, and of familiarity."""
_RIVAL_CUES = ("margin", "exactness", "closeness")
_SHARED_ACTIONS = 0.2
_SOFTNESS = 0.03
"""The width of margin over which the fit lets a case pass by degrees."""


def fit_calibration(cases: Sequence[Case]) -> dict[str, Any]:
    """The contents of the calibration file: fitted on all datasets, and without each."""
    datasets = sorted({case.taught_on for case in cases})
    without = {
        name: _fit([case for case in cases if name not in (case.taught_on, case.tested_on)]) for name in datasets
    }
    return {"all": _fit(cases), "without": without}


def _fit(cases: Sequence[Case]) -> dict[str, Any]:
    return {
        name: asdict(_hurdles([case for case in cases if case.evidence.inherited == inherited], share))
        for name, inherited, share in (("taught", False, UNTAUGHT_SHARE), ("inherited", True, INHERITED_UNTAUGHT_SHARE))
    }


def _hurdles(cases: Sequence[Case], untaught_share: float) -> Hurdles:
    rivals = _against_rivals([case for case in cases if case.tested_on == case.taught_on], untaught_share)
    everyday = _against_everyday([case for case in cases if case.tested_on != case.taught_on])
    return Hurdles(everyday, rivals, _sharpness([case for case in cases if case.known]))


def _against_rivals(cases: Sequence[Case], untaught_share: float) -> Logistic:
    """The margin to ask for, and how much more for exact lessons, that serves every dataset best."""
    groups = []
    for dataset in sorted({case.taught_on for case in cases}):
        for many in (True, False):
            own = [case for case in cases if case.taught_on == dataset and (case.course == Course.MANY) == many]
            right, untaught = (case for case in own if case.right), (case for case in own if not case.known)
            groups.append((many, _values(right), _values(untaught), sum(case.known for case in own)))

    def loss(fit: Array) -> float:
        total = 0.0
        for many, right, untaught, known in groups:
            found, named = (expit((fit[0] + one @ (1, *fit[1:])) / _SOFTNESS) for one in (right, untaught))
            if many:
                total += EXCESS_COST * np.logaddexp(0, 50 * (named.mean() - untaught_share)) / 50 - found.sum() / known
            else:
                total += SHOWN_ONCE_WORTH * (SHOWN_ONCE_COST * named.mean() - found.sum() / known)
        return total

    bias, *weights = (_RIVALS_SLOPE * minimize(loss, (-0.3, -1.0, 0.5), method="Nelder-Mead").x).round(3).tolist()
    return Logistic(bias, dict(zip(_RIVAL_CUES, (_RIVALS_SLOPE, *weights), strict=True)))


def _against_everyday(cases: Sequence[Case]) -> Logistic:
    """Other datasets' actions stand in for everyday movement, but for the likest: datasets have some in common."""
    actions = defaultdict(list)
    for case in cases:
        actions[case.taught_on, case.tested_on, case.action].append(case.evidence.cues["familiarity"])
    ranked = sorted(actions.values(), key=lambda values: float(np.quantile(values, 0.9)))
    least = np.quantile(np.concatenate(ranked[: round((1 - _SHARED_ACTIONS) * len(ranked))]), 1 - FOREIGN_SHARE)
    return Logistic(-round(_EVERYDAY_SLOPE * float(least), 3), {"familiarity": _EVERYDAY_SLOPE})


def _values(cases: Iterable[Case]) -> Array:
    return np.array([[case.evidence.cues[cue] for cue in _RIVAL_CUES] for case in cases])


def _sharpness(cases: Sequence[Case]) -> float:
    """The one under which the true labels are likeliest."""
    leads = np.full((len(cases), max(len(case.evidence.scores) for case in cases)), -np.inf)
    for row, case in zip(leads, cases, strict=True):
        row[: len(case.evidence.scores)] = case.evidence.scores - case.evidence.scores[case.truth]
    best = minimize_scalar(lambda factor: logsumexp(factor * leads, axis=1).mean(), bounds=(1, 100), method="bounded")
    return round(float(best.x), 1)
