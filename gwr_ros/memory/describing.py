"""Turns rows of the catalogue into the episodes and actions that the memory answers with, as yet without pictures."""

from dataclasses import replace

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.labels import label_key
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.clocks import Clocks
from gwr_ros.memory.episodes import Action, Episode, Occurrences, Overview
from gwr_ros.memory.recall import Hit, newest_first
from gwr_ros.memory.selection import Scope

MAX_LISTED_ACTIONS = 500
MAX_TIMELINE = 1000


def episodes_of(scope: Scope, hits: list[Hit]) -> list[Episode]:
    """With their actions in the time that was asked for. If not all can be listed, those of the label go first."""
    catalogue, label = scope.catalogue, scope.selection.label
    actions, ids = catalogue.actions, np.array([hit.episode for hit in hits], int)
    rows = np.flatnonzero(np.isin(actions["episode"], ids))
    owners = catalogue.episode_rows(actions["episode"][rows])
    rows = rows[(actions["end"][rows] >= scope.lows[owners]) & (actions["start"][rows] <= scope.highs[owners])]
    belonging, described = actions["episode"][rows], []
    for hit, episode in zip(hits, _bare_episodes(catalogue, catalogue.episode_rows(ids)), strict=True):
        own = rows[belonging == hit.episode]
        count = len(own)
        if count > MAX_LISTED_ACTIONS:
            away = np.maximum(actions["start"][own] - hit.at, hit.at - actions["end"][own])
            if label is not None:
                away += (actions["label"][own] != catalogue.spellings.get(label_key(label))) * (
                    episode.end - episode.start
                )
            own = own[np.argpartition(away, MAX_LISTED_ACTIONS)[:MAX_LISTED_ACTIONS]]
        listed = actions_of(catalogue, own[np.argsort(actions["start"][own], kind="stable")])
        described.append(replace(episode, at=hit.at, score=hit.score, actions=listed, action_count=count))
    return described


def actions_of(catalogue: Catalogue, rows: Array) -> tuple[Action, ...]:
    if not len(rows):
        return ()
    actions = catalogue.actions
    owners = catalogue.episode_rows(actions["episode"][rows])
    clocks = Clocks.of(catalogue.episodes, owners)
    return tuple(
        map(
            Action,
            *(actions[column][rows].tolist() for column in ("label", "start", "end", "taught")),
            [track or None for track in actions["track"][rows].tolist()],
            *(actions[column][rows].tolist() for column in ("id", "episode")),
            catalogue.episodes["source"][owners].tolist(),
            *(clocks.time_of_day(actions[column][rows]) for column in ("start", "end")),
        )
    )


def newest_actions(scope: Scope) -> Array:
    """The rows of all actions that fit."""
    rows, owners = scope.actions()
    return np.asarray(rows[newest_first(scope.catalogue, owners, scope.catalogue.actions["start"][rows])])


def timeline(scope: Scope) -> Overview:
    catalogue, episodes = scope.catalogue, scope.catalogue.episodes
    rows, actions = np.flatnonzero(scope.fits), newest_actions(scope)
    shown = rows[newest_first(catalogue, rows, episodes["start"][rows])][:MAX_TIMELINE]
    counts = np.bincount(catalogue.episode_rows(catalogue.actions["episode"][actions]), minlength=len(episodes))
    occurrences = Occurrences(actions_of(catalogue, actions[:MAX_TIMELINE]), len(actions))
    clocks = Clocks.of(episodes)
    earliest = min(filter(None, clocks.time_of_day(episodes["start"])), default=None)
    latest = max(filter(None, clocks.time_of_day(episodes["end"])), default=None)
    return Overview(tuple(_bare_episodes(catalogue, shown, counts[shown])), len(rows), occurrences, earliest, latest)


def labels_at(catalogue: Catalogue, episode: int, stamps: list[float]) -> list[str | None]:
    """The action under way at each stamp; of two, the one that began later."""
    actions = catalogue.actions
    rows = np.flatnonzero(actions["episode"] == episode)
    rows = rows[np.argsort(actions["start"][rows], kind="stable")]
    starts, ends = actions["start"][rows], actions["end"][rows]
    covering = (rows[(starts <= stamp) & (stamp <= ends)] for stamp in stamps)
    return [actions["label"][found[-1]] if len(found) else None for found in covering]


def _bare_episodes(catalogue: Catalogue, rows: Array, action_counts: Array | int = 0) -> list[Episode]:
    episodes, clocks = catalogue.episodes, Clocks.of(catalogue.episodes, rows)
    return list(
        map(
            Episode,
            *(episodes[column][rows].tolist() for column in ("id", "source", "start", "end", "start")),
            [1.0] * len(rows),
            [()] * len(rows),
            np.broadcast_to(action_counts, len(rows)).tolist(),
            episodes["people"][rows].tolist(),
            *(clocks.time_of_day(episodes[column][rows]) for column in ("start", "end")),
        )
    )
