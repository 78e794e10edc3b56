"""Joins labelled frames, windows and spans into the actions of each track in an episode."""

import math

import numpy as np

from gwr_ros.memory.catalogue import Catalogue

SLIVER = {True: 0.25, False: 0.75}
"""So little of an action beside a boundary or a lesson is an error of timing if taught, and a mixed window if not."""
_PAUSE = 1.05
"""Seconds without its label that do not yet end an action."""
_RECENT_ROWS = 1024
"""More actions than fit in the time that a label may come late."""


def note_action(
    catalogue: Catalogue, episode: int, track: int, label: str, start: float, end: float, taught: bool, growing: bool
) -> int | None:
    """Record a span, and return the row of the action that holds it.

    What is taught overrules what was there, and never joins what was recognised.
    """
    actions, label = catalogue.actions, catalogue.spelling(label)

    def neighbours() -> tuple[list[int], list[int]]:
        # A window reaches back from its frame; that must not bridge the pause between two gestures.
        near = _near(catalogue, episode, track, end if growing else start, end)
        same = [row for row in near if actions["label"][row] == label and actions["taught"].item(row) == taught]
        return same, [row for row in near if row not in same]

    same, rivals = neighbours()
    if rivals:
        start = _settle_rivalry(catalogue, rivals, same, start, end, taught)
        if start > end:
            return None
        same, _ = neighbours()
    if not same:
        actions.add(episode=episode, label=label, start=start, end=end, taught=taught, moment=0, track=track)
        return len(actions) - 1
    moment = 0
    for row in same:
        start, end = min(start, actions["start"].item(row)), max(end, actions["end"].item(row))
        moment = moment or actions["moment"].item(row)
    actions.set(same[0], start=start, end=end, moment=moment)
    actions.remove(same[1:])
    return same[0]


def _settle_rivalry(
    catalogue: Catalogue, rivals: list[int], same: list[int], start: float, end: float, taught: bool
) -> float:
    """Cut back the track's other actions, and return where the new span may begin."""
    actions = catalogue.actions
    starts, ends = actions["start"], actions["end"]
    overlapping = np.array([row for row in rivals if starts[row] < end and ends[row] > start], int)
    if taught:
        catalogue.carve(overlapping, start, end, np.where(actions["taught"][overlapping], 0.05, SLIVER[False]))
        return start
    if len(overruling := overlapping[actions["taught"][overlapping]]):
        latest = float(ends[overruling].max())
        return latest if end - latest >= SLIVER[False] else math.inf
    if same:
        # The action goes on, so whatever else was recognised in the meantime was a flicker.
        began = float(starts[same].min())
        actions.remove(
            [row for row in rivals if not actions["taught"][row] and began < starts[row] and ends[row] <= end]
        )
        return min(max(start, began), end)
    if len(overlapping):
        # Windows overlap; one action ends and the next begins halfway between them.
        start = (start + min(float(ends[overlapping].max()), end)) / 2
        catalogue.carve(overlapping, start, end)
    return start


def _near(catalogue: Catalogue, episode: int, track: int, start: float, end: float) -> list[int]:
    actions = catalogue.actions
    first = max(len(actions) - _RECENT_ROWS, 0)
    rows = ((actions["episode"][first:] == episode) & (actions["end"][first:] >= start - _PAUSE)).nonzero()[0] + first
    tracks, starts = actions["track"], actions["start"]
    return [row for row in rows.tolist() if tracks.item(row) == track and starts.item(row) <= end + _PAUSE]
