"""Clips into a bag, as `gwr play` would publish them."""

from collections.abc import Iterator

from gwr_ros.frames import Detections
from gwr_ros.outputs.bag_writer import BagWriter
from gwr_ros.sources.clip import Clip, LabelChange
from gwr_ros.sources.frame_sampler import Shot
from gwr_ros.sources.replay import Timeline
from gwr_ros.sources.skips import Skips
from gwr_ros.teaching.schedule import Span

_ORIGIN = 1.0
"""The same sources give the same bag. A stamp of zero would mean that there is none."""
_LEAD_IN = 0.5


class Exporter:
    def __init__(self, bag: BagWriter, compressed: bool = False) -> None:
        self._bag, self._compressed = bag, compressed
        self._timeline = Timeline(_ORIGIN)
        # Labels are recorded at the previous image's time, so that a player sends them well ahead of theirs.
        self._now = _ORIGIN - _LEAD_IN

    def write(self, clip: Clip) -> Iterator[Shot]:
        """Append a clip, yielding each image once it is written."""
        skips = Skips(clip.name)
        for event in self._timeline.append(clip):
            if isinstance(event, LabelChange):
                self._bag.label(event.text, self._now)
            elif isinstance(event, Span):
                self._bag.span(event, self._now)
            elif isinstance(event, Detections):
                self._bag.detections(event, clip.name, self._now)
            elif (image := skips.attempt(event.picture.pixels)) is not None:
                self._now = event.stamp
                self._bag.image(image, event.stamp, event.frame_id, self._compressed)
                yield event
        skips.report()
