"""Keeps the catalogue within its budgets, where the redundant goes first, and pictures within their retention."""

import numpy as np

from gwr_ros.memory.catalogue import Catalogue, Worth
from gwr_ros.memory.clocks import Clocks
from gwr_ros.memory.settings import MemorySettings
from gwr_ros.memory.times import DAY

_THINNED_TO = 0.98
"""Making room for many key frames at once keeps the cost of each small."""
_SPARED = 0.05
"""The newest share of the key frames stays even if it is redundant: it is what "just now" asks for."""
_LIFETIME = np.array([1.0, 1.0, 32.0, 100.0, 300.0])
"""By `Worth`: how many times longer than the shortest-lived key frame one is kept."""
_FOOTAGE_SHARE = 0.3
"""Of a full disk budget, the newest footage keeps this much."""
_COPIES, _SLACK = 2, 1.5
"""The store keeps everything twice, in pages that are never quite full."""
_ROW_BYTES, _FIXED_BYTES = 100, 400_000


def fullness(catalogue: Catalogue, settings: MemorySettings) -> float:
    """The share of the tightest budget that is used."""
    return max(
        len(catalogue.moments) / settings.max_moments,
        len(catalogue.actions) / settings.max_actions,
        _weight(catalogue) / _room(settings),
    )


def make_room(catalogue: Catalogue, settings: MemorySettings) -> None:
    # Actions outlast their pictures, but may not push all key frames off a small disk.
    most_actions = min(settings.max_actions, _room(settings) // (4 * _ROW_BYTES))
    if len(catalogue.actions) > most_actions:
        _drop_actions(catalogue, len(catalogue.actions) - int(most_actions * _THINNED_TO))
    if _weight(catalogue) > _room(settings):
        _drop_footage(catalogue, _room(settings))
    if len(catalogue.moments) > settings.max_moments or _weight(catalogue) > _room(settings):
        _drop_moments(catalogue, settings)


def expire_pictures(catalogue: Catalogue, days: float, now: float) -> bool:
    """Drop the pictures and footage that were learnt over `days` ago, if any. Zero days keep all."""
    if not days:
        return False
    moments, limit = catalogue.moments, now - days * DAY
    rows = np.flatnonzero(moments["bytes"])
    clocks = Clocks.of(catalogue.episodes, catalogue.episode_rows(moments["episode"][rows]))
    pictured, filmed = clocks.learnt(moments["stamp"][rows]), catalogue.footage["learnt"]
    if min(pictured.min(initial=now), filmed.min(initial=now)) >= limit:
        return False
    # Those of the next hour go too, so that the files are not cleaned at every save.
    limit += min(days * DAY / 100, 3600)
    catalogue.drop_pictures(rows[pictured < limit])
    catalogue.remove_footage(np.flatnonzero(filmed < limit))
    catalogue.erasures += 1
    return True


def _room(settings: MemorySettings) -> int:
    return int((settings.max_disk_mb * 10**6 / _COPIES - _FIXED_BYTES) / _SLACK)


def _weight(catalogue: Catalogue) -> int:
    rows = len(catalogue.episodes) + len(catalogue.moments) + len(catalogue.actions) + len(catalogue.footage)
    pictures = catalogue.picture_bytes + catalogue.film_bytes
    return rows * _ROW_BYTES + len(catalogue.moments) * catalogue.preset.length + pictures


def _drop_footage(catalogue: Catalogue, room: int) -> None:
    excess = min(_weight(catalogue) - room * _THINNED_TO, catalogue.film_bytes - room * _FOOTAGE_SHARE)
    if excess > 0:
        count = int(np.cumsum(catalogue.footage["bytes"]).searchsorted(excess)) + 1
        catalogue.remove_footage(np.arange(min(count, len(catalogue.footage))))


def _drop_actions(catalogue: Catalogue, count: int) -> None:
    actions = catalogue.actions
    lifetimes = np.where(actions["taught"], _LIFETIME[Worth.TAUGHT], _LIFETIME[Worth.RECOGNISED])
    actions.remove(np.argsort((actions["id"] - actions.last_id) / lifetimes, kind="stable")[:count])
    catalogue.drop_orphans()


def _drop_moments(catalogue: Catalogue, settings: MemorySettings) -> None:
    moments = catalogue.moments
    candidates = len(moments) - max(int(len(moments) * _SPARED), 1)
    worth = moments["worth"][:candidates]
    ids = moments["id"][:candidates]
    # Every second key frame lasts twice as long, every fourth four times, so an old episode fades instead of vanishing.
    lifetimes = np.maximum(_LIFETIME[worth], np.minimum(ids & -ids, _LIFETIME[Worth.OPENS_EPISODE]))
    # Age counts key frames, not seconds: stamps of different sources cannot be compared.
    age = (moments.last_id - ids) / lifetimes
    redundant = worth == int(Worth.REDUNDANT)
    order = np.argsort(-(age + redundant * moments.last_id), kind="stable")
    freed = np.cumsum(moments["bytes"][order] + catalogue.preset.length + _ROW_BYTES)
    for_disk = int(freed.searchsorted(_weight(catalogue) - _room(settings) * _THINNED_TO)) + 1
    rows = order[: max(len(moments) - int(settings.max_moments * _THINNED_TO), for_disk)]
    look_alikes = int(np.count_nonzero(redundant[rows]))
    catalogue.dropped_redundant += look_alikes
    catalogue.dropped_old += len(rows) - look_alikes
    touched = np.unique(moments["episode"][rows])
    catalogue.remove_moments(rows)
    actions = len(catalogue.actions)
    catalogue.remove_episodes(touched[~np.isin(touched, moments["episode"])])
    if len(catalogue.actions) < actions:
        catalogue.drop_orphans()
