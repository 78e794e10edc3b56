"""Other middleware is stood in for by real messages over Fast DDS with that middleware's message info."""

import os
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

pytest.importorskip("rclpy")

from node_clips import folder_of
from rclpy.qos import qos_profile_sensor_data
from ros_harness import stamped, wait_for
from sensor_msgs.msg import Image
from std_msgs.msg import String

from gwr_ros.msg import ActionLabel
from gwr_ros.nodes import middleware, rclpy_internals
from gwr_ros.nodes.feed import Feed
from gwr_ros.nodes.message_info import LossCounter
from gwr_ros.nodes.subscription_thread import SubscriptionThread

INFOS = {
    "Fast DDS": lambda info: info,
    "Cyclone on Humble": lambda info: {"source_timestamp": info["source_timestamp"], "received_timestamp": 0},
    "Cyclone on Jazzy": lambda info: info | {"received_timestamp": time.time_ns(), "publication_sequence_number": None},
    "Cyclone, and the publisher's clock is an hour behind": lambda info: {
        "source_timestamp": info["source_timestamp"] - 3600 * 10**9,
        "received_timestamp": 0,
    },
}
TINY = np.zeros((4, 4), np.uint8)


@pytest.fixture
def thread(info, ros, monkeypatch):
    take, errors = rclpy_internals.take, []

    def disguised(subscription):
        taken = take(subscription)
        return taken and (taken[0], INFOS[info](taken[1]))

    monkeypatch.setattr(rclpy_internals, "take", disguised)
    thread = SubscriptionThread(ros.node, errors.append)
    yield thread
    thread.close()
    assert not errors


@pytest.mark.parametrize("info", INFOS)
def test_queued_messages_keep_their_age_and_their_order(ros, thread):
    handled, sent, busy = [], {}, threading.Event()

    def handle(delivery):
        handled.append((delivery.message.data, delivery.arrival))
        if delivery.message.data == "slow":
            busy.wait()

    thread.notes(String, "label", handle, 10)
    thread.stream(String, "image", handle, 10)
    publishers = {topic: ros.publisher(String, topic) for topic in ("image", "label")}

    def send(topic, text):
        time.sleep(0.1)
        sent[text] = time.time()
        publishers[topic].publish(String(data=text))

    try:
        for count, (topic, text) in enumerate([("label", ""), ("image", "slow")], start=1):
            send(topic, text)
            wait_for(lambda count=count: len(handled) == count)
        time.sleep(0.3)  # The first label was only looked for after up to 0.25 s.
        send("image", "before")
        time.sleep(0.3)
        send("label", "wave")
        time.sleep(0.3)
        send("image", "after")
        released = time.time()
    finally:
        busy.set()
    wait_for(lambda: len(handled) == 5)
    assert [text for text, _ in handled[2:]] == ["before", "wave", "after"]
    assert sent["before"] - 0.01 < dict(handled)["before"] < released - 0.4


@pytest.mark.parametrize("info", ["Fast DDS", "Cyclone on Humble"])
def test_images_that_overflow_the_queue_are_counted(ros, thread):
    handled, busy = [], threading.Event()

    def handle(delivery, kind):
        handled.append(delivery)
        if len(handled) == 20:
            busy.wait()

    feed = Feed(ros.node, thread, lambda: {"/image": Image}, handle, lambda: "auto")
    camera = ros.publisher(Image, "/image")
    try:
        for index in range(70):
            camera.publish(stamped(TINY, 100 + index / 30))
            wait_for(lambda index=index: len(handled) == min(index + 1, 20))
    finally:
        busy.set()
    wait_for(lambda: len(handled) == 50)
    assert feed.lost == 20


@pytest.mark.parametrize("share", [0.0, 0.1, 0.5])
def test_losses_are_told_from_jitter(share):
    random, counter = np.random.default_rng(0), LossCounter()
    stamps = (100 + np.arange(3000) / 30 + random.uniform(-0.008, 0.008, 3000))[random.random(3000) >= share]
    lost = sum(counter.missing_before(None, stamp) for stamp in stamps)
    assert lost == pytest.approx(3000 - len(stamps), rel=0.35, abs=10)


@pytest.mark.skipif(middleware.socket_buffer_limit() < middleware.LEAST_SOCKET_BYTES, reason="rmem_max is too small")
def test_a_best_effort_vga_camera_gives_results(ros):
    ros.run()
    results = ros.listen(ActionLabel, "action_label")
    camera = ros.publisher(Image, "image_raw", qos_profile_sensor_data, node=ros.participant("camera"))
    message = stamped(np.zeros((480, 640, 3), np.uint8), 0)
    for index in range(90):
        message.header = stamped(TINY, 100 + index / 30).header
        camera.publish(message)
        time.sleep(1 / 30)
    wait_for(lambda: len(results) >= 10, "results", patience=20)


@pytest.mark.parametrize("info", ["Fast DDS"])
def test_input_that_gives_no_result_is_never_ok(ros, thread):
    feed = Feed(ros.node, thread, lambda: {"/image": Image}, lambda *_: None, lambda: "auto")
    camera = ros.publisher(Image, "/image", qos_profile_sensor_data, subscribers=0)
    wait_for(lambda: feed.received, meanwhile=lambda: (feed.follow(), camera.publish(stamped(TINY, 1))))
    (_, no_result), (_, advice) = feed.problems(results=0, patience=0)
    assert "gives no result" in no_result
    assert "best effort" in advice
    assert feed.problems(results=1, patience=0) == []


@pytest.mark.parametrize("info", ["Fast DDS"])
def test_two_like_cameras_on_one_topic_are_named_once_both_send(ros, thread):
    feed = Feed(ros.node, thread, lambda: {"/image": Image}, lambda *_: None, lambda: "auto")
    first, second = (ros.publisher(Image, "/image") for _ in range(2))
    wait_for(lambda: ros.node.count_publishers("/image") == 2)
    feed.follow()

    def causes_after(cameras):
        for camera in cameras:
            count = feed.received
            camera.publish(stamped(TINY, 1))
            wait_for(lambda count=count: feed.received > count)
        return [cause for _, cause in feed.problems(feed.received, patience=1)]

    assert causes_after([first] * 6) == []
    assert causes_after([first, second] * 3) == ["/image has 2 publishers: give each its own topic"]


def large_segments(process):
    names = {region.path for region in psutil.Process(process.pid).memory_maps() if "/dev/shm/" in region.path}
    return [Path(name) for name in names if Path(name).exists() and Path(name).stat().st_size >= 2**23]


def test_the_players_segment_is_small_optional_and_gone_after_a_kill(ros, tmp_path):
    folder = folder_of("wave", tmp_path, 1)
    usual, by_udp = ros.gwr("play", folder), ros.gwr("play", folder, FASTDDS_BUILTIN_TRANSPORTS="UDPv4")
    wait_for(lambda: all("waiting for a subscriber" in player.log for player in (usual, by_udp)))
    (segment,) = large_segments(usual)
    assert segment.stat().st_size < 20e6  # Docker has 64 MB.
    assert set(large_segments(by_udp)) <= {segment}
    usual.kill()
    wait_for(lambda: not segment.exists(), "the segment to go", patience=20)


def test_middleware_that_cannot_be_confined_is_refused(monkeypatch):
    monkeypatch.setattr(os, "environ", {"RMW_IMPLEMENTATION": "rmw_zenoh_cpp"})
    with pytest.raises(middleware.GwrError, match="rmw_zenoh_cpp cannot be confined"):
        middleware.keep_discovery_local()
    os.environ.update(RMW_IMPLEMENTATION="rmw_cyclonedds_cpp", ROS_DISCOVERY_SERVER="robot:11811")
    middleware.keep_discovery_local()
    assert "ROS_DISCOVERY_SERVER" not in os.environ


def test_an_unknown_rclpy_gets_one_line(ros):
    program = "import rclpy.node, rclpy.subscription as s; del s.SubscriptionEventCallbacks"
    child = ros.start(sys.executable, "-c", f"{program}; from gwr_ros.cli.main import main; main()", "run")
    assert child.finish() == 1
    assert child.log.startswith("Error: this rclpy is not one that gwr_ros knows")
