"""Several people, a detector's boxes, and the events that another node reacts to."""

import math
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest

pytest.importorskip("rclpy")

from node_clips import SIZE, Stage, verdict
from rclpy.qos import qos_profile_sensor_data
from ros_harness import wait_for
from std_msgs.msg import Header, String

from gwr_ros.msg import ActionEvent, Actors, Frame
from gwr_ros.nodes.messages import time_message
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.sources.synthetic import Actor, actor_boxes, draw_actors

GREETER = Path(__file__).parents[2] / "examples" / "greeter.py"


def pictures(actors, frames):
    return [draw_actors(actors, index / 10, SIZE) for index in range(frames)]


def test_each_doing_is_one_event_even_if_the_camera_stops_and_the_example_reacts(ros):
    greeter = ros.start(sys.executable, GREETER)
    ros.run(max_age=60)
    events, greetings = ros.listen(ActionEvent, "action_events"), ros.listen(String, "say")
    stage = Stage(ros)
    for action in ("wave", "squat"):
        stage.teach(action)
    stage.show("stand")
    wait_for(lambda: ros.node.count_subscribers("action_events") == 2 and ros.node.count_publishers("say"))
    stage.play(pictures([Actor([("stand", 2), ("wave", 3), ("stand", 4), ("wave", 3)])], 120))

    def of_this_clip():
        return [event for event in events if to_seconds(event.start) >= stage.start]

    wait_for(lambda: len(of_this_clip()) >= 4, "the end of the last event")
    began, ended, began_again, ended_again = of_this_clip()
    assert [(event.phase, event.label) for event in of_this_clip()] == [("began", "wave"), ("ended", "wave")] * 2
    assert began.id == ended.id != began_again.id == ended_again.id
    assert (began.start, to_seconds(began.end)) == (ended.start, 0)
    times = [to_seconds(time) - stage.start for time in (ended.start, ended.end, ended_again.start, ended_again.end)]
    assert 1 < times[0] < times[1] < 8 < times[2] < times[3] < 12
    assert began.roi.height > 0
    wait_for(lambda: greetings and greetings[-1].data == f"Hello, person {began_again.track}!", "a greeting")
    greeter.stop(signal.SIGINT)


def test_a_detector_gives_each_person_a_track_and_its_bad_boxes_are_counted(ros):
    vision = ros.provide_vision_msgs()
    nodes = ros.run(max_age=60, person_class="human")
    crowds, frames = ros.listen(Actors, "actors"), ros.listen(Frame, "frames")
    boxes = ros.listen(vision.Detection2DArray, "action_detections")
    detector = ros.publisher(vision.Detection2DArray, "detections", qos_profile_sensor_data)
    stage = Stage(ros)

    def detection(box, name="human", identity=""):
        left, top, width, height = map(float, box)
        centre = vision.Pose2D(position=vision.Point2D(x=left + width / 2, y=top + height / 2))
        result = vision.ObjectHypothesisWithPose(hypothesis=vision.ObjectHypothesis(class_id=name, score=0.9))
        bbox = vision.BoundingBox2D(center=centre, size_x=width, size_y=height)
        return vision.Detection2D(results=[result], bbox=bbox, id=identity)

    def publish(stamp, found):
        detector.publish(vision.Detection2DArray(header=Header(stamp=time_message(stamp)), detections=found))

    def play(actors, count, extra=()):
        def detect_late(index):
            if index % 5 == 2:
                found = actor_boxes(actors, (index - 2) / 10, SIZE)
                people = [detection(box, identity=f"p{number}") for number, box in enumerate(found)]
                publish(stage.end - 0.2, [*people, detection((140, 150, 40, 60), "chair"), *extra])

        stage.play(pictures(actors, count), before_each=detect_late)
        wait_for(lambda: crowds and boxes and crowds[-1].header == boxes[-1].header == stage.results[-1].header)

    for action in ("wave", "squat"):
        stage.label_span(action, stage.time, stage.time + 3.9)
        play([Actor(action)], 40)
    play([Actor("squat", place=0.2, scale=0.8), Actor("stand", scale=0.8), Actor("wave", place=0.8, scale=0.8)], 50)
    seen = {
        name: [one for crowd in crowds[-20:] for one in crowd.actors if one.detection_id == name]
        for name in ("p0", "p1", "p2")
    }
    assert {name: verdict(results) for name, results in seen.items()} == {"p0": "squat", "p1": "idle", "p2": "wave"}
    assert sorted(Counter(one.track for crowd in crowds[-20:] for one in crowd.actors).values()) == [20] * 3
    assert crowds[-1].actors[0].roi == stage.results[-1].roi
    assert [(box.id, box.results[0].hypothesis.class_id, box.bbox.size_y) for box in boxes[-1].detections] == [
        (str(one.track), one.label or one.state, one.roi.height) for one in crowds[-1].actors
    ]
    wait_for(lambda: {one.track for one in frames[-1].actors} == {one.track for one in crowds[-1].actors})

    play([Actor("wave")], 20, [detection((math.nan, 0, 10, 10)), detection((5000, 5000, 50, 90))])
    assert len(crowds[-1].actors) == 1
    report = ros.await_report(lambda report: int(report["skipped boxes"]) >= 6)
    assert report["level"] == 1
    ros.node.destroy_publisher(detector)
    detector = ros.publisher(vision.Detection2DArray, "detections")
    flood = [detection((10, 10, 50, 90))] * 1000
    wait_for(lambda: "boxes at once" in nodes.log, meanwhile=lambda: publish(stage.end, flood))
    assert nodes.log.count("boxes at once") == 1
    nodes.stop()
