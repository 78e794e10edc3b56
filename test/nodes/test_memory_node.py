"""The memory's services, and forgetting across both nodes while they die and return."""

import signal
import time

import pytest

pytest.importorskip("rclpy")

from acting import traces_of
from node_clips import Stage
from ros_harness import ros_arguments, wait_for
from std_srvs.srv import Trigger

from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.nodes.messages import time_message
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.srv import EditLessons, Forget, ListLessons, Recall, RecallActions, ReplayAction, Timeline


def start(ros, name, model):
    child = ros.executable(name, *ros_arguments(model=model, **({"max_age": 60} if name == "recognizer" else {})))
    ros.await_active(child, f"/{name}")
    return child


def taught(ros, label):
    return [action for action in ros.call(RecallActions, "recall_actions", label=label).actions if action.taught]


def teach(ros, stage, action, label):
    stage.show(action, 40)
    stage.label_span(label, stage.start, stage.end)
    return wait_for(lambda: taught(ros, label), "the late label")[0]


def test_a_camera_that_stamps_from_boot_is_asked_and_forgotten_by_the_clock(ros, tmp_path):
    nodes, began = ros.run(max_age=60, model=tmp_path / "robot"), time.time()
    stage = Stage(ros, time=1000.0)
    wave = teach(ros, stage, "wave", "wave")
    assert f"stores pictures of what the camera sees in {tmp_path}/robot/memory" in nodes.log
    assert wave.track and wave.thumbnail.data and 1000 <= to_seconds(wave.start) < 1002
    assert began < to_seconds(wave.start_time_of_day) <= to_seconds(wave.end_time_of_day) < time.time()
    stamps = [to_seconds(frame.header.stamp) for frame in ros.call(ReplayAction, "replay_action", id=wave.id).frames]
    assert len(stamps) > 10 and to_seconds(wave.start) <= stamps[0] and stamps[-1] <= to_seconds(wave.end)

    hour_ago = time_message(began - 3600)
    assert ros.call(Recall, "recall", since=hour_ago).total == 1
    assert not ros.call(Forget, "forget", until=hour_ago).success
    before = ros.call(Timeline, "timeline", since=hour_ago)
    assert [action.label for action in before.actions] == ["wave"]

    (tmp_path / "robot").rename(tmp_path / "renamed")
    planned = ros.call(Forget, "forget", episode_id=wave.episode_id, dry_run=True)
    assert (planned.episodes, planned.actions, planned.lessons_without_pictures) == (1, 1, 1)
    assert ros.call(Trigger, "save").success and traces_of(b"JFIF", tmp_path / "renamed")
    done = ros.call(Forget, "forget", since=hour_ago)
    assert (done.key_frames, done.lessons_without_pictures, done.pending) == (planned.key_frames, 1, False)
    assert ros.call(Timeline, "timeline").erasures != before.erasures
    assert [lesson.label for lesson in ros.call(ListLessons, "list_lessons").lessons] == ["wave"]
    nodes.stop()
    assert not traces_of(b"JFIF", tmp_path / "renamed") and not (tmp_path / "robot").exists()


@pytest.mark.parametrize("shared", [True, False], ids=["one folder", "two machines"])
def test_a_label_is_forgotten_while_the_memory_is_down(ros, tmp_path, shared):
    here, there = tmp_path / "models/here", tmp_path / "models" / ("here" if shared else "there")
    recognizer, memory = start(ros, "recognizer", here), start(ros, "episodic_memory", there)
    stage = Stage(ros)
    wait_for(
        lambda: ros.call(Recall, "recall").episodes,
        "frames to reach the memory",
        meanwhile=lambda: stage.show("stand", 10),
    )
    teach(ros, stage, "wave", "typo")
    assert ros.call(EditLessons, "edit_lessons", operation="relabel", last=True, new_label="secret").success
    assert taught(ros, "secret") and not taught(ros, "typo")
    assert ros.call(Trigger, "save").success
    memory.stop()
    ros.await_report(lambda report: "memory is gone" in report["message"])

    answer = ros.call(Forget, "forget", label="secret")
    assert answer.success and answer.lessons == 1 and answer.pending != shared
    assert ("still stored" in answer.message) != shared and not traces_of("secret", here)
    if not shared:
        assert EpisodicMemory(there / "memory", read_only=True).recall(label="secret")
        recognizer.send_signal(signal.SIGKILL)
        recognizer.finish()
        start(ros, "episodic_memory", there)
        start(ros, "recognizer", here)
        wait_for(lambda: not (here / "forgetting").exists(), "the request to be passed on")
    assert not traces_of("secret", tmp_path / "models")
