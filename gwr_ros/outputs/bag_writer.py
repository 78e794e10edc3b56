"""Write ROS 2 bags without ROS."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

import cv2
import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.frames import Detection, Detections
from gwr_ros.outputs.staging import staged
from gwr_ros.outputs.text import valid_text
from gwr_ros.recognition.results import Event, Result
from gwr_ros.sources.bag_files import (
    ACTION_LABEL,
    COMPRESSED_IMAGE,
    DETECTIONS,
    IMAGE,
    LABEL_SPAN,
    STRING,
    plainly_named,
    typestore,
)
from gwr_ros.sources.detections import PERSON_CLASSES
from gwr_ros.sources.stamps import split_seconds
from gwr_ros.teaching.schedule import Span

_STORAGE = {".mcap": StoragePlugin.MCAP, ".db3": StoragePlugin.SQLITE3}
_METADATA_VERSION: Final = 8
"""The newest that Humble reads."""
_JPEG_QUALITY = 95


class BagWriter:
    """Messages keep the order in which they are written: each is recorded later than the one before."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._connections: dict[str, Connection] = {}
        self._recorded = 0

    def image(self, image: Pixels, stamp: float, frame_id: str, compressed: bool = False) -> None:
        header, encoding = _header(stamp, frame_id), "mono8" if image.ndim == 2 else "bgr8"
        if compressed:
            data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].ravel()
            message = _message(COMPRESSED_IMAGE, header, f"{encoding}; jpeg compressed {encoding}", data)
            self._write("/image_raw/compressed", message, stamp)
        else:
            height, width = image.shape[:2]
            message = _message(IMAGE, header, height, width, encoding, 0, image[0].size, np.ravel(image))
            self._write("/image_raw", message, stamp)

    def label(self, text: str, at: float) -> None:
        self._write("/label", _message(STRING, text), at)

    def span(self, span: Span, at: float) -> None:
        self._write("/label_span", _message(LABEL_SPAN, span.label, _time(span.start), _time(span.end)), at)

    def detections(self, run: Detections, frame_id: str, at: float) -> None:
        header = _header(run.stamp, frame_id)
        self._write("/detections", _message(DETECTIONS, header, [_detection(one, header) for one in run.people]), at)

    def window(self, result: Result, actors: Sequence[Result], frame_id: str, at: float) -> None:
        self._write("/action_label", _message(ACTION_LABEL, **_result_fields(result, frame_id)), at)
        tracks = [
            _message("gwr_ros/msg/Actor", actor.track or 0, actor.detection_id, **_result_fields(actor, frame_id))
            for actor in actors
        ]
        self._write("/actors", _message("gwr_ros/msg/Actors", _header(result.end, frame_id), tracks), at)

    def event(self, event: Event, stamp: float, frame_id: str, at: float) -> None:
        message = _message(
            "gwr_ros/msg/ActionEvent",
            header=_header(stamp, frame_id),
            phase=event.phase,
            id=event.id,
            track=event.track,
            label=event.label,
            start=_time(event.start),
            end=_time(event.end or 0.0),
            confidence=event.confidence,
            roi=_roi(event.roi),
        )
        self._write("/action_events", message, at)

    def _write(self, topic: str, message: Any, at: float) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, message.__msgtype__, typestore=typestore())
        self._recorded = max(round(at * 1e9), self._recorded + 1)
        data = typestore().serialize_cdr(message, message.__msgtype__)
        self._writer.write(self._connections[topic], self._recorded, data)


@contextmanager
def write_bag(path: Path, overwrite: bool = False) -> Iterator[BagWriter]:
    """A bare file if the name ends in .mcap or .db3; otherwise a folder with sqlite3, which every ROS 2 plays."""
    if path.suffix.lower() == ".bag":
        raise InputError(f"{path} would be a ROS 1 bag; name a folder, a .mcap or a .db3 to get a ROS 2 bag")
    with staged(path, overwrite) as target, plainly_named(target.parent) as scratch:
        folder = scratch / "bag"
        storage = _STORAGE.get(path.suffix, StoragePlugin.SQLITE3)
        writer = Writer(folder, version=_METADATA_VERSION, storage_plugin=storage)
        # Without an entry, this is written as null, where rosbag2 expects a map.
        writer.set_custom_data("written_by", "gwr_ros")
        with writer:
            yield BagWriter(writer)
        written = folder / f"bag{path.suffix}" if path.suffix in _STORAGE else folder
        written.rename(target)


def _message(message_type: str, *values: Any, **fields: Any) -> Any:
    return typestore().types[message_type](*values, **fields)


def _result_fields(result: Result, frame_id: str) -> dict[str, Any]:
    return {
        "header": _header(result.end, frame_id),
        "window_start": _time(result.start),
        "state": result.state,
        "label": result.label or "",
        "confidence": result.confidence,
        "novelty": result.novelty,
        "hypotheses": [_message("gwr_ros/msg/Hypothesis", each.label, each.score) for each in result.hypotheses],
        "roi": _roi(result.roi),
    }


def _roi(box: tuple[int, int, int, int] | None) -> Any:
    left, top, width, height = (max(int(value), 0) for value in box or (0, 0, 0, 0))
    return _message("sensor_msgs/msg/RegionOfInterest", left, top, height, width, False)


def _detection(person: Detection, header: Any) -> Any:
    left, top, width, height = person.box
    centre = _message("vision_msgs/msg/Point2D", left + width / 2, top + height / 2)
    box = _message("vision_msgs/msg/BoundingBox2D", _message("vision_msgs/msg/Pose2D", centre, 0.0), width, height)
    origin, upright = _message("geometry_msgs/msg/Point", 0, 0, 0), _message("geometry_msgs/msg/Quaternion", 0, 0, 0, 1)
    no_pose = _message(
        "geometry_msgs/msg/PoseWithCovariance", _message("geometry_msgs/msg/Pose", origin, upright), np.zeros(36)
    )
    hypothesis = _message("vision_msgs/msg/ObjectHypothesis", PERSON_CLASSES[0], person.score)
    result = _message("vision_msgs/msg/ObjectHypothesisWithPose", hypothesis, no_pose)
    return _message("vision_msgs/msg/Detection2D", header, [result], box, person.id)


def _time(seconds: float) -> Any:
    return _message("builtin_interfaces/msg/Time", *split_seconds(seconds))


def _header(stamp: float, frame_id: str) -> Any:
    return _message("std_msgs/msg/Header", _time(stamp), valid_text(frame_id))
