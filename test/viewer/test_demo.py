"""`gwr demo`, and the scenes that it plays."""

import itertools
import re
import signal
import time
from collections import deque

import pytest

pytest.importorskip("rclpy", reason='needs ROS 2: pip install ".[ros]"')

from ros_harness import wait_for

from gwr_ros.msg import Actors
from gwr_ros.pipeline import Pipeline
from gwr_ros.recognition.recognizer import ActionRecognizer
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.srv import EditLessons
from gwr_ros.storage.model import load_recognizer
from gwr_ros.viewer.drawn_demo import TAUGHT, scenes, teach_first_lessons


def test_the_demo_recognises_two_actors_on_time_and_keeps_its_lessons(ros):
    windows, model = ros.listen(Actors, "actors"), ros.home / "gwr_demo_drawn"
    demo = ros.gwr("demo", "--port", 0)
    wait_for(lambda: "recall 'wave'" in demo.log or demo.poll() is not None, "the demo's first scene")
    assert to_seconds(windows[-1].header.stamp) < time.time() + 1
    assert ros.call(EditLessons, "edit_lessons", operation="relabel", label="wave", new_label="hello").success
    demo.stop(signal.SIGHUP)
    for text in ("synthetic", f"kept in {model}, with pictures", "episode 1"):
        assert text in demo.log
    assert re.findall(r"shows '(.*)': recognized '\1'", demo.log)[:2] == ["wave", "squat"]
    assert not (ros.home / "gwr_ros").exists()

    assert ros.gwr("demo", "--port", 0, "--duration", 0).finish() == 0
    assert [lesson.label for lesson in load_recognizer(model).lessons()] == ["hello", *TAUGHT[1:]]


def test_the_bow_and_the_punch_come_up_as_questions():
    recognizer = ActionRecognizer()
    teach_first_lessons(recognizer, print)
    pipeline = Pipeline(recognizer)
    for scene in itertools.islice(scenes(), 12):
        deque(pipeline.run(scene), maxlen=0)
    recognizer.settle()
    shown = [
        set.intersection(*(set(re.findall("'(.*?)'", example.source)) for example in question.examples))
        for question in recognizer.questions()
    ]
    assert sorted(map(sorted, shown)) == [["bow"], ["punch"]]
