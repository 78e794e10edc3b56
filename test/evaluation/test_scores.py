from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gwr_ros.evaluation import scores
from gwr_ros.evaluation.protocols.teaching import faulty_labels
from gwr_ros.evaluation.scores import ScoredClip, Window
from gwr_ros.evaluation.takes import Take


def window(guess, confidence=0.5, novelty=0.0, state="recognized"):
    return Window(guess, state, confidence, novelty, guess if state == "recognized" else None)


def test_a_right_hypothesis_that_is_withheld_is_not_published():
    windows = [window("a"), window("a", state="unknown"), window("a", state="idle"), window("b")]
    assert scores.published_accuracy([ScoredClip("a", windows)]) == 25


@given(st.lists(st.tuples(st.sampled_from([0, 0.2, 0.5, 0.7, 1]), st.sampled_from(["idle", "unknown"])), min_size=1))
def test_the_moved_threshold_is_the_highest_that_names_few_enough(values):
    untaught = [ScoredClip("b", [window("a", novelty=novelty, state=state) for novelty, state in values])]
    threshold = scores.threshold_naming(untaught, 15)
    assert scores.state_share(scores.at_threshold(untaught, threshold)) <= 15
    assert threshold == 1 or scores.state_share(scores.at_threshold(untaught, threshold + 1e-9)) > 15


def test_the_top_hypothesis_counts_in_any_state_and_none_is_wrong():
    scored = [ScoredClip("a", [window("a"), window("a", state="idle"), window("b"), window(None)])]
    assert scores.window_accuracy(scored) == 50
    assert scores.state_share(scored) == 75
    assert scores.confusion(scored, ["a", "b"]) == [[2, 1, 1], [0, 0, 0]]


def test_a_clip_goes_by_majority_then_confidence_and_is_wrong_without_windows():
    majority = ScoredClip("a", [window("b", 1.0), window("a", 0.3), window("a", 0.3), *[window(None)] * 3])
    tie = ScoredClip("a", [window("b", 0.4), window("a", 0.6)])
    assert scores.clip_accuracy([majority, tie]) == 100
    assert scores.clip_accuracy([majority, ScoredClip("a", [])]) == 50


def test_nothing_to_count_gives_no_figure():
    assert scores.window_accuracy([]) is scores.calibration_error([]) is scores.novelty_auroc([], []) is None


def test_too_much_and_too_little_confidence_do_not_cancel():
    assert scores.calibration_error([ScoredClip("a", [window("a", 0.75)] * 3 + [window("b", 0.75)])]) == 0
    assert scores.calibration_error([ScoredClip("a", [window("a", 0.2), window("b", 0.8)])]) == pytest.approx(80)


@given(*[st.lists(st.sampled_from([0, 0.2, 0.5, 1]), min_size=1)] * 2)
def test_auroc_is_the_share_of_pairs_in_the_right_order(new, known):
    pairs = [(one > other) + (one == other) / 2 for one in new for other in known]
    groups = ([ScoredClip("a", [window("a", novelty=value) for value in values])] for values in (new, known))
    assert scores.novelty_auroc(*groups) == pytest.approx(np.mean(pairs))


def test_labels_go_missing_and_wrong_at_the_rates_asked_for():
    labels = faulty_labels(Take("a", range(10_000)), ["a", "b", "c"], 50, 40, np.random.default_rng(0))
    assert Counter(labels) == pytest.approx({None: 5000, "a": 1000, "b": 2000, "c": 2000}, abs=150)
