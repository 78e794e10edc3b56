"""Cut a bag into clips at the labels that were recorded in it."""

from dataclasses import dataclass, replace
from itertools import groupby

from gwr_ros.sources import Clip
from gwr_ros.sources.bags import Bag
from gwr_ros.sources.clip import LabelChange
from gwr_ros.sources.frame_sampler import Shot
from gwr_ros.sources.pictures import BrokenPicture
from gwr_ros.sources.stamps import StampRepair, clip_name
from gwr_ros.teaching.schedule import LabelSchedule, Span

_MARGIN = 1e-4
"""Seconds; less than the time between any two images, and more than the rounding of a time of day."""


@dataclass
class _Image:
    stamp: float
    recorded: float
    clip_id: str
    label: str | None


def labelled_stretches(clip: Clip) -> list[Clip]:
    """Each run of images with one label, within one exported clip. Any other clip stays as it is."""
    if clip.label or not isinstance(clip.reader, Bag):
        return [clip]
    origin = min(part.first for part in clip.reader.parts) / 1e9
    stretches = []
    for (clip_id, label), group in groupby(_images(clip), lambda image: (image.clip_id, image.label)):
        times = [image.recorded - origin for image in group]
        if label is not None:
            name = clip_name(clip_id) or clip.name
            stretches.append(
                replace(clip, name=name, label=label, start=max(times[0] - _MARGIN, 0.0), end=times[-1] + _MARGIN)
            )
    return stretches or [clip]


def _images(clip: Clip) -> list[_Image]:
    schedule, stamps, images = LabelSchedule(), StampRepair(), []
    for event in clip.events():
        if isinstance(event, Shot) and event.arrival is not None and not isinstance(event.picture, BrokenPicture):
            stamp = stamps.repair(event.stamp, event.arrival)
            clip_id = event.frame_id if clip_name(event.frame_id) else ""
            images.append(_Image(stamp, event.arrival, clip_id, schedule.label_at(stamp)))
        elif isinstance(event, LabelChange):
            schedule.set_label(event.text)
        elif isinstance(event, Span) and (past := schedule.add_span(event.label, event.start, event.end)):
            for image in reversed(images):
                if image.stamp < past.start:
                    break
                if image.stamp <= past.end:
                    image.label = past.label
    return images
