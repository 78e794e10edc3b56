import json
import time
from datetime import datetime

import cv2
import pytest
from click.testing import CliRunner
from drawn_places import pan, room, show
from matplotlib.figure import Figure

from gwr_ros.cli.main import main
from gwr_ros.evaluation.experiment import Setup
from gwr_ros.evaluation.experiments import episodes, recalls, spirals
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.memory.times import format_span, parse_time
from gwr_ros.sources.synthetic import ACTIONS, BUILDS, actor_clip
from gwr_ros.storage.model import StoredRecognizer, load_recognizer, memory_folder


@pytest.fixture
def gwr(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with EpisodicMemory(memory_folder("model")) as memory:
        show(memory, pan(1, 40), "clips/a.avi", action="Wave")
        show(memory, pan(2, 40), "clips/b.avi", action="\x1b[2Jwalk")
    cv2.imwrite("cue.png", pan(1, 40)[20] // 2)
    cv2.imwrite("unseen.png", room(99))
    return lambda *arguments: CliRunner().invoke(main, [arguments[0], "--model", "model", *arguments[1:]])


def records(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_recall_prints_an_object_a_line_best_first(gwr):
    best, other = records(gwr("recall", "cue.png", "--json"))
    just_now = pytest.approx(time.time(), abs=600)
    assert best == {
        "id": 1,
        "source": "clips/a.avi",
        "start": 0.0,
        "end": 3.9,
        "at": pytest.approx(2, abs=0.6),
        "score": pytest.approx(1, abs=0.1),
        "time_of_day": just_now,
        "people": 1,
        "action_count": 1,
        "actions": [
            {"label": "Wave", "start": 0.0, "end": 3.9, "id": 1, "track": 1, "taught": True, "time_of_day": just_now}
        ],
    }
    assert other["score"] < 0.5
    assert [each["id"] for each in records(gwr("recall", "--json"))] == [2, 1]
    assert [each["id"] for each in records(gwr("recall", "--json", "--source", "a.avi", "--since", "1"))] == [1]
    stamps = [each["stamp"] for each in records(gwr("recall", "--episode", "1", "--until", "2", "--json"))]
    assert stamps == sorted(stamps) and 1 < stamps[-1] <= 2


def test_recall_says_when_nothing_fits(gwr):
    assert "Nothing remembered looks like" in gwr("recall", "unseen.png").output
    assert "Remembered actions: " in gwr("recall", "--label", "jump").output
    assert "\x1b" not in gwr("recall").output and "[2Jwalk" in gwr("recall").output
    gwr("forget", "--since", "0", "--source", "a.avi")
    gwr("forget", "--episode", "2")
    assert "The memory is empty" in gwr("recall").output


@pytest.mark.parametrize("cue", [["cue.png"], ["--label", "wave"], ["--since", "2"], ["--episode", "1"]])
def test_a_contact_sheet_shows_the_key_frames_and_replaces_no_file(gwr, cue):
    assert gwr("recall", *cue, "--sheet", "sheet.png").exit_code == 0
    assert (cv2.imread("sheet.png")[30:140, 10:160] != cv2.imread("sheet.png")[0, 0]).mean() > 0.9
    assert "exists already" in gwr("recall", *cue, "--sheet", "sheet.png").output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["recall", "missing.png"], "missing.png"),
        (["recall", "--since", "1,5"], "not a time"),
        (["recall", "--episode", "9"], "no episode 9"),
        (["recall", "--model", "nowhere"], "no model"),
        (["forget"], "say what"),
        (["forget", "--label", "", "--episode", "1"], "not empty"),
        (["forget", "--label", "jump"], "nothing was forgotten"),
        (["forget", "--until", "2"], "--source"),
    ],
)
def test_a_bad_request_gets_one_line_and_changes_nothing(gwr, arguments, cause):
    before, result = records(gwr("recall", "--json")), gwr(*arguments)
    assert result.exit_code == 1 and cause in result.output and len(result.output.splitlines()) == 1
    assert records(gwr("recall", "--json")) == before


def test_forgetting_a_label_reaches_both_stores_or_neither(gwr):
    with StoredRecognizer("model") as stored:
        for frame in actor_clip(next(iter(ACTIONS)), next(iter(BUILDS)), 3).frames():
            stored.recognizer.step(frame, "wave")
        stored.save()
        assert "already has a writer" in gwr("forget", "--label", "wave").output
    assert records(gwr("recall", "--label", "wave", "--json")) and "wave" in load_recognizer("model").labels
    assert gwr("forget", "--label", "WAVE").exit_code == 0
    assert [each["id"] for each in records(gwr("recall", "--json"))] == [2]
    assert not load_recognizer("model").labels


def test_times_are_typed_and_shown_as_people_do():
    noon = datetime(2026, 5, 1, 12).timestamp()
    assert parse_time(" 2026-05-01 12:00") == noon
    assert parse_time("2026-05-01T00:00:00Z") == 1777593600
    assert parse_time("10m ago") == pytest.approx(time.time() - 600, abs=60)
    assert format_span(noon, noon + 61) == "2026-05-01 12:00:00 to 12:01:01"
    assert format_span(1, 2.5) == "1.0 to 2.5 s"


def test_the_papers_experiments(tmp_path):
    for index, image in enumerate(pan(1, 60, 1) + [255 - image // 4 for image in pan(2, 60, 1)]):
        cv2.imwrite(str(tmp_path / f"{index}.png"), image)
    reports = [experiment.run(Setup(tmp_path, quick=True)) for experiment in (spirals, episodes, recalls)]
    values = {row.measure: (row.paper_preset, row.default) for report in reports for row in report.rows}
    assert values["Episodic TopoART: clusters"] == (2, 2)
    assert values["episodes among the test images, rho 0.7"] == values["episodes recalled"] == (2, 2)
    for report in reports:
        report.draw(figure := Figure())
        assert any(axes.images for axes in figure.axes)
