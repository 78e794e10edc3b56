"""Write ROS 2 bags without ROS."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

import cv2
import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.outputs.staging import staged
from gwr_ros.recognition.results import Result
from gwr_ros.sources.bag_files import (
    ACTION_LABEL,
    COMPRESSED_IMAGE,
    IMAGE,
    LABEL_SPAN,
    STRING,
    plainly_named,
    typestore,
)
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

    def result(self, result: Result, frame_id: str, at: float) -> None:
        left, top, width, height = result.roi or (0, 0, 0, 0)
        message = _message(
            ACTION_LABEL,
            header=_header(result.end, frame_id),
            window_start=_time(result.start),
            state=result.state,
            label=result.label or "",
            confidence=result.confidence,
            novelty=result.novelty,
            hypotheses=[_message("gwr_ros/msg/Hypothesis", each.label, each.score) for each in result.hypotheses],
            roi=_message("sensor_msgs/msg/RegionOfInterest", left, top, height, width, False),
        )
        self._write("/action_label", message, at)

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


def _time(seconds: float) -> Any:
    return _message("builtin_interfaces/msg/Time", *split_seconds(seconds))


def _header(stamp: float, frame_id: str) -> Any:
    return _message("std_msgs/msg/Header", _time(stamp), frame_id)
