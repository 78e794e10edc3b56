import csv
import shutil

import av
import numpy as np
import pytest
from commands import film, gwr, lesson_list, records, refusal, run
from recordings import of_array, span, write_bag
from rosbags.highlevel import AnyReader

from gwr_ros.sources import open_clips
from gwr_ros.sources.synthetic import EMPTY, draw_scene
from gwr_ros.storage.model import load_recognizer


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    return lesson_list(tmp_path_factory.mktemp("lessons"))


@pytest.fixture(scope="module")
def model(lessons):
    assert "Learnt 120 frames" in gwr("learn", lessons, "--model", lessons.parent / "model")
    return lessons.parent / "model"


@pytest.fixture(scope="module")
def stranger(lessons):
    return film(lessons.parent / "stranger.avi", "squat", "tall")


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_another_actor_is_recognised_and_the_model_is_untouched(model, stranger):
    before = files_of(model)
    windows = records("recognize", stranger, "--model", model)
    assert len(windows) == 30 - 9
    assert list(windows[0]) == [
        "source",
        "start",
        "end",
        "state",
        "label",
        "confidence",
        "novelty",
        "hypotheses",
        "track",
        "roi",
    ]
    assert (windows[0]["source"], windows[0]["start"]) == (str(stranger), 0.0)
    assert sum(window["hypotheses"][0]["label"] == "squat" for window in windows) >= 19
    assert all((window["label"] is None) == (window["state"] != "recognized") for window in windows)
    assert files_of(model) == before


@pytest.mark.parametrize(("text", "warnings"), [("", 0), ("1,-1,900,900,50,90,0.9\n9,-1,900,900,50,90,0.9\n", 1)])
def test_bad_boxes_are_named_once_and_an_empty_file_is_fine(model, stranger, tmp_path, caplog, text, warnings):
    (tmp_path / "boxes.txt").write_text(text)
    gwr("recognize", stranger, "--model", model, "--boxes", tmp_path / "boxes.txt")
    assert ["outside" in message for message in caplog.messages] == [True] * warnings


def test_a_refused_freeze_changes_nothing_and_an_accepted_one_lasts(model, stranger, tmp_path):
    copy = shutil.copytree(model, tmp_path / "model")
    learning = ("learn", stranger, "--model", copy)
    assert "frozen" in refusal(*learning, "--label", "dip", "--set", "freeze=true")
    assert files_of(copy) == {copy / path.relative_to(model): data for path, data in files_of(model).items()}
    gwr(*learning, "--set", "freeze=true")
    assert "frozen" in refusal(*learning, "--label", "dip")


def test_settings_are_reachable(model, stranger):
    assert len(gwr("recognize", stranger, "--model", model, "--set", "stride=10").splitlines()) == 3


def test_info_shows_both_stores(model):
    (contents,) = records("info", "--model", model)
    assert list(contents["labels"]) == ["wave", "squat"]
    assert contents["memory"]["episodes"] == 4
    assert "4 episodes" in gwr("info", "--model", model)


def test_learning_continues_a_model(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "model")
    report = gwr("learn", film(tmp_path / "a.avi", "bow"), "--label", " Bow\x1b[2J ", "--model", copy)
    assert "Bow\\x1b[2J" in report
    assert "wave" not in report
    assert list(load_recognizer(copy).labels) == ["wave", "squat", "Bow\x1b[2J"]


def test_a_bag_teaches_like_its_sources_and_the_same_each_time(lessons, model, tmp_path):
    gwr("export", lessons, "-o", tmp_path / "bag")
    for name in "ab":
        gwr("learn", tmp_path / "bag", "--model", tmp_path / name)
    first, second = (load_recognizer(tmp_path / name) for name in "ab")
    assert first.labels == second.labels
    np.testing.assert_equal(first.hierarchy.state(), second.hierarchy.state())
    episodes = [
        [(one["id"], one["source"], one["start"], one["end"]) for one in records("recall", "--model", tmp_path / name)]
        for name in "ab"
    ]
    assert episodes[0] == episodes[1]
    assert first.labels == load_recognizer(model).labels
    assert records("info", "--model", tmp_path / "a")[0]["memory"]["episodes"] == 4


def test_a_late_span_in_a_bag_teaches_both_stores(tmp_path):
    images = [of_array("bgr8", draw_scene("wave", "tall", i / 10, (240, 180)), stamp=5 + i / 10) for i in range(30)]
    recorded = [(5 + i / 10, "/image_raw", image) for i, image in enumerate(images)]
    bag = write_bag(tmp_path / "bag", [*recorded, (9.0, "/label_span", span("wave", 6.0, 7.9))])
    gwr("learn", bag, "--model", tmp_path / "model")
    assert load_recognizer(tmp_path / "model").labels == {"wave": 2.0}
    (episode,) = records("recall", "--label", "wave", "--model", tmp_path / "model")
    assert episode["actions"][0]["start"] == pytest.approx(6.0)


def test_every_kind_of_output(model, stranger, lessons, tmp_path):
    names = ["out.mp4", "out.avi", "out.csv", "out", "out.mcap"]
    outputs = [argument for name in names for argument in ("-o", tmp_path / name)]
    windows = records("recognize", stranger, lessons.parent / "wave_average.avi", "--model", model, *outputs)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(names)
    for name in names[:2]:
        with av.open(tmp_path / name) as video:
            assert len(list(video.decode(video=0))) == 60
    expected = [(window["end"], window["state"], window["label"] or "") for window in windows]
    with (tmp_path / "out.csv").open() as table:
        assert [(float(row["end"]), row["state"], row["label"]) for row in csv.DictReader(table)] == expected
    for name in names[3:]:
        with AnyReader([tmp_path / name]) as bag:
            labels = bag.messages(bag.topics["/action_label"].connections)
            messages = [bag.deserialize(data, connection.msgtype) for connection, _, data in labels]
        stamps = [round(message.header.stamp.sec + message.header.stamp.nanosec / 1e9, 6) for message in messages]
        assert [(at, each.state, each.label) for at, each in zip(stamps, messages, strict=True)] == expected


def test_an_output_replaces_nothing_unasked(model, stranger, tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text("precious")
    assert "--overwrite" in refusal("recognize", stranger, "--model", model, "-o", table)
    assert table.read_text() == "precious"
    assert "one of the sources" in refusal("recognize", stranger, "--model", model, "-o", stranger, "--overwrite")
    gwr("recognize", stranger, "--model", model, "-o", table, "--overwrite")
    assert table.read_text().startswith("source,")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.avi"], "gone.avi does not exist"),
        (["--set", "strid=2"], "no setting 'strid'"),
        (["--set", "stride=often"], "stride"),
        (["--set", "stride=0"], "between 1 and"),
        (["--fps", "0"], "fps must be"),
        (["--label", "x" * 999], "at most"),
        (["--label", " "], "empty"),
        (["--lable", "x"], "No such option"),
    ],
)
def test_bad_arguments_get_one_line_and_leave_no_model(stranger, tmp_path, arguments, cause):
    assert cause in refusal("learn", stranger, "--model", tmp_path / "model", *arguments)
    assert not (tmp_path / "model").exists()


def test_a_missing_model_is_named(stranger, tmp_path):
    assert "no model in" in refusal("recognize", stranger, "--model", tmp_path / "none")
    assert "no model in" in refusal("info", "--model", tmp_path / "none")


def test_a_clip_that_fails_late_costs_only_itself(stranger, tmp_path):
    bag = write_bag(tmp_path / "bag", [(1.0, "/image", b"\x00\x01\x00\x00cut")])
    assert "no usable image" in refusal("learn", bag, stranger, "--label", "squat", "--model", tmp_path / "model")
    assert list(load_recognizer(tmp_path / "model").labels) == ["squat"]


def test_work_without_effect_is_pointed_out(model, tmp_path):
    room = film(tmp_path / "room.avi", EMPTY, seconds=1, fps=5)
    assert "nobody is in view" in run("learn", room, "--label", "wave", "--model", tmp_path / "model").stderr
    assert "gave no result" in run("recognize", room, "--model", model).stderr


def test_feature_files(model, stranger, tmp_path):
    time = np.arange(80)[:, None] / 3
    np.save(tmp_path / "circle.npy", np.hstack([np.sin(time), np.cos(time), 0 * time]))
    np.savetxt(tmp_path / "bob.csv", np.hstack([0 * time, 0 * time, np.sin(time)]), delimiter=",")
    np.save(tmp_path / "short.npy", np.load(tmp_path / "circle.npy")[:6])
    np.save(tmp_path / "wide.npy", np.ones((12, 4)))
    (tmp_path / "list.csv").write_text("file,label\ncircle.npy,circle\nbob.csv,bob\n")
    features = tmp_path / "model"
    gwr("learn", tmp_path / "list.csv", "--model", features)
    windows = records("recognize", tmp_path / "short.npy", tmp_path / "bob.csv", "--model", features)
    assert [window["hypotheses"][0]["label"] for window in windows] == ["circle"] + ["bob"] * 71
    assert list(records("info", "--model", features)[0]["labels"]) == ["circle", "bob"]
    assert "wide.npy" in refusal("recognize", tmp_path / "wide.npy", "--model", features)
    assert "one kind of input" in refusal("learn", tmp_path / "bob.csv", stranger, "--model", features)
    assert "cannot take images" in refusal("recognize", stranger, "--model", features)
    assert "cannot take feature" in refusal("recognize", tmp_path / "bob.csv", "--model", model)
    assert "no pictures" in refusal("recognize", tmp_path / "bob.csv", "--model", features, "-o", tmp_path / "a.mp4")


def test_six_weizmann_subjects_teach_the_other_three(data, tmp_path):
    clips = open_clips([data / "weizmann"])
    teachers = sorted({clip.subject for clip in clips})[:6]
    rows = [f"{clip.path},{clip.label}\n" for clip in clips if clip.subject in teachers]
    (tmp_path / "train.csv").write_text("file,label\n" + "".join(rows))
    truth = {clip.name: clip.label for clip in clips if clip.subject not in teachers}
    gwr("learn", tmp_path / "train.csv", "--model", tmp_path / "model")
    windows = records("recognize", *truth, "--model", tmp_path / "model")
    assert np.mean([window["label"] == truth[window["source"]] for window in windows]) >= 0.9
