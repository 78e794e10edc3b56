import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gwr_ros.recognition.calibration import Evidence, agreements, load_calibration, maturities, rival_cues

shares = st.floats(0, 1)


def judge(scores, agreement=0.0, rival_likeness=0.5, familiarity=1.0):
    scores = np.array(scores)
    cues = {**rival_cues(scores, agreement, 0.5, rival_likeness), "familiarity": familiarity}
    return load_calibration().judge(Evidence(scores, cues))


def test_a_fair_score_passes_after_one_showing_but_not_beside_many_lessons_that_agree():
    once, often = agreements(np.array([0.7, 0.7]), maturities(np.array([1, 9])))
    assert judge([0.35, 0.2], once).novelty < 0.5 < judge([0.35, 0.2], often).novelty
    assert judge([0.35, 0.2], often, rival_likeness=0.0).novelty < 0.5


def test_an_event_is_stricter_about_everyday_movement_and_more_lenient_about_rivals():
    assert judge([0.9, 0.0], familiarity=0.15).event_bias < 0 < judge([0.3, 0.25]).event_bias


@settings(derandomize=True, max_examples=100, deadline=None)
@given(shares, shares, shares, shares)
def test_a_higher_score_is_never_more_novel(score, gain, rival, agreement):
    higher, lower = judge([score + gain, rival * score], agreement), judge([score, rival * score], agreement)
    assert higher.novelty <= lower.novelty + 1e-9
