"""ROS messages as the JSON values that the page shows."""

import base64
import math
from collections.abc import Container, Sequence
from typing import Any

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.labels import label_key
from gwr_ros.sources.images import decode_image
from gwr_ros.sources.stamps import clip_name, to_seconds

Json = dict[str, Any]
_JPEG_QUALITY = 85
_RIVALS = 6
_EXAMPLES = 4
_BRIGHTEST_FLOW = 1.5
"""Pixels a frame. One scale for all frames, so that stillness is dark."""


def frame(message: Any) -> Json:
    return {
        "stamp": to_seconds(message.header.stamp),
        "picture": _encoded(".jpg", decode_image(message.image), cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY),
        "size": [message.image.width, message.image.height],
        "actors": [_body(actor) for actor in message.actors],
        "source": message.source,
        "clip": message.header.frame_id if clip_name(message.header.frame_id) is not None else "",
        "learning": message.learning,
    }


def _body(actor: Any) -> Json:
    box = actor.box
    return {
        "track": actor.track,
        "box": [box.x_offset, box.y_offset, box.width, box.height],
        "taught": actor.action if actor.taught else None,
    }


def percept(message: Any) -> Json:
    if not message.pose.width:
        return {"pose": None, "flow": None}
    flow = np.frombuffer(message.flow.data, np.float32).reshape(message.flow.height, message.flow.width, 2)
    return {"pose": _encoded(".png", decode_image(message.pose)), "flow": _encoded(".png", flow_colours(flow))}


def flow_colours(flow: Array) -> Pixels:
    """Hue is the direction (red to the right, then clockwise), brightness the speed."""
    right, down = np.nan_to_num(flow).transpose(2, 0, 1)
    hue = np.degrees(np.arctan2(down, right)) % 360 / 2
    value = np.minimum(np.hypot(right, down), _BRIGHTEST_FLOW) * (255 / _BRIGHTEST_FLOW)
    return cv2.cvtColor(np.dstack((hue, np.full_like(hue, 200), value)).astype(np.uint8), cv2.COLOR_HSV2BGR)


def results(message: Any) -> Json:
    return {"stamp": to_seconds(message.header.stamp), "actors": [_result(actor) for actor in message.actors]}


def _result(actor: Any) -> Json:
    return {
        "track": actor.track,
        "state": actor.state,
        "label": actor.label or None,
        "hypotheses": [{"label": entry.class_id, "score": finite(entry.score)} for entry in actor.hypotheses[:_RIVALS]],
    }


def events(timed: Sequence[tuple[Any, float]]) -> Json:
    """Of messages, each with the time of day at which its event began."""
    return {"latest": [_event(message, began) for message, began in timed]}


def _event(message: Any, began: float) -> Json:
    seconds = to_seconds(message.end) - to_seconds(message.start) if message.phase == "ended" else None
    return {"id": str(message.id), "track": message.track, "label": message.label, "time": began, "seconds": seconds}


def status(message: Any) -> Json:
    return {
        "labels": [
            {"label": entry.label, "key": label_key(entry.label), "seconds": entry.seconds} for entry in message.labels
        ],
        "layers": [{"name": layer.name, "neurons": layer.neurons} for layer in message.layers],
        "learning": message.learning,
        "teaching": message.teaching,
        "freeze": message.freeze,
        "storePictures": message.store_pictures,
        "model": message.model,
        "revision": str(message.revision),
        "rebuilding": message.rebuilding,
        "frameRate": message.frame_rate,
        "inputRate": message.input_rate,
        "latency": message.latency,
        "worstLatency": message.worst_latency,
    }


def lesson(message: Any) -> Json:
    return {
        "id": message.id,
        "label": message.label,
        "source": message.source,
        "seconds": finite(message.seconds),
        "teacher": message.teacher,
        "posture": message.posture,
        "time": to_seconds(message.learnt_at),
        "hasPictures": message.has_pictures,
    }


def question(message: Any, loaded: Container[str]) -> Json:
    """The examples that have pictures, or else the most typical. `preview` is None for those `loaded` already."""
    pictured = [example for example in message.examples if example.preview]
    examples = [
        {
            "id": example.id,
            "source": example.source,
            "seconds": to_seconds(example.end) - to_seconds(example.start),
            "preview": None if example.preview and example.id in loaded else preview(example.preview),
        }
        for example in (pictured or message.examples)[:_EXAMPLES]
    ]
    return {"id": message.id, "count": message.count, "examples": examples}


def preview(pictures: Sequence[Any]) -> list[str | None]:
    return [as_text(picture.data) for picture in pictures]


def finite(number: float) -> float:
    """JSON has no NaN."""
    return number if math.isfinite(number) else 0.0


def _encoded(suffix: str, pixels: Pixels, *options: int) -> str | None:
    return as_text(cv2.imencode(suffix, pixels, options)[1])


def as_text(octets: Any) -> str | None:
    return base64.b64encode(octets).decode() or None
