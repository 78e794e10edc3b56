"""Cameras that break other nodes."""

import array
import itertools
import sys
import time

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from node_clips import Stage
from rclpy.qos import qos_profile_sensor_data
from ros_harness import ros_arguments, stamped, wait_for
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header, String

from gwr_ros.msg import ActionLabel, Frame, RecognizerStatus
from gwr_ros.nodes.messages import jpeg_message, time_message
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.sources.synthetic import draw_scene
from gwr_ros.srv import Recall

SLOWED = """
import time
from gwr_ros.cli.main import main
from gwr_ros.recognition.recognizer import ActionRecognizer

step = ActionRecognizer.step
ActionRecognizer.step = lambda *arguments, **options: (time.sleep(0.2), step(*arguments, **options))[1]
main(["run"])
"""


def scene(seconds, size=(160, 120)):
    return draw_scene("wave", "average", seconds, size)


def live(publisher, make=stamped, period=1 / 30):
    """A function that publishes the present moment, as a camera would."""

    def publish():
        publisher.publish(make(scene(time.time() % 60), time.time()))
        time.sleep(max(period - 0.02, 0))

    return publish


def jpeg(pixels, stamp):
    return jpeg_message(cv2.imencode(".jpg", pixels)[1], Header(stamp=time_message(stamp)))


def test_a_missing_camera_is_named_once_and_a_late_best_effort_one_is_followed(ros):
    ros.publisher(Image, "/other/image", subscribers=0)
    nodes = ros.run()
    report = ros.await_report(lambda report: "/other/image" in report["message"])
    assert report["level"] == 1
    assert "nothing arrives on /image_raw" in report["message"]
    ros.await_report(lambda report: True)
    assert nodes.log.count("nothing arrives on /image_raw") == 1
    assert "/other/image" in nodes.log

    results = ros.listen(ActionLabel, "action_label")
    camera = live(ros.publisher(Image, "image_raw", qos_profile_sensor_data, subscribers=0))
    wait_for(lambda: results, "a result", meanwhile=camera)
    ros.await_report(lambda report: report["level"] == 0, meanwhile=camera)


def test_auto_transport_reads_one_topic_of_a_remapped_pair(ros):
    ros.run("image_raw:=/cam/color")
    compressed = ros.publisher(CompressedImage, "/cam/color/compressed")
    results = ros.listen(ActionLabel, "action_label")
    wait_for(lambda: results, "a result from JPEG", meanwhile=live(compressed, jpeg))

    raw = ros.publisher(Image, "/cam/color")
    both = live(raw), live(compressed, jpeg)
    wait_for(lambda: not compressed.get_subscription_count(), meanwhile=lambda: [camera() for camera in both])
    ros.await_report(lambda report: report["input"] == "/cam/color", meanwhile=both[0])
    ros.await_report(lambda report: report["input"].endswith("compressed"), meanwhile=both[1])


def test_a_slow_step_drops_images_and_keeps_results_fresh(ros):
    ros.await_active(ros.start(sys.executable, "-c", SLOWED))
    ages = []
    ros.node.create_subscription(
        ActionLabel, "action_label", lambda result: ages.append(time.time() - to_seconds(result.header.stamp)), 100
    )
    camera = live(ros.publisher(Image, "image_raw"))
    wait_for(lambda: len(ages) >= 20, "results", meanwhile=camera)
    report = ros.await_report(lambda report: "faster than it is processed" in report["message"], meanwhile=camera)
    assert int(report["dropped"]) > 0
    # Without dropping, the age would have grown by 0.1 s with each of these 29 frames.
    assert min(ages[15:]) < 1.5


def test_broken_images_are_skipped_counted_and_named_once(ros):
    nodes = ros.run(max_age=60)
    stage = Stage(ros)
    broken = {
        "a step of at least": {"step": 0},
        "bytes of data": {"data": array.array("B", bytes(10))},
        "0x0": {"width": 0, "height": 0},
        "klingon": {"encoding": "klingon"},
        "100000x100000": {"width": 100_000, "height": 100_000},
    }
    stamps = itertools.count(1.0)
    compressed = ros.publisher(CompressedImage, "image_raw/compressed")
    whole = jpeg(scene(0), 0).data
    for data in (whole[:0], whole[:200]):
        compressed.publish(jpeg_message(data, Header(stamp=time_message(next(stamps)))))
    ros.await_report(lambda report: report["skipped"] == "2")
    for fields in [*broken.values()] * 3:
        image = stamped(scene(0), next(stamps))
        for name, value in fields.items():
            setattr(image, name, value)
        stage.camera.publish(image)
    report = ros.await_report(lambda report: report["skipped"] == "17")
    assert report["level"] == 1
    assert len(stage.show("wave", 12)) == 3
    warnings = [line for line in nodes.log.splitlines() if "JPEG" not in line and "compressed" not in line]
    assert all(1 <= sum(cause in line for line in warnings) <= 2 for cause in broken)
    assert nodes.log.count("klingon") == 1
    nodes.stop()


def test_a_change_of_size_or_a_loop_restarts_the_context_and_keeps_the_model(ros):
    ros.run(max_age=60)
    stage = Stage(ros, time=10.0)
    status, frames = ros.listen(RecognizerStatus, "recognizer_status"), ros.listen(Frame, "frames")
    stage.teach("wave")
    assert len(stage.show("wave", 12, frame_id="camera")) == 3
    resized = stage.show("wave", 20, size=(640, 360), frame_id="camera")
    assert len(resized) == 11
    assert resized[-1].hypotheses[0].class_id == "wave"

    wait_for(lambda: frames and to_seconds(frames[-1].header.stamp) > stage.end - 0.01)
    frames.clear()
    stage.label_span("first pass only", 100.5, 200.0)
    for _ in range(2):
        stage.time = 100.0
        assert len(stage.show("squat", 10, frame_id="camera")) == 1
    wait_for(lambda: len(frames) == 20)
    assert [index for index, frame in enumerate(frames) if frame.restart] == [0, 10]
    assert any(frame.taught for frame in frames[:10])
    assert not any(frame.taught for frame in frames[10:])
    wait_for(lambda: len(ros.call(Recall, "recall", since=time_message(100)).episodes) == 2, "two episodes")
    status.clear()
    assert "wave" in [known.label for known in wait_for(lambda: status)[-1].labels]


@pytest.mark.parametrize("zero_share", [1, 4])
def test_arrival_time_stands_in_for_zero_stamps_even_under_sim_time_without_a_clock(ros, tmp_path, zero_share):
    nodes = ros.gwr("run", *ros_arguments(use_sim_time=True, model=tmp_path / "model"))
    ros.await_active(nodes)
    labels, camera = ros.publisher(String, "label"), ros.publisher(Image, "image_raw")
    frames = ros.listen(Frame, "frames")
    began, count = time.time(), itertools.count()

    def publish():
        labels.publish(String(data="wave"))
        now = time.time() - began
        camera.publish(stamped(scene(now), 1 + now if next(count) % zero_share else 0))

    ros.await_report(lambda report: report["labels"] == "1" and len(frames) > 20, meanwhile=publish)
    periods = np.diff([to_seconds(frame.header.stamp) for frame in frames[5:]])
    assert np.median(periods) == pytest.approx(0.1, abs=0.03)

    def is_saved():
        info = ros.gwr("info", "--model", tmp_path / "model")
        return info.finish() == 0 and "wave" in info.log

    wait_for(is_saved, "an autosave")
