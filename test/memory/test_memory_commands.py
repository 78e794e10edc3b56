import json
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import cv2
import pytest
from acting import traces_of
from click.testing import CliRunner
from drawn_places import no_room_beyond, pan, room, show
from matplotlib.figure import Figure
from PIL import Image

from gwr_ros.cli.main import main
from gwr_ros.evaluation.experiment import Setup
from gwr_ros.evaluation.experiments import episodes, recalls, spirals
from gwr_ros.memory.corrections import after_teaching
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.memory.times import format_span, parse_time
from gwr_ros.pipeline import Pipeline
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


def test_actions_are_listed_by_the_clock_and_replayed(gwr):
    walk, wave = records(gwr("recall", "--actions", "--since", "1h ago", "--json"))
    assert (wave["label"], wave["source"], wave["episode"], walk["episode"]) == ("Wave", "clips/a.avi", 1, 2)
    assert "2 action(s); these are the newest 1" in gwr("recall", "--actions", "-n", "1").output
    assert "None of the 2 episodes" in gwr("recall", "--until", "yesterday").output
    assert len(records(gwr("recall", "--action", str(wave["id"]), "--sheet", "wave.gif", "--json"))) == 20
    with Image.open("wave.gif") as animation:
        assert animation.n_frames == 20


@pytest.mark.parametrize(("name", "left"), [("a.avi", "clips/a.avi"), ("./clips/a.avi", "a.avi")])
def test_forgetting_a_source_takes_the_exact_match(gwr, name, left):
    with EpisodicMemory(memory_folder("model")) as memory:
        for source in ("a.avi", "day2/b.avi"):
            show(memory, pan(3, 20), source)
    assert "2 sources are called b.avi" in gwr("forget", "--source", "b.avi").output
    assert name.removeprefix("./") in gwr("forget", "--source", name).output
    assert {each["source"] for each in records(gwr("recall", "--json"))} == {left, "clips/b.avi", "day2/b.avi"}


@pytest.fixture
def taught(gwr):
    """The model `robot`, with a lesson from each of two clips. Gives the time of day between the two."""
    with StoredRecognizer("robot") as stored, EpisodicMemory(memory_folder("robot")) as memory:
        for action in ("wave", "squat"):
            between = time.time()
            clip = replace(actor_clip(action, seconds=3, size=(320, 240)), name=f"{action}.avi", label=f"my {action}")
            list(Pipeline(stored.recognizer, memory).run(clip))
    return between


def pictured():
    return {lesson.label: lesson.has_pictures for lesson in load_recognizer("robot", lessons_only=True).lessons()}


@pytest.mark.parametrize("cue", ["--source", "--episode", "--since"])
def test_lessons_lose_the_pictures_of_what_is_forgotten_and_go_on_teaching(gwr, taught, cue):
    what = ["--model", "robot", cue, {"--source": "squat.avi", "--episode": "2", "--since": str(taught)}[cue]]
    assert "nothing was forgotten" in gwr("forget", "--model", "robot", "--until", "30d ago").output
    planned = gwr("forget", *what, "--dry-run").output
    assert "would drop the pictures of 1 lesson" in planned and "squat.avi" in planned and all(pictured().values())
    assert gwr("forget", *what).output == planned.replace("would drop", "dropped").replace("would forget", "forgot")
    assert pictured() == {"my wave": True, "my squat": False}
    assert [each["source"] for each in records(gwr("recall", "--model", "robot", "--json"))] == ["wave.avi"]


def test_remembered_actions_follow_their_lessons(gwr, taught):
    def remembered():
        actions = records(gwr("recall", "--model", "robot", "--actions", "--json"))
        return [(action["source"], action["label"]) for action in actions if action["taught"]]

    with StoredRecognizer("robot") as stored, EpisodicMemory(memory_folder("robot")) as memory:
        before = stored.recognizer.lessons()
        clip = replace(actor_clip("wave", seconds=3, size=(320, 240)), name="wave.avi", label="hello")
        list(Pipeline(stored.recognizer, memory).run(clip))
        memory.correct(after_teaching(before, stored.recognizer.lessons()))
    assert remembered() == [("wave.avi", "hello"), ("squat.avi", "my squat")]
    assert gwr("relabel", "My Squat", "--label", "my squat", "--model", "robot").exit_code == 0
    assert gwr("unteach", "--last", "--model", "robot").exit_code == 0
    assert remembered() == [("squat.avi", "My Squat")]


@pytest.mark.parametrize("room", [0, 2000])
def test_with_a_full_disk_all_of_a_label_goes_later_or_none(gwr, taught, room):
    with no_room_beyond(room):
        answer = gwr("forget", "--model", "robot", "--label", "my wave")
    assert answer.exit_code == 1 and traces_of("my wave", Path("robot"))
    assert ("as soon as they can" if room else "nothing was forgotten") in answer.output
    gwr("forget", "--model", "robot", "--label", "something else")
    assert bool(traces_of("my wave", Path("robot"))) == ("my wave" in pictured()) == (not room)
    assert not Path("robot/forgetting").exists()
