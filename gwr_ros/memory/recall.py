"""Inter-episode recall ranks episodes by a cue; intra-episode recall walks one of them."""

from dataclasses import dataclass

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.memory.catalogue import Catalogue, Worth
from gwr_ros.memory.episodes import Action, Episode
from gwr_ros.memory.selection import Selection, Spans
from gwr_ros.memory.views import Cue

FITS = 0.5
"""An image's score below this means that nothing like it was seen."""
MAX_EPISODES = 1000
MAX_LISTED_ACTIONS = 500
_SHORTLIST = 500
_FRESH = 2.0


@dataclass(frozen=True)
class Hit:
    episode: int
    at: float
    score: float
    moment: int | None
    """The row of the key frame that shows it."""


def by_image(catalogue: Catalogue, selection: Selection, cue: Cue, fits: float, count: int) -> list[Hit]:
    """An episode's activation is the highest among its key frames. Of equals, the newest comes first."""
    moments, spans = catalogue.moments, selection.spans(catalogue)
    everything = selection == Selection()
    rows = np.flatnonzero(
        np.ones(len(moments), bool) if everything else spans.holding(moments["episode"], moments["stamp"])
    )
    at = moments["stamp"][rows]
    if selection.since is not None and selection.label is None:
        # In a still scene, the key frame of a stretch of time may have been taken long before it.
        lasting = _in_force(catalogue, spans.episodes, selection.since)
        rows, at = np.concatenate((lasting, rows)), np.concatenate((np.full(len(lasting), selection.since), at))
    distances = catalogue.distances(rows, cue.rough, cue.used)
    near = np.argpartition(distances, _SHORTLIST)[:_SHORTLIST] if len(rows) > _SHORTLIST else np.arange(len(rows))
    distances[near] = catalogue.distances(rows[near], cue.fine, cue.used)
    hits: dict[int, Hit] = {}
    owners = moments["episode"][rows]
    order = len(rows) - 1 - np.argsort(distances[::-1], kind="stable")
    for index, episode in zip(order.tolist(), owners[order].tolist(), strict=True):
        if episode not in hits:
            score = 1 / (1 + (distances.item(index) / fits) ** 3)
            hits[episode] = Hit(episode, at.item(index), score, rows.item(index))
            if len(hits) == count:
                break
    return list(hits.values())


def newest(catalogue: Catalogue, selection: Selection, count: int) -> list[Hit]:
    """Each episode with its latest action of the label, or else with the start of the time asked for."""
    episodes, spans = catalogue.episodes, selection.spans(catalogue)
    latest = np.flatnonzero(np.diff(spans.episodes, append=-1))
    rows = episodes["id"].searchsorted(spans.episodes[latest])
    order = np.lexsort([episodes[column][rows] for column in ("start", "origin", "recency")])[::-1]
    return [_hit(catalogue, spans, span) for span in latest[order[:count]].tolist()]


def walk(catalogue: Catalogue, episode: int, at: float | None, until: float | None, count: int) -> list[int]:
    """The rows of an episode's key frames from the one that shows `at`, thinned to `count` if there are more."""
    if catalogue.episodes.find(episode) is None:
        raise InputError(f"there is no episode {episode}; it may have been forgotten")
    rows = _key_frames(catalogue, episode)
    if until is not None:
        rows = rows[catalogue.moments["stamp"][rows] <= until]
    if at is not None:
        rows = rows[max(catalogue.moments["stamp"][rows].searchsorted(at + 1e-6, "right") - 1, 0) :]
    if len(rows) <= count:
        return list(rows.tolist())
    eventful = rows[1:][catalogue.moments["worth"][rows[1:]] > int(Worth.OPENS_EPISODE)]
    eventful = _spread(eventful, count // 2)
    chosen = np.concatenate((eventful, _spread(rows[~np.isin(rows, eventful)], count - len(eventful))))
    return list(rows[np.isin(rows, chosen)].tolist())


def describe(catalogue: Catalogue, hit: Hit, label: str | None = None) -> Episode:
    """The episode of a hit, without its picture. If not all actions can be listed, those with `label` go first."""
    episodes, actions = catalogue.episodes, catalogue.actions
    episode = episodes.get(int(episodes["id"].searchsorted(hit.episode)))
    rows = np.flatnonzero(actions["episode"] == hit.episode)
    if len(rows) > MAX_LISTED_ACTIONS:
        away = np.maximum(actions["start"][rows] - hit.at, hit.at - actions["end"][rows])
        if label is not None:
            away += (actions["label"][rows] != catalogue.spelling(label)) * (episode["end"] - episode["start"])
        rows = rows[np.argpartition(away, MAX_LISTED_ACTIONS)[:MAX_LISTED_ACTIONS]]
    rows = rows[np.argsort(actions["start"][rows], kind="stable")]
    listed = map(Action, *(actions[column][rows].tolist() for column in ("label", "start", "end", "taught")))
    return Episode(hit.episode, episode["source"], episode["start"], episode["end"], hit.at, hit.score, tuple(listed))


def labels_at(catalogue: Catalogue, episode: int, stamps: list[float]) -> list[str | None]:
    """The action under way at each stamp; of two, the one that began later."""
    actions = catalogue.actions
    rows = np.flatnonzero(actions["episode"] == episode)
    rows = rows[np.argsort(actions["start"][rows], kind="stable")]
    starts, ends = actions["start"][rows], actions["end"][rows]
    covering = (rows[(starts <= stamp) & (stamp <= ends)] for stamp in stamps)
    return [actions["label"][found[-1]] if len(found) else None for found in covering]


def _hit(catalogue: Catalogue, spans: Spans, span: int) -> Hit:
    episode, start, end = spans.episodes.item(span), spans.starts.item(span), spans.ends.item(span)
    moments, rows = catalogue.moments, _key_frames(catalogue, episode)
    stamps = moments["stamp"][rows]
    inside = rows[(stamps >= start) & (stamps <= end)].tolist()
    if spans.actions is not None:
        own = moments.find(catalogue.actions["moment"].item(spans.actions[span]))
        inside = [own] if own in inside else inside
    if inside:
        return Hit(episode, moments["stamp"].item(inside[0]), 1.0, inside[0])
    # A picture from before an action began would not show it.
    since = -np.inf if spans.actions is None else catalogue.actions["start"][spans.actions[span]]
    earlier = _still_true(catalogue, rows[(stamps >= since) & (stamps < start)][-1:], start)
    return Hit(episode, start, 1.0, earlier.item(-1) if len(earlier) else None)


def _key_frames(catalogue: Catalogue, episode: int) -> Array:
    rows = np.flatnonzero(catalogue.moments["episode"] == episode)
    return np.asarray(rows[np.argsort(catalogue.moments["stamp"][rows], kind="stable")])


def _in_force(catalogue: Catalogue, episodes: Array, stamp: float) -> Array:
    """Each episode's last key frame before the stamp."""
    moments = catalogue.moments
    rows = np.flatnonzero((moments["stamp"] < stamp) & np.isin(moments["episode"], episodes))
    rows = rows[np.lexsort((moments["stamp"][rows], moments["episode"][rows]))]
    return _still_true(catalogue, rows[np.flatnonzero(np.diff(moments["episode"][rows], append=-1))], stamp)


def _still_true(catalogue: Catalogue, rows: Array, stamp: float) -> Array:
    """Those earlier key frames that can stand for the stamp: if the next was dropped, the scene may have changed."""
    moments = catalogue.moments
    following = np.append(moments["id"], moments.last_id + 1)[rows + 1]
    return np.asarray(rows[(following == moments["id"][rows] + 1) | (stamp - moments["stamp"][rows] < _FRESH)])


def _spread(rows: Array, count: int) -> Array:
    return np.asarray(rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).round().astype(int)])
