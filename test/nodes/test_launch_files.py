"""Each launch file under the real `ros2 launch`, where there is one."""

import shutil
import signal

import pytest

pytest.importorskip("rclpy")

from node_clips import Stage, folder_of
from ros_harness import wait_for

from gwr_ros.storage.model import load_recognizer

# Not importorskip: importing launch would stop other tests' loggers from propagating.
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2 launch, which has no wheel")


def launch(ros, name, *arguments):
    return ros.start("ros2", "launch", "--noninteractive", "gwr_ros", f"{name}.launch.py", *arguments)


def test_robot(ros):
    launched = launch(ros, "robot", "namespace:=head", "camera:=/head/image_raw", "viewer:=true")
    ros.await_active(launched, "/head/recognizer")
    Stage(ros, "/head").teach("wave")
    wait_for(lambda: ("viewer", "/head") in ros.node.get_node_names_and_namespaces(), "the viewer")
    launched.stop(signal.SIGINT)
    assert launched.log.count("finished cleanly") == 2
    assert list(load_recognizer(ros.home / "gwr_ros" / "head").labels) == ["wave"]


def test_replay(ros, tmp_path):
    launched = launch(
        ros, "replay", f"source:={folder_of('wave', tmp_path)}", "label:=1", "rate:=4", f"model:={tmp_path}/m"
    )
    assert launched.finish() == 0
    assert launched.log.count("finished cleanly") == 2
    assert load_recognizer(tmp_path / "m").labels["1"] > 3.5


def test_demo(ros):
    launched = launch(ros, "demo")
    wait_for(lambda: "recognized 'wave'" in launched.log, "a recognised action")
    launched.stop(signal.SIGINT)
    assert "finished cleanly" in launched.log
