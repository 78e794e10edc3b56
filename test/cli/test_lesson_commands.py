import shutil
from pathlib import Path

import pytest
from acting import traces_of
from commands import film, gwr, records, refusal

from gwr_ros.sources.synthetic import BUILDS
from gwr_ros.storage.model import StoredRecognizer, load_recognizer


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    for action in ("wave", "squat"):
        film(folder / f"{action}.avi", action)
    gwr("learn", folder / "wave.avi", "--label", "wave", "--model", folder / "model")
    gwr("learn", folder / "squat.avi", "--label", "mistake", "--model", folder / "model")
    return folder


@pytest.fixture
def model(footage, tmp_path, monkeypatch):
    """In the nodes' default folder."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    return shutil.copytree(footage / "model", tmp_path / "gwr_ros")


def usual(video):
    labels = [record["label"] for record in records("recognize", video)]
    return max(labels, key=labels.count)


def test_lessons_are_listed(model, footage):
    wave, mistake = records("lessons")
    assert (wave["label"], wave["source"], wave["teacher"]) == ("wave", str(footage / "wave.avi"), "person")
    assert 0 <= wave["start"] < wave["end"] < 3
    assert wave["seconds"] == pytest.approx(wave["end"] - wave["start"], abs=0.5)
    assert records("lessons", "--label", "MISTAKE") == [mistake]
    assert gwr("lessons").startswith(wave["id"])


def test_an_undone_lesson_leaves_no_trace_in_the_recognizer(model, footage):
    picture = load_recognizer(model).lessons()[-1].recording.pictures["jpeg"][700:740].tobytes()
    assert traces_of(picture, model)
    assert "mistake" in gwr("unteach", "--last")
    assert usual(footage / "squat.avi") is None
    assert traces_of(picture, model) == []
    assert traces_of("mistake", model / "recognizer") == traces_of("mistake", model / "networks") == []


def test_relabel_and_rebuild(model, footage):
    gwr("relabel", "squat", "--lesson", records("lessons")[1]["id"])
    gwr("relabel", "hello", "--label", "wave")
    shutil.rmtree(model / "networks")
    assert usual(footage / "wave.avi") == "hello"
    gwr("rebuild")
    assert load_recognizer(model).frames_learnt == 0
    assert usual(footage / "squat.avi") == "squat"


def test_learning_a_file_again_under_another_name_moves_it(model, footage):
    gwr("learn", footage / "squat.avi", "--label", "squat")
    assert [record["label"] for record in records("lessons")] == ["wave", "squat"]


def test_merging_twice_changes_nothing(model, footage, tmp_path):
    gwr("unteach", *[record["id"] for record in records("lessons")])
    assert "Added 2" in gwr("merge", footage / "model", footage / "model")
    assert "Added 0" in gwr("merge", footage / "model")
    gwr("merge", model, "--model", tmp_path / "new")
    assert records("lessons", "--model", tmp_path / "new") == records("lessons", "--model", footage / "model")
    assert usual(footage / "wave.avi") == "wave"


def test_mistakes_get_one_line(model, tmp_path):
    assert "no lesson 'abc'" in refusal("unteach", "abc")
    assert "--last" in refusal("unteach")
    assert "--lesson or --label" in refusal("relabel", "wave")
    assert "no model" in refusal("merge", tmp_path / "missing")
    assert "no model" in refusal("rebuild", "--model", tmp_path / "missing")
    assert not (tmp_path / "missing").exists()
    with StoredRecognizer(model):
        assert "edit_lessons" in refusal("unteach", "--last")
        assert len(records("lessons")) == 2


def test_too_many_labels_are_refused_before_anything_is_learnt(model, footage, tmp_path):
    rows = "".join(f"{footage / 'wave.avi'},label {number}\n" for number in range(1020))
    (tmp_path / "many.csv").write_text(f"file,label\n{rows}")
    assert "at most 1000 labels" in refusal("learn", tmp_path / "many.csv")
    assert len(records("lessons")) == 2


def test_pictures_stay_off_once_switched_off(model, footage):
    gwr("learn", footage / "wave.avi", "--label", "wave", "--set", "store_pictures=false")
    gwr("learn", footage / "wave.avi", "--label", "wave")
    assert [record["has_pictures"] for record in records("lessons")] == [True, True, False, False]
    assert not any(path.stat().st_mode & 0o077 for path in model.glob("*/*.sqlite3"))


def test_questions_are_listed_and_answered(model, tmp_path):
    clips = [film(tmp_path / f"{action} {build}.avi", action, build) for action in ("bow", "punch") for build in BUILDS]
    gwr("learn", *clips)
    questions = {Path(one["examples"][0]["source"]).stem.split()[0]: one for one in records("questions")}
    assert questions["bow"]["count"] == len(BUILDS)
    assert f"{len(BUILDS)} times" in gwr("questions")
    assert "NAME or --ignore" in refusal("answer", questions["bow"]["id"])
    gwr("answer", questions["bow"]["id"], "bow")
    gwr("answer", questions["punch"]["id"], "--ignore")
    assert (usual(clips[0]), usual(clips[-1]), records("questions")) == ("bow", None, [])
    assert "no question" in refusal("answer", questions["bow"]["id"], "bow")
