"""Between the pipeline's values and ROS messages."""

import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CompressedImage, Image, RegionOfInterest
from std_msgs.msg import Header

from gwr_ros import msg
from gwr_ros.arrays import Array
from gwr_ros.outputs.text import valid_text
from gwr_ros.recognition.results import Event, Result
from gwr_ros.sources.stamps import split_seconds, to_seconds
from gwr_ros.teaching.lesson import Lesson

_ENCODINGS = {("uint8", 1): "mono8", ("uint8", 3): "bgr8", ("float32", 2): "32FC2"}


def time_message(seconds: float) -> Time:
    sec, nanosec = split_seconds(seconds)
    return Time(sec=sec, nanosec=nanosec)


def optional_seconds(time: Time) -> float | None:
    """In a request, zero stands for no time at all."""
    return to_seconds(time) or None


def image_message(pixels: Array, header: Header) -> Image:
    pixels = np.ascontiguousarray(pixels)
    height, width = pixels.shape[:2]
    encoding = _ENCODINGS[pixels.dtype.name, pixels.size // (height * width)]
    step = pixels.nbytes // height
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=_octets(pixels))


def jpeg_message(jpeg: Any, header: Header) -> CompressedImage:
    return CompressedImage(header=header, format="jpeg", data=_octets(b"" if jpeg is None else jpeg))


def roi_message(box: tuple[float, float, float, float] | None) -> RegionOfInterest:
    if box is None:
        return RegionOfInterest()
    left, top, width, height = box
    x, y = max(round(left), 0), max(round(top), 0)
    right, bottom = max(round(left + width), x), max(round(top + height), y)
    return RegionOfInterest(x_offset=x, y_offset=y, width=right - x, height=bottom - y)


def span_message(span: Any) -> msg.LabelSpan:
    """Of anything with a label, a start and an end."""
    return msg.LabelSpan(label=span.label, start=time_message(span.start), end=time_message(span.end))


def result_message(result: Result, header: Header, window_start: Time) -> msg.ActionLabel:
    return msg.ActionLabel(header=header, window_start=window_start, **_result_fields(result))


def actor_message(result: Result, header: Header, window_start: Time) -> msg.Actor:
    ids = {"track": result.track or 0, "detection_id": result.detection_id}
    return msg.Actor(header=header, window_start=window_start, **ids, **_result_fields(result))


def event_message(event: Event, header: Header) -> msg.ActionEvent:
    return msg.ActionEvent(
        header=header,
        phase=event.phase,
        id=event.id,
        track=event.track,
        label=event.label,
        start=time_message(event.start),
        end=time_message(event.end or 0.0),
        confidence=float(event.confidence),
        roi=roi_message(event.roi),
    )


def example_message(example: Lesson) -> msg.Example:
    start, end = time_message(example.start), time_message(example.end)
    return msg.Example(id=example.id, source=valid_text(example.source), start=start, end=end)


def lesson_message(lesson: Lesson) -> msg.Lesson:
    return msg.Lesson(
        id=lesson.id,
        label=lesson.label,
        source=valid_text(lesson.source),
        start=time_message(lesson.start),
        end=time_message(lesson.end),
        seconds=float(lesson.seconds),
        teacher=lesson.teacher,
        posture=bool(lesson.posture),
        learnt_at=time_message(lesson.learnt_at),
        has_pictures=lesson.has_pictures,
    )


def _result_fields(result: Result) -> dict[str, Any]:
    return {
        "state": result.state,
        "label": result.label or "",
        "confidence": float(result.confidence),
        "novelty": float(result.novelty),
        "hypotheses": [msg.Hypothesis(class_id=entry.label, score=float(entry.score)) for entry in result.hypotheses],
        "roi": roi_message(result.roi),
    }


def _octets(buffer: Any) -> "array.array[int]":
    """The one type that a message takes without converting byte by byte."""
    octets = array.array("B")
    octets.frombytes(memoryview(buffer).cast("B"))
    return octets
