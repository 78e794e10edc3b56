"""Inter-episode recall ranks episodes by a cue; intra-episode recall walks one of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.memory.catalogue import NO_NODE, Catalogue, Worth
from gwr_ros.memory.footage import spread
from gwr_ros.memory.selection import Scope, Selection
from gwr_ros.memory.views import Cue

FITS = 0.5
"""An image's score below this means that nothing like it was seen."""
MAX_EPISODES = 1000
_SHORTLIST = 500
_FRESH = 2.0


@dataclass(frozen=True)
class Hit:
    episode: int
    at: float
    score: float
    moment: int | None
    """The row of the key frame that shows it."""


def by_image(scope: Scope, cue: Cue, count: int) -> list[Hit]:
    """An episode's activation is the highest among its key frames. Of equals, the newest comes first."""
    catalogue, selection = scope.catalogue, scope.selection
    moments, rows = catalogue.moments, np.arange(len(catalogue.moments))
    if selection != Selection():
        rows = np.flatnonzero(scope.spans()[0].holding(moments["episode"], moments["stamp"]))
    at = moments["stamp"][rows]
    if selection.since is not None and selection.label is None:
        # In a still scene, the key frame of a stretch of time may have been taken long before it.
        lasting, since = _in_force(scope)
        rows, at = np.concatenate((lasting, rows)), np.concatenate((since, at))
    if catalogue.preset.walks_edges and selection.label is None:
        # The network's own nodes answer, but for an episode that was too brief to make one.
        nodes, owners = moments["successor"][rows] != NO_NODE, moments["episode"][rows]
        nodes |= ~np.isin(owners, owners[nodes])
        rows, at = rows[nodes], at[nodes]
    distances = catalogue.distances(rows, cue.rough, cue.used)
    if cue.fine is not cue.rough:
        near = np.argpartition(distances, _SHORTLIST)[:_SHORTLIST] if len(rows) > _SHORTLIST else np.arange(len(rows))
        distances[near] = catalogue.distances(rows[near], cue.fine, cue.used)
    hits: dict[int, Hit] = {}
    owners = moments["episode"][rows]
    for index in _nearest_first(distances):
        if (episode := owners.item(index)) not in hits:
            score = 1 / (1 + (distances.item(index) / catalogue.preset.fits) ** 3)
            hits[episode] = Hit(episode, at.item(index), score, rows.item(index))
            if len(hits) == count:
                break
    return list(hits.values())


def newest(scope: Scope, count: int) -> list[Hit]:
    """Each episode with its latest action of the label, or else with the start of the time asked for."""
    catalogue, (spans, rows) = scope.catalogue, scope.spans()
    order = newest_first(catalogue, catalogue.episode_rows(spans.owners), spans.starts)
    latest = order[np.sort(np.unique(spans.owners[order], return_index=True)[1])][:count].tolist()
    actions = [None if scope.selection.label is None else rows.item(span) for span in latest]
    return [
        hit_of(catalogue, spans.owners.item(span), spans.starts.item(span), spans.ends.item(span), action)
        for span, action in zip(latest, actions, strict=True)
    ]


def newest_first(catalogue: Catalogue, episodes: Array, stamps: Array) -> Array:
    """The order of these stamps, each in the episode of that row."""
    return np.lexsort((stamps, catalogue.episodes["stream"][episodes], catalogue.episodes["recency"][episodes]))[::-1]


def hit_of(catalogue: Catalogue, episode: int, start: float, end: float, action: int | None) -> Hit:
    """The moment that best shows a span of an episode, which may be that of the action in this row."""
    moments = catalogue.moments
    own = None if action is None else moments.find(catalogue.actions["moment"].item(action))
    if own is not None and start <= moments["stamp"][own] <= end:
        return Hit(episode, moments["stamp"].item(own), 1.0, own)
    rows = _key_frames(catalogue, episode)
    stamps = moments["stamp"][rows]
    if inside := rows[(stamps >= start) & (stamps <= end)].tolist():
        return Hit(episode, moments["stamp"].item(inside[0]), 1.0, inside[0])
    # A picture from before an action began would not show it.
    since = -np.inf if action is None else catalogue.actions["start"][action]
    earlier = rows[(stamps >= since) & (stamps < start)][-1:]
    earlier = earlier[_still_true(catalogue, earlier, start)]
    return Hit(episode, start, 1.0, earlier.item(0) if len(earlier) else None)


def walk(catalogue: Catalogue, episode: int, at: float, until: float, count: int) -> list[int]:
    """The rows of an episode's key frames from the one that shows `at`, thinned to `count` if there are more."""
    moments, rows = catalogue.moments, _key_frames(catalogue, episode)
    if catalogue.preset.walks_edges and len(nodes := rows[moments["successor"][rows] != NO_NODE]):
        rows = nodes
    rows = rows[moments["stamp"][rows] <= until]
    rows = rows[max(moments["stamp"][rows].searchsorted(at + 1e-6, "right") - 1, 0) :]
    if catalogue.preset.walks_edges:
        rows = _along_edges(catalogue, rows)
    if len(rows) <= count:
        return list(rows.tolist())
    eventful = spread(rows[1:][moments["worth"][rows[1:]] > int(Worth.OPENS_EPISODE)], count // 2)
    chosen = np.concatenate((eventful, spread(rows[~np.isin(rows, eventful)], count - len(eventful))))
    return list(rows[np.isin(rows, chosen)].tolist())


def key_frames_in(catalogue: Catalogue, episode: int, start: float, end: float, count: int) -> list[int]:
    rows = _key_frames(catalogue, episode)
    stamps = catalogue.moments["stamp"][rows]
    return list(spread(rows[(stamps >= start) & (stamps <= end)], count).tolist())


def require_episode(catalogue: Catalogue, episode: int) -> int:
    row = catalogue.episodes.find(episode)
    if row is None:
        raise InputError(f"there is no episode {episode}; it may have been forgotten")
    return row


def _nearest_first(distances: Array) -> Iterator[int]:
    """Of equals, the last comes first. The far ones are sorted only if they are asked for."""
    near = distances <= (np.partition(distances, _SHORTLIST)[_SHORTLIST] if len(distances) > _SHORTLIST else np.inf)
    for part in (near, ~near):
        indices = np.flatnonzero(part)[::-1]
        yield from indices[np.argsort(distances[indices], kind="stable")].tolist()


def _along_edges(catalogue: Catalogue, rows: Array) -> Array:
    """From the first node to each one's successor; where that is gone, to the next in time."""
    ids, successors = catalogue.moments["id"][rows].tolist(), catalogue.moments["successor"][rows].tolist()
    places, path = {moment: place for place, moment in enumerate(ids)}, [0] if ids else []
    while path and successors[path[-1]] and (place := places.get(successors[path[-1]], path[-1] + 1)) < len(ids):
        path.append(max(place, path[-1] + 1))
    return np.asarray(rows[path])


def _key_frames(catalogue: Catalogue, episode: int) -> Array:
    rows = np.flatnonzero(catalogue.moments["episode"] == episode)
    return np.asarray(rows[np.argsort(catalogue.moments["stamp"][rows], kind="stable")])


def _in_force(scope: Scope) -> tuple[Array, Array]:
    """Each episode's last key frame before the time that was asked for, and the stamp at which that time begins."""
    catalogue, moments = scope.catalogue, scope.catalogue.moments
    owners = catalogue.episode_rows(moments["episode"])
    rows = np.flatnonzero((moments["stamp"] < scope.lows[owners]) & scope.fits[owners])
    rows = rows[np.lexsort((moments["stamp"][rows], owners[rows]))]
    rows = rows[np.flatnonzero(np.diff(owners[rows], append=-1))]
    rows = rows[_still_true(catalogue, rows, scope.lows[owners[rows]])]
    return rows, scope.lows[owners[rows]]


def _still_true(catalogue: Catalogue, rows: Array, stamps: Array | float) -> Array:
    """Which earlier key frames can stand for the stamps: if the next was dropped, the scene may have changed."""
    moments = catalogue.moments
    following = np.append(moments["id"], moments.last_id + 1)[rows + 1]
    return np.asarray((following == moments["id"][rows] + 1) | (stamps - moments["stamp"][rows] < _FRESH))
