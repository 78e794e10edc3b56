"""The people in a `vision_msgs/Detection2DArray`, from a topic or from a bag."""

from collections.abc import Collection
from typing import Any

from gwr_ros.frames import Detection, Detections
from gwr_ros.sources.stamps import to_seconds

PERSON_CLASSES = ("person", "0")


def message_detections(message: Any, person_classes: Collection[str] = PERSON_CLASSES) -> Detections:
    """Keeps each box whose best class is one of `person_classes`, in any case, or that names no class."""
    wanted = {name.casefold() for name in person_classes}
    people = []
    for found in message.detections:
        best = max((result.hypothesis for result in found.results), key=lambda each: each.score, default=None)
        if best is None or best.class_id.casefold() in wanted:
            centre, width, height = found.bbox.center.position, found.bbox.size_x, found.bbox.size_y
            box = (centre.x - width / 2, centre.y - height / 2, width, height)
            people.append(Detection(box, 1.0 if best is None else best.score, found.id))
    return Detections(to_seconds(message.header.stamp), tuple(people))
