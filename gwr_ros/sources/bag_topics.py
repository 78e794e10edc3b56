"""Pick a bag's camera, and the labels and detections that go with it."""

import logging
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from gwr_ros.errors import InputError
from gwr_ros.sources.bag_files import COMPRESSED_IMAGE, DETECTIONS, IMAGE, LABEL_SPAN, STRING

Topics = Mapping[tuple[str, str], int]
"""How many messages each pair of topic and type has."""
_TRANSPORT = re.compile(r"/compressed(Depth)?$")
_TEACHING = {("label", STRING), ("label_span", LABEL_SPAN)}
_RAW_ADVANTAGE = 1.1


def pick_topics(bag: Path, topics: Topics, wanted: str | None) -> dict[str, str]:
    """The types of the topics to read, by name."""
    images = {topic: count for topic, count in topics.items() if topic[1] in (IMAGE, COMPRESSED_IMAGE) and count}
    if not images:
        listed = ", ".join(f"{name} ({kind}, {count})" for (name, kind), count in sorted(topics.items()))
        raise InputError(f"the bag {bag} has no images; its topics, with type and count: {listed or 'none'}")
    cameras = sorted({_camera(name) for name, _ in images})
    # Our own overlay is not a camera.
    cameras = [camera for camera in cameras if not camera.endswith("/debug_image")] or cameras
    if wanted is None and len(cameras) > 1:
        raise InputError(f"the bag {bag} has several cameras; pick one with --topic: {', '.join(cameras)}")
    choice = _absolute(wanted or cameras[0])
    fitting = [topic for topic in images if choice in (_absolute(topic[0]), _camera(topic[0]))]
    if not fitting:
        listed = ", ".join(sorted(name for name, _ in images))
        raise InputError(f"the bag {bag} has no images on {wanted}; its image topics: {listed}")
    # Raw is exact, unless the recorder lost a good part of it.
    name, kind = max(fitting, key=lambda topic: images[topic] * (_RAW_ADVANTAGE if topic[1] == IMAGE else 1))
    camera = _camera(name)
    return {name: kind, **_label_topics(bag, topics, camera, cameras), **_detection_topic(bag, topics, camera, cameras)}


def _detection_topic(bag: Path, topics: Topics, camera: str, cameras: list[str]) -> dict[str, str]:
    """The one that no other camera is nearer to. `action_detections` is our own output, and no detector's."""
    names = [
        name
        for (name, kind), count in topics.items()
        if kind == DETECTIONS and count and not _absolute(name).endswith("/action_detections")
        if _nearness(name, camera) >= max(_nearness(name, other) for other in cameras)
    ]
    names = [name for name in names if _absolute(name).endswith("/detections")] or names
    if len(names) > 1:
        logging.getLogger(__name__).warning("%s: of the detectors %s none is used", bag, " and ".join(sorted(names)))
    return {names[0]: DETECTIONS} if len(names) == 1 else {}


def _nearness(topic: str, camera: str) -> int:
    return len(PurePosixPath(posixpath.commonpath([_absolute(topic), camera])).parts)


def _label_topics(bag: Path, topics: Topics, camera: str, cameras: list[str]) -> dict[str, str]:
    """Those of the camera's nearest namespace; failing that, those that belong to no other camera."""
    namespaces: dict[str, dict[str, str]] = {}
    for (name, kind), count in topics.items():
        namespace, _, base = _absolute(name).rpartition("/")
        if count and (base, kind) in _TEACHING:
            namespaces.setdefault(f"{namespace}/", {})[name] = kind
    if around := [namespace for namespace in namespaces if camera.startswith(namespace)]:
        return namespaces[max(around, key=len)]
    free = [namespace for namespace in namespaces if not any(other.startswith(namespace) for other in cameras)]
    if len(free) > 1:
        raise InputError(f"the bag {bag} has labels under {' and '.join(free)}; it is unclear which go with {camera}")
    return namespaces[free[0]] if free else {}


def _absolute(name: str) -> str:
    return "/" + name.strip("/")


def _camera(name: str) -> str:
    return _TRANSPORT.sub("", _absolute(name))
