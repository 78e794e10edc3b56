import os

import numpy as np
import pytest
from acting import traces_of

from gwr_ros.errors import ModelError
from gwr_ros.recognition.features import FeatureFrame
from gwr_ros.storage.array_store import ArrayStore
from gwr_ros.storage.model import StoredRecognizer, load_recognizer, recognizer_folder


def teach(stored, label):
    for index in range(20):
        stored.recognizer.step(FeatureFrame(index / 10, np.sin([index, len(label) * index]), index == 0), label)


@pytest.fixture
def model(tmp_path):
    with StoredRecognizer(tmp_path / "new" / "model", features=True, stride=2) as stored:
        teach(stored, "Wave")
    return tmp_path / "new" / "model"


def test_a_model_is_continued_with_its_settings_and_can_be_read_meanwhile(model):
    with StoredRecognizer(model, features=True) as stored:
        teach(stored, "bow")
        assert list(load_recognizer(model).labels) == ["Wave"]
    recognizer = load_recognizer(model)
    assert (recognizer.labels, recognizer.settings.stride) == ({"Wave": 2, "bow": 2}, 2)


def test_a_new_model_opens_before_anything_is_taught(tmp_path):
    with pytest.raises(ModelError, match="there is no model"):
        load_recognizer(tmp_path)
    with StoredRecognizer(tmp_path):
        assert load_recognizer(tmp_path).labels == {}


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"features": True, "beta": 0.1}, "beta = 0.6"), ({}, "learnt from features")]
)
def test_a_contradiction_is_refused_by_name_and_frees_the_lock(model, arguments, cause):
    with pytest.raises(ModelError, match=cause):
        StoredRecognizer(model, **arguments)
    StoredRecognizer(model, features=True).close()


def test_a_store_of_something_else_is_refused(tmp_path):
    with ArrayStore(recognizer_folder(tmp_path)) as store:
        store.save({"images/other": np.zeros(3)})
    with pytest.raises(ModelError, match="does not hold a recognizer"):
        StoredRecognizer(tmp_path)


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "model").touch()
    with pytest.raises(ModelError, match="a file is in the way"):
        StoredRecognizer(tmp_path / "model", must_write=False)


@pytest.mark.parametrize("name", ["a.sqlite3", "b.sqlite3"])
def test_after_a_clean_exit_damage_to_either_file_loses_nothing(model, name):
    os.truncate(recognizer_folder(model) / name, 5000)
    with StoredRecognizer(model, features=True) as stored:
        assert f"{name} is damaged" in stored.notice
        assert stored.recognizer.labels == {"Wave": 2}


def test_a_forgotten_label_leaves_both_files_at_the_next_save(model):
    with StoredRecognizer(model, features=True) as stored:
        assert traces_of("Wave", model)
        stored.recognizer.forget("wave")
        stored.save()
        assert not traces_of("Wave", model)


@pytest.mark.skipif(os.geteuid() == 0, reason="no folder is read-only to root")
def test_a_read_only_model_still_recognises(model):
    recognizer_folder(model).chmod(0o500)
    with pytest.raises(ModelError, match="read-only"):
        StoredRecognizer(model, features=True)
    stored = StoredRecognizer(model, features=True, must_write=False)
    assert "read-only" in stored.autosave.error
    assert stored.recognizer.labels == load_recognizer(model).labels == {"Wave": 2}
