"""Small synthetic lessons for the node tests."""

import itertools
from collections import Counter

import cv2
from ros_harness import stamped, wait_for
from sensor_msgs.msg import Image

from gwr_ros.msg import ActionLabel, LabelSpan
from gwr_ros.nodes.messages import time_message
from gwr_ros.sources.stamps import clip_frame_id, to_seconds
from gwr_ros.sources.synthetic import draw_scene
from gwr_ros.srv import Recall

SIZE = (320, 240)
_CLIPS = itertools.count()


class Stage:
    """A 10 fps camera that stays only a few images ahead of the results, so that a slow machine drops none."""

    def __init__(self, ros, namespace="", time=1000.0):
        self._ros = ros
        self.results = ros.listen(ActionLabel, f"{namespace}/action_label")
        self.spans = ros.publisher(LabelSpan, f"{namespace}/label_span")
        self.camera = ros.publisher(Image, f"{namespace}/image_raw")
        self.time = time
        wait_for(lambda: ros.node.count_publishers(f"{namespace}/action_label"), "action_label")

    def show(self, action, frames=30, build="average", size=SIZE, frame_id=None):
        """The results of one clip. `start` and `end` are then its first and last stamps."""
        pictures = [draw_scene(action, build, index / 10, size) for index in range(frames)]
        return self.play(pictures, action, frame_id)

    def play(self, pictures, name="clip", frame_id=None, before_each=lambda index: None):
        frame_id = clip_frame_id(next(_CLIPS), name) if frame_id is None else frame_id
        first, self.start = len(self.results), self.time
        for index, picture in enumerate(pictures):
            self.end = self.start + index / 10
            before_each(index)
            self.camera.publish(stamped(picture, self.end, frame_id))
            if index >= 9 and (index % 10 == 9 or index == len(pictures) - 1):
                wait_for(lambda: self.results[first:] and self._is_answered(), f"the result of frame {index}")
        self.time = self.end + 0.1
        return self.results[first:]

    def teach(self, action, label=None):
        self.label_span(label or action, self.time, self.time + 3.9)
        self.show(action, 40)

    def teach_until_remembered(self, action):
        """A memory in another process misses what is shown before the recognizer has discovered it."""

        def recalled():
            return self._ros.call(Recall, "recall", label=action).episodes

        wait_for(recalled, "the memory", meanwhile=lambda: self.teach(action))

    def label_span(self, label, start, end):
        self.spans.publish(LabelSpan(label=label, start=time_message(start), end=time_message(end)))

    def _is_answered(self):
        return abs(to_seconds(self.results[-1].header.stamp) - self.end) < 0.01


def verdict(results):
    """The most frequent label, or state if there is none."""
    return Counter(result.label or result.state for result in results).most_common(1)[0][0]


def folder_of(action, parent, count=40):
    (folder := parent / action).mkdir()
    for index in range(count):
        cv2.imwrite(str(folder / f"{index}.png"), draw_scene(action, "average", index / 10, SIZE))
    return folder
