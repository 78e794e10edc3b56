"""Lay clips end to end on one rising clock, as `gwr play` and `gwr export` send them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gwr_ros.sources.clip import Clip, Event, LabelChange
from gwr_ros.sources.intake import Shot
from gwr_ros.sources.pictures import BrokenPicture
from gwr_ros.sources.stamps import StampRepair, clip_frame_id, clip_name
from gwr_ros.sources.teaching import SPAN_HORIZON, Span
from gwr_ros.vision.frames import FRAME_PERIOD

_PAUSE = 2 * FRAME_PERIOD
_SPAN_PIECE = 2.0
"""A clip's label is sent in pieces, so that a listener who joins late still gets most of it."""
_SPAN_LEAD = 1.0


def timeline(clips: Iterable[Clip], origin: float) -> Iterator[Event]:
    """Images stamped from `origin` on and marked with their clip; a clip's label comes as spans ahead of them."""
    clock = _Clock(origin)
    for clip in clips:
        yield from _retimed(clip, clock)


class _Clock:
    def __init__(self, origin: float) -> None:
        self.free_from = origin
        self.clips = 0

    def occupy(self, until: float) -> None:
        self.free_from = max(self.free_from, until + _PAUSE)


def _retimed(clip: Clip, clock: _Clock) -> Iterator[Event]:
    stamps = StampRepair()
    waiting: list[Span] = []
    latest, shift, begin, labelled_until = -math.inf, 0.0, 0.0, -math.inf
    inner_id, frame_id, label_is_open = "", "", False
    for event in clip.events():
        if isinstance(event, LabelChange):
            label_is_open = True
            yield event
        elif isinstance(event, Span):
            waiting.append(event)
            if event.end <= latest:
                yield from _shifted([waiting.pop()], shift, begin, clock.free_from - _PAUSE)
        elif isinstance(event.picture, BrokenPicture):
            yield Shot(max(latest + shift, clock.free_from - _PAUSE), event.picture, frame_id)
        else:
            stamp = event.stamp if event.arrival is None else stamps.repair(event.stamp, event.arrival)
            jumped = not -FRAME_PERIOD < stamp - latest <= SPAN_HORIZON
            if jumped:
                begin, shift, labelled_until = clock.free_from, clock.free_from - stamp, -math.inf
            name = clip_name(event.frame_id)
            if jumped or (name is not None and event.frame_id != inner_id):
                inner_id, frame_id = event.frame_id, clip_frame_id(clock.clips, name or clip.name)
                clock.clips += 1
            latest, now = stamp, stamp + shift
            limit = max(begin + (math.inf if clip.duration is None else clip.duration), now)
            if clip.label is not None and labelled_until < min(now + _SPAN_LEAD, limit):
                piece = Span(clip.label, max(labelled_until, now), min(max(labelled_until, now) + _SPAN_PIECE, limit))
                labelled_until = piece.end
                clock.occupy(piece.end)
                yield piece
            for span in _shifted(waiting, shift, begin, limit + _SPAN_PIECE):
                clock.occupy(span.end)
                yield span
            waiting.clear()
            clock.occupy(now)
            yield Shot(now, event.picture, frame_id)
    yield from _shifted(waiting, shift, begin, clock.free_from - _PAUSE)
    if label_is_open:
        yield LabelChange("")


def _shifted(spans: list[Span], shift: float, begin: float, limit: float) -> Iterator[Span]:
    """Recorded spans on the new clock, cut so that they cannot reach a neighbouring clip."""
    for span in spans:
        start, end = max(span.start + shift, begin), min(span.end + shift, limit)
        if start <= end:
            yield replace(span, start=start, end=end)
