"""A model of every format version so far must open, recognise and go on learning.

scripts/make_model_fixture.py writes one for a new version.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources.synthetic import actor_clip
from gwr_ros.storage.database import FORMAT_VERSION
from gwr_ros.storage.model import StoredRecognizer, load_recognizer, memory_folder

pytestmark = pytest.mark.filterwarnings("ignore:Python 3.14 will, by default, filter:DeprecationWarning")


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def models(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"models_v{request.param}.tar.xz"), tmp_path)
    return tmp_path


def usual_label(recognizer, action):
    clip = actor_clip(action, seconds=3, size=(320, 240), phase=0.4)
    labels = [outcome.result.label for outcome in Pipeline(recognizer, learn=False).run(clip) if outcome.result]
    return max(labels, key=labels.count)


def test_the_image_model_recognises_recalls_and_learns(models):
    model = models / "images"
    with StoredRecognizer(model) as stored, EpisodicMemory(memory_folder(model)) as memory:
        assert not stored.notice
        assert memory.recall(label="squat")[0].picture
        list(Pipeline(stored.recognizer, memory).run(actor_clip("jumping jacks", seconds=3, size=(320, 240))))
    recognizer = load_recognizer(model)
    for action in ("wave", "squat", "jumping jacks"):
        assert usual_label(recognizer, action) == action


def test_the_feature_model_recognises(models):
    recognizer = load_recognizer(models / "features")
    for label, speed in (("slow", 0.3), ("fast", 0.7)):
        recognizer.reset_context()
        assert [recognizer.predict_one([np.sin(speed * step), np.cos(speed * step)]) for step in range(25)][-1] == label
