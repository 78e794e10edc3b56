"""Teaching, services, parameters and the pictures that the nodes publish."""

import resource
import struct
import time
import zlib

import cv2
import numpy as np
import psutil
import pytest

pytest.importorskip("rclpy")

from node_clips import SIZE, Stage, verdict
from rcl_interfaces.srv import DescribeParameters, ListParameters
from ros_harness import ros_arguments, stamped, wait_for
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Float32MultiArray, Header, String
from std_srvs.srv import SetBool, Trigger

from gwr_ros.msg import ActionLabel, Frame, Percept, RecognizerStatus
from gwr_ros.nodes.messages import jpeg_message, time_message
from gwr_ros.sources.images import decode_image
from gwr_ros.sources.synthetic import EMPTY, draw_scene
from gwr_ros.srv import Forget, Recall, ReplayEpisode
from gwr_ros.storage.model import load_recognizer


def known(ros, status):
    status.clear()
    return {entry.label: entry.seconds for entry in wait_for(lambda: status[1:])[-1].labels}


def test_teach_afterwards_recall_and_forget(ros):
    ros.run(max_age=60)
    model = ros.home / "gwr_ros"
    assert ros.call(Recall, "recall").message == "the memory is empty"
    stage = Stage(ros)
    stage.teach("squat")
    stage.show("wave", 40)
    stage.label_span(" Wave ", stage.start, stage.end)
    episode = wait_for(lambda: ros.call(Recall, "recall", label="wave").episodes, "the late label")[0]
    assert episode.source == "wave"
    assert verdict(stage.show("wave", build="tall")) == "Wave"
    assert verdict(stage.show(EMPTY)) == "idle"

    by_picture = ros.call(Recall, "recall", stimulus=stamped(draw_scene("wave", "average", 1, SIZE), 0), max_episodes=2)
    assert len(by_picture.episodes) == 2
    assert by_picture.episodes[0].score >= by_picture.episodes[1].score > 0.5
    assert ros.call(Trigger, "save").success
    assert set(load_recognizer(model).labels) == {"squat", "Wave"}

    assert ros.call(Forget, "forget", label="WAVE").success
    assert set(load_recognizer(model).labels) == {"squat"}
    assert not ros.call(Recall, "recall", label="wave").episodes
    doomed = ros.call(Recall, "recall", label="squat").episodes[-1]
    assert ros.call(Forget, "forget", episode_id=doomed.id).success
    assert not ros.call(ReplayEpisode, "replay_episode", id=doomed.id).success
    assert ros.call(Forget, "forget", since=time_message(1)).success
    assert not ros.call(Recall, "recall").episodes
    assert set(load_recognizer(model).labels) == {"squat"}


def test_bad_requests_and_floods_are_refused_by_name(ros):
    nodes = ros.run(max_age=60)
    ceiling = psutil.Process(nodes.pid).memory_info().vms + 300_000_000
    resource.prlimit(nodes.pid, resource.RLIMIT_AS, (ceiling, ceiling))
    huge = Image(width=100_000, height=100_000, step=100_000, encoding="mono8")
    for kind, service, fields, cause in [
        (Recall, "recall", {"stimulus": huge}, "100000x100000"),
        (Recall, "recall", {"stimulus": Image(width=4, height=4, step=4, encoding="mono8")}, "bytes"),
        (Recall, "recall", {"label": "x" * 1_000_000}, "200 characters"),
        (Recall, "recall", {"max_episodes": 2**32 - 1}, "1000"),
        (ReplayEpisode, "replay_episode", {"id": -7}, "-7"),
        (Forget, "forget", {}, "say what to forget"),
        (Forget, "forget", {"label": "never taught"}, "never taught"),
    ]:
        answer = ros.call(kind, service, **fields)
        assert not answer.success
        assert cause in answer.message

    png = bytearray(cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1])
    png[16:24] = struct.pack(">II", 30_000, 30_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    ros.publisher(CompressedImage, "image_raw/compressed").publish(jpeg_message(png, Header()))
    assert "pixels" in ros.await_report(lambda report: report["skipped"] == "1")["message"]

    stage, labels = Stage(ros), ros.publisher(String, "label")
    for number in range(3000):
        labels.publish(String(data="y" * (201 + number)))
    stage.label_span("backwards", 5, 4)
    assert len(stage.show("wave", 20)) == 11
    assert ros.await_report(lambda report: int(report["skipped"]) > 2)["labels"] == "0"
    assert "200 characters" in nodes.log
    assert len(nodes.log.splitlines()) < 40
    nodes.stop()


def test_a_label_times_out_and_nothing_is_learnt_while_learning_is_off(ros):
    nodes = ros.run(max_age=60, label_timeout=2)
    stage, labels = Stage(ros), ros.publisher(String, "label")
    status = ros.listen(RecognizerStatus, "recognizer_status")
    labels.publish(String(data="sent while the camera was down"))
    time.sleep(2.3)
    stage.show("wave", 20)
    labels.publish(String(data="wave"))
    stage.show("wave", 50)
    assert known(ros, status) == {"wave": pytest.approx(1.6, abs=0.45)}
    wait_for(lambda: "of 'wave' as lesson" in nodes.log, "the lesson's report")

    assert ros.call(SetBool, "set_learning", data=False).success
    layers, since = status[-1].layers, stage.time
    stage.teach("squat")
    stage.label_span("bow", stage.start, stage.end)
    assert list(known(ros, status)) == ["wave"]
    assert "'squat' is not being taught: learning is off" in nodes.log
    assert (status[-1].learning, status[-1].layers) == (False, layers)
    assert not ros.call(Recall, "recall", since=time_message(since + 1)).episodes

    assert ros.call(SetBool, "set_learning", data=True).success
    stage.teach("squat")
    assert list(known(ros, status)) == ["wave", "squat"]


def test_results_keep_the_exact_header_and_pictures_come_when_subscribed(ros):
    ros.run(max_age=60)
    stage = Stage(ros, time=1_800_000_000.123456789)
    topics = {"debug_image": Image, "frames": Frame, "percept": Percept}
    debug, frames, percepts = (ros.listen(kind, topic) for topic, kind in topics.items())
    wait_for(lambda: debug and frames and percepts, meanwhile=lambda: stage.show("wave", 12, size=(640, 480)))
    result = stage.show("wave", 12, size=(640, 480), frame_id="optical")[-1]
    assert result.header == stamped(np.zeros((1, 1), np.uint8), stage.end, "optical").header
    assert result.window_start == time_message(stage.start + 2 / 10)
    wait_for(lambda: debug[-1].header == frames[-1].header == percepts[-1].header == result.header)
    frame = frames[-1]
    assert (frame.image.width, frame.source_width, frame.source) == (320, 640, "/image_raw")
    assert frame.attention.width * 2 == pytest.approx(result.roi.width, abs=3)
    assert frame.attention.width > 0
    assert (percepts[-1].pose.encoding, percepts[-1].flow.encoding) == ("mono8", "32FC2")
    assert (decode_image(debug[-1])[:240, :320] != decode_image(frame.image)).any()


def test_parameters_are_described_checked_and_kept_with_the_model(ros):
    refused = ros.gwr("run", *ros_arguments(stride=0))
    assert refused.finish() == 1
    assert refused.log.splitlines()[-1].startswith("Error: stride must be between 1 and")

    nodes = ros.run(preset="paper", label_timeout=5)
    for node in ("recognizer", "episodic_memory"):
        names = ros.call(ListParameters, f"{node}/list_parameters").result.names
        ours = [name for name in names if name not in ("use_sim_time", "start_type_description_service")]
        descriptors = ros.call(DescribeParameters, f"{node}/describe_parameters", names=ours).descriptors
        assert len(descriptors) > 3
        assert all(descriptor.description for descriptor in descriptors)

    assert ros.set_parameter("label_timeout", 10).successful
    assert "one of auto, raw, compressed" in ros.set_parameter("transport", "theora").reason
    assert "clean it up first" in ros.set_parameter("stride", 2).reason
    nodes.stop()

    contradicting = ros.gwr("run", *ros_arguments(preset="default"))
    assert contradicting.finish() == 1
    assert "preset" in contradicting.log
    ros.run()
    assert ros.parameter("preset") == "paper"


def test_the_feature_node_learns_from_vectors_and_skips_bad_ones(ros):
    node = ros.executable("feature_recognizer", *ros_arguments(max_age=60))
    ros.await_active(node, "/feature_recognizer")
    results = ros.listen(ActionLabel, "action_label")
    labels, features = ros.publisher(String, "label"), ros.publisher(Float32MultiArray, "features")
    motions = {"circle": lambda t: [np.cos(t), np.sin(t), 0.0], "nod": lambda t: [0.0, 0.0, np.sin(2 * t)]}

    def send(vectors):
        for vector in vectors:
            features.publish(Float32MultiArray(data=[float(value) for value in vector]))

    def perform(name, label):
        labels.publish(String(data=label))
        steps = iter(np.arange(1e4) * 0.4)
        results.clear()
        wait_for(lambda: len(results) >= 50, meanwhile=lambda: send([motions[name](next(steps))]))
        return results[20:]

    for name in motions:
        perform(name, name)
    send([[1.0], [np.nan] * 3, []])
    assert [verdict(perform(name, "")) for name in motions] == list(motions)
    ros.await_report(lambda report: report["skipped"] == "3", "/feature_recognizer")
    assert ros.call(Forget, "forget", label="nod").success
    node.stop()
    assert list(load_recognizer(ros.home / "gwr_ros").labels) == ["circle"]
