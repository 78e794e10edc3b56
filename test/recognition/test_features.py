import numpy as np
import pytest

from gwr_ros.errors import ModelError
from gwr_ros.recognition.features import FeatureFrame, FeatureRecognizer


def circling(speed, count, start=0.0):
    angles = speed * np.arange(count)[:, None] + np.arange(6) * 7 * speed
    return [FeatureFrame(start + index / 10, vector, index == 0) for index, vector in enumerate(np.sin(angles))]


def run(recognizer, frames, label=None, learn=False):
    results = [recognizer.step(frame, label, learn or label is not None) for frame in frames]
    return [result for result in [*results, recognizer.finish()] if result]


@pytest.fixture
def taught():
    recognizer = FeatureRecognizer()
    run(recognizer, circling(0.3, 60), "slow")
    run(recognizer, circling(0.6, 60), "fast")
    return recognizer


@pytest.mark.parametrize(("rows", "windows"), [(1, 1), (9, 1), (10, 1), (25, 16)])
def test_a_clip_gives_a_result_a_window_and_at_least_one(taught, rows, windows):
    results = run(taught, circling(0.6, rows))
    assert len(results) == windows
    assert (results[0].start, results[-1].end) == (0, pytest.approx((rows - 1) / 10))
    assert {result.label for result in results} == {"fast"}
    assert [hypothesis.label for hypothesis in results[0].hypotheses] == ["fast", "slow"]


def test_untaught_movement_is_unknown_and_stillness_is_idle(taught):
    assert {result.state for result in run(taught, circling(-0.45, 40))} == {"unknown"}
    assert {result.state for result in run(taught, circling(0, 40))} == {"idle"}


def test_a_held_posture_can_be_taught(taught):
    run(taught, circling(0, 30), "rest")
    assert {result.label for result in run(taught, circling(0, 20))} == {"rest"}


def test_a_span_is_taught_afterwards(taught):
    run(taught, circling(-0.45, 60, start=100), learn=True)
    assert taught.teach_span("back", 101, 104.9) == 40
    assert taught.labels == {"slow": 6, "fast": 6, "back": 4}
    assert {result.label for result in run(taught, circling(-0.45, 30))} == {"back"}


def test_settings_may_change_unless_they_shape_the_network(taught):
    assert len(run(FeatureRecognizer.from_state(taught.state(), stride=5), circling(0.3, 20))) == 3
    with pytest.raises(ModelError, match="depth = 9"):
        FeatureRecognizer.from_state(taught.state(), depth=3)
