"""Removes a label, an episode or a stretch of time from the catalogue, with its key frames and footage."""

from collections.abc import Callable

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.episodes import Forgotten
from gwr_ros.memory.footage import FilmReader, cut_out
from gwr_ros.memory.recorder import WINDOW
from gwr_ros.memory.selection import Scope, Selection
from gwr_ros.memory.spans import Spans

_MARGIN = 0.001
"""What is left must not touch the span, or a recall of the same span would find it."""


def forget(
    catalogue: Catalogue, selection: Selection, read: FilmReader, on_divide: Callable[[int, int], None]
) -> Forgotten:
    """`on_divide` hears of each episode with a hole, and of the new one that takes what follows the hole."""
    scope = Scope(catalogue, selection, exact_source=True)
    spans, _ = scope.spans()
    if not len(spans):
        return Forgotten()
    episodes, moments, actions = catalogue.episodes, catalogue.moments, catalogue.actions
    touched = np.unique(catalogue.episode_rows(spans.owners))
    sources = sorted(set(episodes["source"][touched].tolist()))
    rows, owners = scope.actions()
    labels, filmed = sorted(set(actions["label"][rows].tolist())), catalogue.in_streams(spans)
    doomed = np.flatnonzero(_showing(scope, spans))
    catalogue.remove_moments(doomed)
    befores, afters = scope.lows - _MARGIN, scope.highs + _MARGIN
    catalogue.carve(rows, befores[owners], afters[owners])
    if selection.label is None:
        emptied = [
            episodes["id"].item(row)
            for row in touched
            if not _cut(catalogue, row, befores.item(row), afters.item(row), on_divide)
        ]
    else:
        emptied = np.setdiff1d(spans.owners, np.concatenate((moments["episode"], actions["episode"]))).tolist()
    catalogue.remove_episodes(emptied)
    cut_out(catalogue, filmed, read)
    catalogue.drop_orphans()
    catalogue.erasures += 1
    seconds = float((spans.ends - spans.starts).sum())
    return Forgotten(len(emptied), len(doomed), len(rows), seconds, tuple(sources), tuple(labels))


def _showing(scope: Scope, spans: Spans) -> Array:
    """Which key frames show the spans. An action is visible a little before and after its label."""
    catalogue = scope.catalogue
    moments, owners = catalogue.moments, catalogue.episode_rows(spans.owners)

    def within(margin: float) -> Array:
        starts = np.maximum(spans.starts - margin, scope.lows[owners] - _MARGIN)
        ends = np.minimum(spans.ends + margin, scope.highs[owners] + _MARGIN)
        return Spans(spans.owners, starts, ends).holding(moments["episode"], moments["stamp"])

    return np.asarray(within(_MARGIN) | (within(WINDOW) & ~np.isin(moments["id"], catalogue.actions["moment"])))


def _cut(catalogue: Catalogue, row: int, before: float, after: float, on_divide: Callable[[int, int], None]) -> bool:
    """Take a stretch out of an episode, and say whether any of it is left."""
    episode = catalogue.episodes.get(row)
    keeps_start, keeps_end = episode["start"] <= before, episode["end"] >= after
    if keeps_start and keeps_end:
        on_divide(episode["id"], catalogue.divide(row, before, after))
    elif keeps_start:
        catalogue.trim(row, episode["start"], before)
    elif keeps_end:
        catalogue.trim(row, after, episode["end"])
    return bool(keeps_start or keeps_end)
