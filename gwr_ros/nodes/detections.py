"""Boxes as `vision_msgs` carries them. That package is optional: without it, `Detection2DArray` is None."""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from std_msgs.msg import Header

from gwr_ros.frames import Detections
from gwr_ros.nodes.messages import time_message
from gwr_ros.recognition.results import Result
from gwr_ros.sources.detections import PERSON_CLASSES

_vision: Any = import_module("vision_msgs.msg") if find_spec("vision_msgs") else None
Detection2DArray: Any = _vision and _vision.Detection2DArray


def detections_message(run: Detections, frame_id: str) -> Any:
    """What a person detector would have published."""
    header = Header(stamp=time_message(run.stamp), frame_id=frame_id)
    people = [_detection(header, one.id, one.box, [(PERSON_CLASSES[0], one.score)]) for one in run.people]
    return Detection2DArray(header=header, detections=people)


def action_detections_message(actors: Iterable[Result], header: Header) -> Any:
    """Each track's box. Its first hypothesis is what is published: the label, or else `unknown` or `idle`."""
    boxes = []
    for actor in actors:
        hypotheses = [(each.label, each.score) for each in actor.hypotheses]
        if actor.label is None:
            hypotheses.insert(0, (actor.state, 1.0))
        if actor.roi is not None:
            boxes.append(_detection(header, str(actor.track), actor.roi, hypotheses))
    return Detection2DArray(header=header, detections=boxes)


def _detection(header: Header, identity: str, box: Iterable[float], classes: Iterable[tuple[str, float]]) -> Any:
    left, top, width, height = map(float, box)
    centre = _vision.Pose2D(position=_vision.Point2D(x=left + width / 2, y=top + height / 2))
    hypotheses = [_vision.ObjectHypothesis(class_id=name, score=float(score)) for name, score in classes]
    return _vision.Detection2D(
        header=header,
        results=[_vision.ObjectHypothesisWithPose(hypothesis=hypothesis) for hypothesis in hypotheses],
        bbox=_vision.BoundingBox2D(center=centre, size_x=width, size_y=height),
        id=identity,
    )
