"""What a user has switched off stays off."""

import pytest

pytest.importorskip("rclpy")

from node_clips import Stage
from ros_harness import Ros, wait_for
from std_srvs.srv import SetBool, Trigger

from gwr_ros.srv import ListLessons, Recall

DEFAULTS = "/**:\n  ros__parameters: {learning: true, store_pictures: true, picture_days: 0.0}\n"
NODES = ("recognizer", "episodic_memory")


def test_switches_outlast_a_kill_and_a_file_of_defaults_but_not_a_typed_parameter(ros, tmp_path):
    (defaults := tmp_path / "defaults.yaml").write_text(DEFAULTS)
    command = ["run", "--ros-args", "--params-file", defaults, "-p", "max_age:=60"]
    nodes = ros.gwr(*command)
    ros.await_active(nodes)
    assert f"taught or not, are stored in {ros.home / 'gwr_ros'}" in nodes.log
    assert ros.set_parameter("store_pictures", False).successful
    Stage(ros).teach("wave")
    assert ros.call(Trigger, "save").success
    assert ros.set_parameter("picture_days", 7, "episodic_memory").successful
    assert ros.set_parameter("watching", True).successful
    assert ros.set_parameter("novelty_threshold", 0.25).successful
    wait_for(lambda: not ros.parameter("store_pictures", "episodic_memory") and ros.parameter("picture_days") == 7)
    assert ros.call(SetBool, "set_learning", data=False).success
    nodes.kill()
    nodes.wait()

    with Ros(ros.home) as again:
        nodes = again.gwr(*command)
        again.await_active(nodes)
        assert "learning is off" in nodes.log
        assert "lessons store no pictures" in nodes.log
        assert [again.parameter(name, node) for node in NODES for name in ("store_pictures", "picture_days")] == [
            False,
            7,
        ] * 2
        assert [again.parameter(name) for name in ("learning", "watching", "novelty_threshold")] == [False, True, 0.25]
        Stage(again, time=2000.0).teach("squat")
        lessons = again.call(ListLessons, "list_lessons", previews=True).lessons
        # With `watching` on, it may have taught itself a second wave.
        assert {(lesson.label, lesson.has_pictures, len(lesson.preview)) for lesson in lessons} == {("wave", False, 0)}
        assert not again.call(Recall, "recall", label="squat").episodes
        nodes.stop()

        again.await_active(again.gwr(*command, "-p", "learning:=true"))
        assert again.await_report(lambda report: report["learning"] == "True")["store_pictures"] == "False"
