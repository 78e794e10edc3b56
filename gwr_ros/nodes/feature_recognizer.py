"""The node that learns and recognises actions in a stream of feature vectors, such as skeleton joints."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message
from std_msgs.msg import Float32MultiArray, Header
from std_srvs.srv import Trigger

from gwr_ros.errors import InputError
from gwr_ros.frames import MAX_GAP
from gwr_ros.nodes.learner import LiveLearner
from gwr_ros.nodes.live_stream import Input, Publish
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.messages import time_message
from gwr_ros.nodes.problems import Problem
from gwr_ros.nodes.settings import StreamSettings
from gwr_ros.nodes.subscription_thread import Delivery
from gwr_ros.pipeline import Pipeline
from gwr_ros.recognition.features import FeatureFrame, FeatureSettings, warm_up
from gwr_ros.srv import Forget
from gwr_ros.teaching.schedule import LabelSchedule


class VectorInput(Input):
    """The messages have no header, so each is a frame stamped with its arrival, and a pause starts a new sequence."""

    def __init__(self, topic: str) -> None:
        self.schedule = LabelSchedule()
        self._topic, self._latest = topic, -math.inf

    def topics(self) -> dict[str, type]:
        return {self._topic: Float32MultiArray}

    def take(self, pipeline: Pipeline, delivery: Delivery, kind: type, publish: Publish) -> None:
        message, stamp = deserialize_message(delivery.message, kind), delivery.arrival
        vector = np.frombuffer(message.data, np.float32)[message.layout.data_offset :]
        frame = FeatureFrame(stamp, vector, restart=not 0 <= stamp - self._latest <= MAX_GAP)
        label = self.schedule.label_at(stamp, stamp)
        publish(pipeline.step_vector(frame, label, self._topic), label, Header(stamp=time_message(stamp)))
        self._latest = stamp


class FeatureRecognizerNode(ManagedNode):
    SETTINGS = (FeatureSettings,)
    LIVE_SETTINGS = (StreamSettings,)
    RECONFIGURABLE = ("learning", "freeze", "novelty_threshold")

    def __init__(self, **options: Any) -> None:
        super().__init__("feature_recognizer", **options)
        self.learner = LiveLearner(self, features=True)
        self.serve(Trigger, "save", lambda request, response: self.learner.save())
        self.serve(Forget, "forget", lambda request, response: self.worker.run(self._forget, request))

    def open_store(self, model: Path) -> None:
        self.learner.open(warm_up)

    def close_store(self) -> None:
        self.learner.close()

    def connect(self) -> None:
        self.learner.connect(lambda thread: VectorInput(self.resolve_topic_name("features")))

    def disconnect(self) -> None:
        self.learner.disconnect()

    def stop(self) -> None:
        self.learner.stop()

    def reconfigure(self, changes: dict[str, Any]) -> None:
        self.learner.reconfigure(changes)

    def tick(self) -> tuple[list[Problem], dict[str, object]]:
        return self.learner.tick()

    def _forget(self, request: Any) -> str:
        model, label = self.learner.model(), request.label.strip()
        if not label or request != Forget.Request(label=request.label, dry_run=request.dry_run):
            raise InputError("this node forgets whole labels only: give a label and nothing else")
        if not model.recognizer.lessons(label):
            raise InputError(f"{label!r} is not a known label")
        if request.dry_run:
            return f"would forget {label!r}"
        model.recognizer.forget(label)
        return model.commit(f"forgot {label!r}")
