"""Lay clips end to end on one rising clock, as `gwr play` and `gwr export` send them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gwr_ros.frames import FRAME_PERIOD, Detections
from gwr_ros.sources.clip import Clip, LabelChange, SourceEvent
from gwr_ros.sources.pictures import BrokenPicture
from gwr_ros.sources.shots import Shot
from gwr_ros.sources.stamps import StampRepair, clip_frame_id, clip_name
from gwr_ros.teaching.schedule import SPAN_HORIZON, Span

_PAUSE = 2 * FRAME_PERIOD
_SPAN_PIECE = 2.0
"""A clip's label is sent in pieces, so that a listener who joins late still gets most of it."""
_SPAN_LEAD = 1.0


def timeline(clips: Iterable[Clip], origin: float) -> Iterator[SourceEvent]:
    """Images stamped from `origin` on and marked with their clip; a clip's label comes as spans ahead of them."""
    line = Timeline(origin)
    for clip in clips:
        yield from line.append(clip)


class Timeline:
    def __init__(self, origin: float) -> None:
        self._end = origin - _PAUSE
        """The latest time that an image or a span has used."""
        self._begin = origin
        self._shift = 0.0
        self._labelled_until = -math.inf
        self._count = 0

    def append(self, clip: Clip) -> Iterator[SourceEvent]:
        stamps, latest = StampRepair(), -math.inf
        length = math.inf if clip.duration is None else clip.duration
        waiting: list[Span] = []  # Until the next image, it is not known how they are to be shifted.
        runs: list[Detections] = []
        recorded_id, frame_id, label_is_open = "", "", False
        for event in clip.events():
            if isinstance(event, LabelChange):
                label_is_open = True
                yield event
            elif isinstance(event, Detections):
                runs.append(event)
            elif isinstance(event, Span) and event.end <= latest:
                yield from self._shifted([event], self._end)
            elif isinstance(event, Span):
                waiting.append(event)
            elif isinstance(event.picture, BrokenPicture):
                yield Shot(self._end, event.picture, frame_id)
            else:
                stamp = event.stamp if event.arrival is None else stamps.repair(event.stamp, event.arrival)
                if jumped := not -FRAME_PERIOD < stamp - latest <= SPAN_HORIZON:
                    self._begin, self._labelled_until = self._end + _PAUSE, -math.inf
                    self._shift = self._begin - stamp
                name = clip_name(event.frame_id)
                if jumped or (name is not None and event.frame_id != recorded_id):
                    recorded_id, frame_id = event.frame_id, clip_frame_id(self._count, name or clip.name)
                    self._count += 1
                latest, now = stamp, stamp + self._shift
                limit = max(self._begin + length, now)
                yield from self._label(clip.label, now, limit)
                yield from self._shifted(waiting, limit + _SPAN_PIECE)
                yield from (replace(run, stamp=stamps.translate(run.stamp) + self._shift) for run in runs)
                waiting, runs, self._end = [], [], max(self._end, now)
                yield Shot(now, event.picture, frame_id)
        yield from self._shifted(waiting, self._end)
        if label_is_open:
            yield LabelChange("")

    def _label(self, label: str | None, now: float, limit: float) -> Iterator[Span]:
        if label is not None and self._labelled_until < min(now + _SPAN_LEAD, limit):
            start = max(self._labelled_until, now)
            self._labelled_until = min(start + _SPAN_PIECE, limit)
            self._end = max(self._end, self._labelled_until)
            yield Span(label, start, self._labelled_until)

    def _shifted(self, spans: list[Span], limit: float) -> Iterator[Span]:
        """Recorded spans on the new clock, cut so that they cannot reach a neighbouring clip."""
        for span in spans:
            start, end = max(span.start + self._shift, self._begin), min(span.end + self._shift, limit)
            if start <= end:
                self._end = max(self._end, end)
                yield replace(span, start=start, end=end)
