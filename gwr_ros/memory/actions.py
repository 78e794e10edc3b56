"""Joins labelled frames, windows and spans into the actions of an episode."""

import math

import numpy as np

from gwr_ros.memory.catalogue import Catalogue

_PAUSE = 1.0
"""Seconds without its label that do not yet end an action."""
_RECENT_ROWS = 1024
"""More actions than fit in the time that a label may come late."""


def note_action(catalogue: Catalogue, episode: int, label: str, start: float, end: float, taught: bool) -> int | None:
    """Record a span, and return the row of the action that holds it. What is taught overrules what was there."""
    actions, label = catalogue.actions, catalogue.spelling(label)
    near = _near(catalogue, episode, start, end)
    same = [row for row in near if actions["label"][row] == label]
    if len(same) < len(near):
        start = _settle_rivalry(catalogue, [row for row in near if row not in same], same, start, end, taught)
        if start > end:
            return None
        same = [row for row in _near(catalogue, episode, start, end) if actions["label"][row] == label]
    if not same:
        actions.add(episode=episode, label=label, start=start, end=end, taught=taught, moment=0)
        return len(actions) - 1
    moment = 0
    for row in same:
        start, end = min(start, actions["start"].item(row)), max(end, actions["end"].item(row))
        taught, moment = taught or actions["taught"].item(row), moment or actions["moment"].item(row)
    actions.set(same[0], start=start, end=end, taught=taught, moment=moment)
    actions.remove(same[1:])
    return same[0]


def _settle_rivalry(
    catalogue: Catalogue, rivals: list[int], same: list[int], start: float, end: float, taught: bool
) -> float:
    """Cut back the other labels' actions, and return where the new span may begin."""
    actions = catalogue.actions
    starts, ends = actions["start"], actions["end"]
    overlapping = [row for row in rivals if starts[row] < end and ends[row] > start]
    if taught:
        catalogue.carve(np.array(overlapping, int), start, end)
        return start
    if overruling := [row for row in overlapping if actions["taught"][row]]:
        latest = float(ends[overruling].max())
        return latest if latest < end else math.inf
    if same:
        # The action goes on, so whatever else was recognised in the meantime was a flicker.
        began = float(starts[same].min())
        actions.remove(
            [row for row in rivals if not actions["taught"][row] and began < starts[row] and ends[row] <= end]
        )
        return min(max(start, began), end)
    if overlapping:
        # Windows overlap; one action ends and the next begins halfway between them.
        start = (start + min(float(ends[overlapping].max()), end)) / 2
        catalogue.carve(np.array(overlapping), start, end)
    return start


def _near(catalogue: Catalogue, episode: int, start: float, end: float) -> list[int]:
    actions = catalogue.actions
    first = max(len(actions) - _RECENT_ROWS, 0)
    rows = ((actions["episode"][first:] == episode) & (actions["end"][first:] >= start - _PAUSE)).nonzero()[0]
    return [first + row for row in rows.tolist() if actions["start"].item(first + row) <= end + _PAUSE]
