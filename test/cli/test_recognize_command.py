"""Tracks, events and person boxes in `gwr recognize` and `gwr export`."""

import csv
from dataclasses import replace

import pytest
from commands import gwr, lesson_list, records
from recordings import write_video
from rosbags.highlevel import AnyReader

from gwr_ros.cli.recognize import _with_every_end
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources import open_clips
from gwr_ros.sources.synthetic import EMPTY, Actor, actor_boxes, draw_actors
from gwr_ros.storage.model import load_recognizer

SIZE = (320, 240)
PAIR = [Actor("wave", place=0.27, scale=0.85), Actor("squat", place=0.73, scale=0.85)]


def film(path, actors, seconds):
    return write_video(path, [draw_actors(actors, index / 10, SIZE) for index in range(seconds * 10)], 10)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recognize")
    gwr("learn", lesson_list(folder), "--model", folder / "model")
    return folder / "model"


@pytest.fixture(scope="module")
def pair(model):
    return film(model.parent / "pair.avi", PAIR, 4)


@pytest.fixture(scope="module")
def boxes(model):
    rows = [
        (index + 1, number, *box, 0.9)
        for index in range(0, 40, 5)
        for number, box in enumerate(actor_boxes(PAIR, index / 10, SIZE), 7)
    ]
    (path := model.parent / "pair.txt").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def test_every_track_is_in_the_lines_the_table_and_the_bag(model, pair, boxes, tmp_path):
    source = [pair, "--boxes", boxes, "--model", model]
    lines = records("recognize", *source, "--tracks", "-o", tmp_path / "a.csv", "-o", tmp_path / "bag")
    assert len(lines) == 2 * (40 - 9)
    left, right = sorted(lines[-2:], key=lambda line: line["roi"][0])
    assert [line["hypotheses"][0]["label"] for line in (left, right)] == ["wave", "squat"]
    assert {line["track"] for line in lines} == {left["track"], right["track"]}
    assert records("recognize", *source) == lines[::2]

    expected = [(line["track"], line["label"] or "", line["roi"][3]) for line in lines]
    with (tmp_path / "a.csv").open() as table:
        assert [(int(row["track"]), row["label"], int(row["roi_height"])) for row in csv.DictReader(table)] == expected
    with AnyReader([tmp_path / "bag"]) as bag:
        crowds = [bag.deserialize(data, of.msgtype) for of, _, data in bag.messages(bag.topics["/actors"].connections)]
    assert [(one.track, one.label, one.roi.height) for crowd in crowds for one in crowd.actors] == expected
    assert {one.detection_id for one in crowds[-1].actors} == {"7", "8"}


def test_an_empty_room_has_windows_but_no_track(model, tmp_path):
    room = film(tmp_path / "room.avi", [Actor(EMPTY)], 1)
    assert [(line["track"], line["roi"]) for line in records("recognize", room, "--model", model)] == [(None, None)]
    assert not records("recognize", room, "--model", model, "--tracks")


def test_an_event_that_lasts_to_the_end_of_its_clip_is_printed_under_that_clip(model, tmp_path):
    clips = [film(tmp_path / f"{name}.avi", [Actor([("stand", 1), (name, 3)])], 4) for name in ("wave", "squat")]
    events = records("recognize", *clips, "--model", model, "--events", "-o", tmp_path / "a.csv", "-o", tmp_path / "a")
    assert list(events[0]) == ["source", "track", "label", "start", "announced", "end", "confidence", "roi"]
    expected = [(str(clip), clip.stem) for clip in clips]
    assert [(event["source"], event["label"]) for event in events] == expected
    assert all(0 <= event["start"] <= event["announced"] < event["end"] <= 3.9 for event in events)
    with (tmp_path / "a.csv").open() as table:
        assert [(row["source"], row["label"]) for row in csv.DictReader(table)] == expected
    with AnyReader([tmp_path / "a"]) as bag:
        assert bag.topics["/action_events"].msgcount == 4

    gwr("export", *clips, "-o", tmp_path / "both")
    events = records("recognize", tmp_path / "both", "--model", model, "--events")
    assert [(event["source"], event["label"]) for event in events] == expected


def test_an_event_is_ended_when_its_clip_is_cut_short(model, tmp_path):
    pipeline = Pipeline(load_recognizer(model), learn=False)
    (clip,) = open_clips([film(tmp_path / "a.avi", [Actor("wave")], 4)])

    def interrupted(clip):
        for outcome in pipeline.run(clip):
            yield clip, outcome
            if outcome.events:
                return

    run = (item for each in (clip, replace(clip)) for item in interrupted(each))
    phases = [event.phase for _, outcome in _with_every_end(run, pipeline) for event in outcome.events]
    assert phases == ["began", "ended"] * 2


def test_exported_boxes_come_back_with_their_images(pair, boxes, tmp_path):
    def found(clip):
        runs = [run for frame in clip.frames() for run in frame.detections]
        return [(run.stamp - runs[0].stamp, int(one.id), *one.box) for run in runs for one in run.people]

    gwr("export", pair, "--boxes", boxes, "-o", tmp_path / "bag")
    exported, original = found(open_clips([tmp_path / "bag"])[0]), found(open_clips([pair], boxes=boxes)[0])
    assert len(original) == 16
    assert exported == [pytest.approx(row) for row in original]
