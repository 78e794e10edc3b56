"""Lifecycle, signals, dying neighbours and failing disks."""

import os
import resource
import signal
import sys

import pytest

pytest.importorskip("rclpy")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from node_clips import Stage, verdict
from ros_harness import ros_arguments, wait_for
from std_srvs.srv import Trigger

from gwr_ros.srv import Recall
from gwr_ros.storage.model import load_recognizer

NODES = ("recognizer", "episodic_memory")


def test_every_transition_works_repeatedly(ros):
    nodes = ros.gwr("run", *ros_arguments(autostart=False, max_age=60))

    def change(label, state):
        for node in NODES:
            assert ros.call(ChangeState, f"{node}/change_state", transition=Transition(label=label)).success, nodes.log
            assert ros.call(GetState, f"{node}/get_state").current_state.label == state

    assert "not configured" in ros.call(Trigger, "save").message
    stage = None
    for action in ("wave", "squat", "bow"):
        change("configure", "inactive")
        for _ in range(2):
            change("activate", "active")
            stage = stage or Stage(ros)
            wait_for(lambda: stage.camera.get_subscription_count() and stage.spans.get_subscription_count())  # noqa: B023
            stage.teach(action)
            change("deactivate", "inactive")
            wait_for(lambda: not stage.camera.get_subscription_count() + stage.spans.get_subscription_count())  # noqa: B023
        change("cleanup", "unconfigured")
    change("configure", "inactive")
    change("activate", "active")
    assert ros.call(Recall, "recall", label="wave").episodes
    change("shutdown", "finalized")
    assert list(load_recognizer(ros.home / "gwr_ros").labels) == ["wave", "squat", "bow"]
    nodes.stop()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_while_learning_saves_the_model(ros, number):
    nodes = ros.run(max_age=60)
    Stage(ros).teach("wave")
    nodes.stop(number)
    assert load_recognizer(ros.home / "gwr_ros").labels["wave"] > 3


def test_the_memory_the_viewer_and_the_camera_die_and_return_while_the_recognizer_goes_on(ros):
    memory = ros.executable("episodic_memory")
    recognizer = ros.executable("recognizer", *ros_arguments(max_age=60))
    viewer = ros.executable("viewer", *ros_arguments(port=0))
    ros.await_active(memory, "/episodic_memory")
    ros.await_active(recognizer)
    stage = Stage(ros)
    stage.teach_until_remembered("wave")
    assert "episodic memory in" in ros.call(Trigger, "save").message

    wait_for(lambda: "http://" in viewer.log, "the page")
    for neighbour in (memory, viewer):
        neighbour.kill()
        neighbour.wait()
    ros.node.destroy_publisher(stage.camera)
    ros.await_report(lambda report: "nothing arrives" in report["message"])
    stage = Stage(ros, time=stage.time + 60)
    stage.teach("squat")
    viewer = ros.executable("viewer", *ros_arguments(port=0))
    ros.await_active(ros.executable("episodic_memory"), "/episodic_memory")
    stage.teach_until_remembered("bow")
    assert ros.call(Recall, "recall", label="wave").episodes
    assert verdict(stage.show("squat")) == "squat"
    wait_for(lambda: "http://" in viewer.log, "the page")
    recognizer.stop()


def test_two_namespaces_keep_their_own_models_and_a_second_writer_is_refused(ros):
    runs = {name: ros.gwr("run", *ros_arguments(f"__ns:=/{name}", max_age=60)) for name in ("front", "rear")}
    for (name, nodes), action in zip(runs.items(), ("wave", "squat"), strict=True):
        ros.await_active(nodes, f"/{name}/recognizer")
        Stage(ros, f"/{name}").teach(action)
    second = ros.gwr("run", "--model", ros.home / "gwr_ros" / "front")
    assert second.finish() == 1
    assert "already has a writer" in second.log
    for nodes in runs.values():
        nodes.stop()
    assert [list(load_recognizer(ros.home / "gwr_ros" / name).labels) for name in runs] == [["wave"], ["squat"]]


def test_a_full_disk_is_reported_and_nothing_is_lost_when_it_has_room_again(ros):
    nodes = ros.gwr("run", *ros_arguments(max_age=60), "--disable-external-lib-logs")
    ros.await_active(nodes)
    model, stage = ros.home / "gwr_ros", Stage(ros)
    stage.teach("wave")
    assert ros.call(Trigger, "save").success

    limits = resource.prlimit(nodes.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    stage.teach("squat")
    for node in NODES:
        assert "not being saved" in ros.await_report(lambda report: report["level"] == 2, f"/{node}")["message"]
    assert not ros.call(Trigger, "save").success
    assert verdict(stage.show("squat")) == "squat"
    assert list(load_recognizer(model).labels) == ["wave"]

    resource.prlimit(nodes.pid, resource.RLIMIT_FSIZE, limits)
    for node in NODES:
        ros.await_report(lambda report: report["level"] < 2, f"/{node}")
    assert list(load_recognizer(model).labels) == ["wave", "squat"]


def test_a_read_only_home_still_recognises(ros):
    ros.home.mkdir(mode=0o500)
    # Root writes anywhere unless it gives that right up.
    as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    nodes = ros.start(*as_a_user, sys.executable, "-m", "gwr_ros", "run", *ros_arguments(max_age=60))
    ros.await_active(nodes)
    stage = Stage(ros)
    stage.teach("wave")
    assert verdict(stage.show("wave")) == "wave"
    assert str(ros.home) in ros.await_report(lambda report: report["level"] == 2)["message"]
    nodes.terminate()
    assert nodes.finish() == 1
    assert nodes.log.splitlines()[-1].startswith("Error: cannot write")
