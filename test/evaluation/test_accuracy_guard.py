"""Floors on real data, a little under the measured figures. scripts/accuracy.sh gives the figures themselves."""

import json

import pytest
from measuring_cli import gwr

from gwr_ros.evaluation import scores
from gwr_ros.evaluation.datasets import open_dataset, room_pictures
from gwr_ros.evaluation.protocols.teaching import added
from gwr_ros.evaluation.splits import Fold, hold_out, odd_teach, subjects_of
from gwr_ros.evaluation.study import Study, pooled

STRANGERS = ("lyova", "moshe", "shahar")


@pytest.fixture(scope="module")
def study(data):
    clips = open_dataset(data / "weizmann")
    return Study(clips, [hold_out(clips, STRANGERS)], rooms=room_pictures(data / "scenes/rtabmap_loop"))


@pytest.fixture(scope="module")
def one_stranger(study):
    """The same model, with a third of the test clips."""
    [fold] = study.folds
    smaller = Study(study.clips, [Fold(fold.teach, fold.test[::3])], rooms=study.rooms)
    smaller.models = study.models
    return smaller


def test_six_subjects_teach_the_commands_to_name_the_other_three(study, tmp_path):
    [fold] = study.folds
    (tmp_path / "six.csv").write_text("\n".join(["file,label", *(f"{clip.path},{clip.label}" for clip in fold.teach)]))
    assert gwr("learn", tmp_path / "six.csv", "--model", tmp_path / "model").exit_code == 0
    result = gwr("recognize", *(clip.path for clip in fold.test), "--model", tmp_path / "model", "--json")
    windows = [json.loads(line) for line in result.stdout.splitlines()]
    truth = {str(clip.path): clip.label for clip in fold.test}
    guesses = [window["hypotheses"][0]["label"] if window["hypotheses"] else None for window in windows]
    assert scores.share(guess == truth[w["source"]] for guess, w in zip(guesses, windows, strict=True)) >= 90
    assert guesses == [window.guess for one in study.clean for window in one.windows], "evaluate differs"


def test_taught_actions_are_recognized(study):
    assert scores.state_share(study.clean) >= 90


@pytest.mark.parametrize("condition", ["moving", "dim", "exposure", "clutter", "small"])
def test_a_hard_view_costs_little(one_stranger, condition):
    assert scores.window_accuracy(pooled(one_stranger.marks_under(condition))) >= 88


def test_another_room_does_not_turn_most_right_answers_into_unknown(one_stranger):
    assert scores.published_accuracy(pooled(one_stranger.marks_under("clutter"))) >= 65


def test_an_empty_room_is_not_recognized_as_an_action(one_stranger):
    assert scores.state_share(pooled(one_stranger.marks_under("nobody_still"))) == 0
    assert scores.state_share(pooled(one_stranger.marks_under("nobody_moving"))) < 1


def test_a_gesture_shown_once_is_known_again_beside_well_taught_ones(data):
    everyone = open_dataset(data / "utd_mhad_rgb")
    clips = [clip for clip in everyone if clip.subject in subjects_of(everyone)[:4]]
    figures = added(Study(clips, [hold_out(clips, [clips[0].subject])])).figures
    assert figures["new class, by the teacher: windows right, %"] >= 75
    assert figures["old classes, by the teacher: windows right, %"] >= 85


def test_skeletons_of_strangers_are_named(data):
    clips = open_dataset(data / "utkinect")
    assert scores.clip_accuracy(Study(clips, odd_teach(clips)).clean) >= 88
