"""The files of a ROS 1 or ROS 2 bag, and the messages in them."""

import atexit
import logging
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore
from ruamel.yaml import YAML

from gwr_ros.errors import InputError
from gwr_ros.interfaces import message_definitions
from gwr_ros.sources.cut_bags import is_cut, whole_part
from gwr_ros.sources.folders import BAG_SUFFIXES, files_in

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
STRING = "std_msgs/msg/String"
LABEL_SPAN = "gwr_ros/msg/LabelSpan"
ACTION_LABEL = "gwr_ros/msg/ActionLabel"
DETECTIONS = "vision_msgs/msg/Detection2DArray"
MAX_MESSAGE_BYTES = 2**29
_OWN_TYPES = ("LabelSpan", "ActionLabel", "Hypothesis", "Actor", "Actors", "ActionEvent")
_VISION_FIELDS = {
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
    "Detection2D": "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\nstring id",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "Point2D": "float64 x\nfloat64 y",
}
BagReader = rosbag1.Reader | rosbag2.Reader


@cache
def typestore(ros1: bool = False) -> Typestore:
    """Our own definitions, so that a bag's other types, or its lack of definitions, never get in the way."""
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    definitions = message_definitions()
    texts = {name: definitions[name] for name in (f"gwr_ros/msg/{name}" for name in _OWN_TYPES)}
    texts |= {f"vision_msgs/msg/{name}": fields for name, fields in _VISION_FIELDS.items()}
    store.register({kind: fields for name in texts for kind, fields in get_types_from_msg(texts[name], name).items()})
    return store


def storage_files(path: Path) -> list[Path]:
    """The files of a bag, in order. They are read one by one: a folder's metadata can hide their messages."""
    if not path.is_dir():
        return [path]
    metadata = path / "metadata.yaml"
    if not metadata.exists():
        return files_in(path, BAG_SUFFIXES)
    with _blamed_on(metadata):
        listed = YAML(typ="safe").load(metadata)["rosbag2_bagfile_information"]["relative_file_paths"]
        files = [path / Path(name).name for name in listed]
    if missing := [file.name for file in files if not file.exists()]:
        raise InputError(f"the bag {path} lacks {missing[0]}, which its metadata.yaml lists")
    return files


@dataclass(frozen=True)
class _OpenFile:
    identity: tuple[int, ...]
    reader: BagReader
    resources: ExitStack


_idle: list[_OpenFile] = []
"""The file last used stays open: opening takes as long as the bag is, and a clip list may cut it a thousand times."""


@contextmanager
def open_storage(path: Path) -> Iterator[BagReader]:
    with _blamed_on(path):
        status = path.stat()
        identity = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
        file = _take_idle(identity) or _open(path, identity)
        try:
            yield file.reader
        finally:
            _take_idle()
            _idle.append(file)


@atexit.register
def _take_idle(identity: tuple[int, ...] = ()) -> _OpenFile | None:
    """The idle file if it is the one wanted; any other is closed."""
    with suppress(IndexError):
        file = _idle.pop()
        if file.identity == identity:
            return file
        file.resources.close()
    return None


def _open(path: Path, identity: tuple[int, ...]) -> _OpenFile:
    journal = Path(f"{path}-wal")
    if journal.exists() and journal.stat().st_size:
        # rosbags would leave out the messages that are still in the journal.
        raise InputError("its recording has not ended properly; once it has stopped, run `sqlite3 FILE VACUUM`")
    name = str(path)
    with ExitStack() as stack:
        if path.suffix == ".zstd":
            unpacked = Path(stack.enter_context(TemporaryDirectory()), path.stem)
            with zstandard.open(path, "rb") as packed, unpacked.open("wb") as target:
                shutil.copyfileobj(packed, target)
            path = unpacked
        path = stack.enter_context(plainly_named(path))
        reader: BagReader
        if path.suffix.lower() == ".bag":
            reader = rosbag1.Reader(path)
        elif is_cut(path):
            _warn_of_cut(name, identity)
            reader = stack.enter_context(whole_part(path))
        else:
            reader = rosbag2.Reader(path)
        reader.open()
        stack.callback(reader.close)
        return _OpenFile(identity, reader, stack.pop_all())


@cache
def _warn_of_cut(name: str, identity: tuple[int, ...]) -> None:
    logging.getLogger(__name__).warning("%s is cut short; it is read up to the cut", name)


@contextmanager
def plainly_named(path: Path) -> Iterator[Path]:
    """The path, or a link to it: rosbags hands names to SQLite as URIs, without escaping them."""
    if not set(str(path)) & set("%#?"):
        yield path
        return
    with TemporaryDirectory() as folder:
        link = Path(folder, f"bag{path.suffix}")
        link.symlink_to(path.absolute())
        yield link


def deserialize(reader: BagReader, data: bytes, message_type: str) -> Any:
    try:
        if isinstance(reader, rosbag1.Reader):
            return typestore(ros1=True).deserialize_ros1(data, message_type)
        if data[:4] == zstandard.FRAME_HEADER:
            if zstandard.frame_content_size(data) > MAX_MESSAGE_BYTES:
                raise InputError(f"it unpacks to more than {MAX_MESSAGE_BYTES} bytes")
            data = zstandard.decompress(data, MAX_MESSAGE_BYTES)
        return typestore().deserialize_cdr(data, message_type)
    except Exception as error:
        raise InputError(f"a {message_type} message is damaged: {error}") from None


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A damaged bag makes its parsers raise many types.
        raise InputError(f"cannot read the bag {path}: {error or type(error).__name__}") from None
