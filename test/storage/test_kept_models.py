"""A model that a release stored must open whole, recognise, and go on learning.

`scripts/model_trials.py fixture` writes the archive for a release.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from acting import traces_of
from killing import kill_writers

from gwr_ros import ActionRecognizer
from gwr_ros.arrays import unnest
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources.synthetic import actor_clip
from gwr_ros.storage.array_store import ArrayStore
from gwr_ros.storage.model import StoredRecognizer, load_recognizer, memory_folder, recognizer_folder

pytestmark = pytest.mark.filterwarnings("ignore:Python 3.14 will, by default, filter:DeprecationWarning")


@pytest.fixture
def models(tmp_path):
    for archive in ("models_v1.tar.xz", "paper_model_v1.tar.xz"):
        shutil.unpack_archive(Path(__file__).with_name(archive), tmp_path)
    return tmp_path


def outcomes(recognizer, action):
    return list(Pipeline(recognizer, learn=False).run(actor_clip(action, seconds=3, size=(320, 240), phase=0.4)))


def usual_label(recognizer, action):
    labels = [outcome.result.label for outcome in outcomes(recognizer, action) if outcome.result]
    return max(labels, key=labels.count)


def answer(recognizer, speed):
    recognizer.reset_context()
    return [recognizer.predict_one([np.sin(speed * step), np.cos(speed * step)]) for step in range(25)][-1]


def test_the_image_model_recognises_recalls_and_learns(models):
    model = models / "images"
    before = load_recognizer(model).lessons()
    assert [(lesson.label, lesson.seconds) for lesson in before] == [("wave", 2.9), ("squat", 2.9)]
    with StoredRecognizer(model) as stored, EpisodicMemory(memory_folder(model)) as memory:
        assert not stored.notice
        assert memory.recall(label="squat")[0].picture
        list(Pipeline(stored.recognizer, memory).run(actor_clip("jumping jacks", seconds=3, size=(320, 240))))
    recognizer = load_recognizer(model)
    assert recognizer.lessons()[:2] == before
    for _ in range(2):
        for action in ("wave", "squat", "jumping jacks"):
            assert usual_label(recognizer, action) == action
        recognizer.rebuild()
    assert {event.label for outcome in outcomes(recognizer, "wave") for event in outcome.events} == {"wave"}


def test_a_state_that_a_program_stored_opens_too(models):
    state = ArrayStore(recognizer_folder(models / "images"), read_only=True).load()
    assert usual_label(ActionRecognizer.from_state(unnest("images", state)), "squat") == "squat"


def test_inherited_labels_can_be_renamed_merged_and_forgotten_without_a_trace(models):
    model = models / "images"
    state = ArrayStore(recognizer_folder(model), read_only=True).load()
    neuron = state["images/hierarchy/sts/weights"][state["images/hierarchy/sts/owners"] == 1][0, :16].tobytes()
    other = ActionRecognizer()
    assert len(other.merge(load_recognizer(model))) == 2
    with StoredRecognizer(model) as stored:
        assert stored.recognizer.merge(other) == []
        stored.recognizer.relabel("hello", label="wave")
        stored.recognizer.forget("squat")
    assert traces_of(neuron, model) == traces_of("squat", recognizer_folder(model)) == []
    recognizer = load_recognizer(model)
    assert [usual_label(recognizer, action) for action in ("wave", "squat")] == ["hello", None]
    recognizer.merge(other)
    assert [usual_label(recognizer, action) for action in ("wave", "squat")] == ["hello", "squat"]


def test_the_feature_model_recognises_and_can_be_edited(models):
    with StoredRecognizer(models / "features", features=True) as stored:
        assert [answer(stored.recognizer, speed) for speed in (0.3, 0.7)] == ["slow", "fast"]
        stored.recognizer.relabel("quick", label="fast")
        stored.recognizer.forget("slow")
    recognizer = load_recognizer(models / "features")
    assert (list(recognizer.labels), answer(recognizer, 0.7)) == (["quick"], "quick")
    assert answer(recognizer, 0.3) != "slow"


def test_the_paper_model_keeps_its_networks_and_can_be_edited(models):
    old = ArrayStore(recognizer_folder(models / "paper"), read_only=True).load()
    recognizer = load_recognizer(models / "paper")
    for name in ("g1_pose/weights", "g2_motion/weights", "sts/weights", "sts/votes"):
        np.testing.assert_equal(recognizer.hierarchy.state()[name], old[f"images/hierarchy/{name}"])
    recognizer.relabel("squat", label="wave")
    assert set(recognizer.hierarchy.vocabulary.names) - {""} == {"squat"}


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_kills_while_teaching_editing_merging_and_migrating_lose_nothing_acknowledged(tmp_path):
    assert sum(kill_writers(tmp_path, 8).values()) == 8
