"""`gwr play`"""

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from node_clips import folder_of
from ros_harness import ros_arguments, wait_for
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from gwr_ros.frames import Detection
from gwr_ros.msg import ActionLabel, LabelSpan
from gwr_ros.sources.detections import message_detections
from gwr_ros.sources.images import decode_image
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.storage.model import load_recognizer


def test_the_player_waits_for_its_subscriber_and_loops_on_a_rising_clock(ros, tmp_path):
    folder = folder_of("wave", tmp_path, 5)
    clock, spans = ros.listen(Clock, "/clock"), ros.listen(LabelSpan, "label_span")
    player = ros.executable("player", *ros_arguments(source=folder, label="wave", rate=5, loop=True, clock=True))
    wait_for(lambda: "waiting for a subscriber on /image_raw" in player.log)
    images = ros.listen(Image, "image_raw")
    wait_for(lambda: len(images) >= 15 and len(clock) >= 15 and spans)
    player.stop()
    assert (decode_image(images[0]) == cv2.imread(str(folder / "0.png"))).all()
    stamps = [to_seconds(image.header.stamp) for image in images]
    assert (np.diff(stamps) > 0).all()
    assert np.diff(stamps[:5]) == pytest.approx(0.1, abs=1e-4)
    assert [images[index].header.frame_id != images[index - 1].header.frame_id for index in (4, 5, 6)] == [0, 1, 0]
    assert [tick.clock for tick in clock[:15]] == [image.header.stamp for image in images[:15]]
    assert (spans[0].label, spans[0].start) == ("wave", images[0].header.stamp)


def test_fast_replays_one_after_another_lose_no_window_and_mix_no_labels(ros, tmp_path):
    nodes = ros.run()
    results = ros.listen(ActionLabel, "action_label")
    ros.play(folder_of("wave", tmp_path, 200), "--label", "wave", "--rate", 1000)
    ros.play(folder_of("squat", tmp_path), "--label", "squat", "--rate", 0, "--compressed")
    wait_for(lambda: len(results) == 191 + 31, "every window")
    nodes.stop()
    assert load_recognizer(ros.home / "gwr_ros").labels == pytest.approx({"wave": 20, "squat": 4}, abs=0.6)


def test_a_bad_source_gets_one_line(ros, tmp_path):
    for player, cause in [
        (ros.gwr("play", tmp_path / "missing.avi"), "missing.avi"),
        (ros.gwr("play", folder_of("wave", tmp_path, 1), "--rate", -1), "rate must be between"),
        (ros.executable("player"), "needs a source"),
    ]:
        assert player.finish() == 1
        assert cause in player.log
        assert len(player.log.splitlines()) == 1


def test_boxes_are_published_with_their_images_stamps(ros, tmp_path):
    vision = ros.provide_vision_msgs()
    (tmp_path / "boxes.txt").write_text("3,7,10,20,30,40,0.9\n")
    runs, images = ros.listen(vision.Detection2DArray, "detections"), ros.listen(Image, "image_raw")
    player = ros.gwr("play", folder_of("wave", tmp_path, 5), "--boxes", tmp_path / "boxes.txt", "--loop")
    run = wait_for(lambda: next((run for run in runs[2:] if run.detections), None), "a box")
    wait_for(lambda: run.header in [image.header for image in images], "its image")
    player.stop()
    clip = [image.header for image in images if image.header.frame_id == run.header.frame_id]
    assert run.header == clip[2]
    assert message_detections(run).people == (Detection((10, 20, 30, 40), 0.9, "7"),)
