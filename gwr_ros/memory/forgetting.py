"""Removes a label, an episode or a stretch of time from the catalogue, with its key frames."""

from dataclasses import replace

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.episodes import Forgotten
from gwr_ros.memory.recorder import WINDOW, Recorder
from gwr_ros.memory.selection import Selection, Spans

_MARGIN = 0.001
"""What is left must not touch the span, or a recall of the same span would find it."""


def forget(catalogue: Catalogue, recorder: Recorder, selection: Selection) -> Forgotten:
    spans = selection.spans(catalogue)
    if not len(spans.episodes):
        return Forgotten(0, 0, 0)
    moments, actions = catalogue.moments, catalogue.actions
    doomed = np.flatnonzero(_showing(catalogue, selection, spans))
    catalogue.remove_moments(doomed)
    rows = spans.actions
    if rows is None:
        overlapping = (actions["end"] >= selection.first) & (actions["start"] <= selection.last)
        rows = np.flatnonzero(overlapping & np.isin(actions["episode"], spans.episodes))
    before, after = selection.first - _MARGIN, selection.last + _MARGIN
    catalogue.carve(np.sort(rows), before, after)
    if selection.label is None:
        emptied = _shorten(catalogue, recorder, spans, before, after)
    else:
        emptied = np.setdiff1d(spans.episodes, np.concatenate((moments["episode"], actions["episode"]))).tolist()
    catalogue.remove_episodes(emptied)
    catalogue.drop_unused_spellings()
    recorder.drop_impressions()
    return Forgotten(len(emptied), len(doomed), len(rows), float((spans.ends - spans.starts).sum()))


def _showing(catalogue: Catalogue, selection: Selection, spans: Spans) -> Array:
    """Which key frames show the spans. An action is visible a little before and after its label."""
    moments = catalogue.moments

    def within(margin: float) -> Array:
        starts = np.maximum(spans.starts - margin, selection.first - _MARGIN)
        ends = np.minimum(spans.ends + margin, selection.last + _MARGIN)
        return replace(spans, starts=starts, ends=ends).holding(moments["episode"], moments["stamp"])

    return np.asarray(within(_MARGIN) | (within(WINDOW) & ~np.isin(moments["id"], catalogue.actions["moment"])))


def _shorten(catalogue: Catalogue, recorder: Recorder, spans: Spans, before: float, after: float) -> list[int]:
    """Cut a stretch out of the episodes; what follows a hole gets a new id. Returns those of which nothing is left."""
    episodes, emptied = catalogue.episodes, []
    for row in episodes["id"].searchsorted(spans.episodes).tolist():
        episode = episodes.get(row)
        if episode["start"] <= before and episode["end"] >= after:
            heir = episodes.add(**{**episode, "start": after})
            episodes.set(row, end=before)
            catalogue.hand_over(episode["id"], heir, after)
            recorder.follow(episode["id"], heir)
        elif episode["start"] <= before:
            episodes.set(row, end=before)
        elif episode["end"] >= after:
            episodes.set(row, start=after)
        else:
            emptied.append(episode["id"])
    return emptied
