"""ROS messages as the JSON values that the page shows."""

import base64
import math
from typing import Any

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.labels import label_key
from gwr_ros.sources.images import decode_image
from gwr_ros.sources.stamps import clip_name, to_seconds

Json = dict[str, Any]
_JPEG_QUALITY = 85
_BRIGHTEST_FLOW = 1.5
"""Pixels a frame. One scale for all frames, so that stillness is dark."""


def frame(message: Any) -> Json:
    box = message.attention
    return {
        "stamp": to_seconds(message.header.stamp),
        "picture": _encoded(".jpg", decode_image(message.image), cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY),
        "box": [box.x_offset, box.y_offset, box.width, box.height] if box.width else None,
        "source": message.source,
        "clip": message.header.frame_id if clip_name(message.header.frame_id) is not None else "",
        "taught": message.action if message.taught else None,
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


def result(message: Any) -> Json:
    return {
        "stamp": to_seconds(message.header.stamp),
        "state": message.state,
        "label": message.label or None,
        "hypotheses": [{"label": entry.class_id, "score": _finite(entry.score)} for entry in message.hypotheses],
    }


def status(message: Any) -> Json:
    return {
        "labels": [
            {"label": entry.label, "key": label_key(entry.label), "seconds": entry.seconds} for entry in message.labels
        ],
        "layers": [{"name": layer.name, "neurons": layer.neurons} for layer in message.layers],
        "learning": message.learning,
        "frameRate": message.frame_rate,
        "inputRate": message.input_rate,
        "latency": message.latency,
        "worstLatency": message.worst_latency,
    }


def episode(message: Any) -> Json:
    return {
        "id": str(message.id),
        "source": message.source,
        **_span(message),
        "at": to_seconds(message.at),
        "score": _finite(message.score),
        "actions": [{"label": action.label, **_span(action)} for action in message.actions],
        "picture": _text(message.thumbnail.data),
    }


def key_frame(message: Any) -> Json:
    return {"stamp": to_seconds(message.header.stamp), "picture": _text(message.data)}


def _span(message: Any) -> Json:
    return {"start": to_seconds(message.start), "end": to_seconds(message.end)}


def _finite(number: float) -> float:
    """JSON has no NaN."""
    return number if math.isfinite(number) else 0.0


def _encoded(suffix: str, pixels: Pixels, *options: int) -> str | None:
    return _text(cv2.imencode(suffix, pixels, options)[1])


def _text(octets: Any) -> str | None:
    return base64.b64encode(octets).decode() or None
