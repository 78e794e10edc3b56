"""The node that learns and recognises actions in a stream of feature vectors, such as skeleton joints."""

import math
from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message
from std_msgs.msg import Float32MultiArray, Header

from gwr_ros.frames import MAX_GAP
from gwr_ros.nodes.learner import LearnerNode
from gwr_ros.nodes.messages import time_message
from gwr_ros.nodes.settings import StreamSettings
from gwr_ros.nodes.subscription_thread import Delivery
from gwr_ros.recognition.features import FeatureFrame, FeatureSettings, warm_up
from gwr_ros.teaching.schedule import LabelSchedule


class FeatureRecognizerNode(LearnerNode):
    """The messages have no header, so each is a frame stamped with its arrival, and a pause starts a new sequence."""

    SETTINGS = (FeatureSettings,)
    LIVE_SETTINGS = (StreamSettings,)
    FEATURES = True

    def __init__(self, **options: Any) -> None:
        super().__init__("feature_recognizer", warm_up, **options)

    def input_topics(self) -> dict[str, type]:
        return {self.resolve_topic_name("features"): Float32MultiArray}

    def connect(self) -> None:
        self.schedule = LabelSchedule()
        self._latest = -math.inf
        super().connect()

    def on_input(self, delivery: Delivery, kind: type) -> None:
        message = deserialize_message(delivery.message, kind)
        vector = np.frombuffer(message.data, np.float32)[message.layout.data_offset :]
        stamp = delivery.arrival
        frame = FeatureFrame(stamp, vector, restart=not 0 <= stamp - self._latest <= MAX_GAP)
        self.step(frame, self.schedule.label_at(stamp), Header(stamp=time_message(stamp)), stamp)
        self._latest = stamp
