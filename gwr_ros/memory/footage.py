"""The motion of actions: filmed from the latest snapshots, played back, and cut when part of it is forgotten."""

from collections.abc import Callable, Reversible

import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.memory import film
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.snapshots import Snapshot
from gwr_ros.memory.spans import Spans

_LONGEST = 20
"""Snapshots in one film."""
_OVER = 1.2
"""Seconds without a label after which an action's last film is closed."""

FilmReader = Callable[[list[int]], dict[int, bytes]]


class Filming:
    """Gathers the snapshots that show an action, and closes them into films."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._waiting: list[Snapshot] = []

    def take(self, snapshots: Reversible[Snapshot], start: float, end: float) -> None:
        for snapshot in reversed(snapshots):
            if snapshot.stamp < start:
                break
            if snapshot.stamp <= end and not snapshot.filmed:
                snapshot.filmed = True
                self._waiting.append(snapshot)

    def close_if_due(self, now: float) -> None:
        waiting = self._waiting
        if waiting and (len(waiting) >= _LONGEST or now - max(snapshot.stamp for snapshot in waiting) > _OVER):
            self.close()

    def close(self) -> None:
        runs: list[list[Snapshot]] = []
        for snapshot in sorted(self._waiting, key=lambda snapshot: snapshot.stamp):
            if not runs or len(runs[-1]) == _LONGEST + 5 or not _continues(runs[-1][-1], snapshot):
                runs.append([])
            runs[-1].append(snapshot)
        self._waiting = []
        for run in runs:
            _add(self._catalogue, [(each.stamp, each.image) for each in run], run[0].stream, run[0].learnt)

    def discard(self) -> None:
        self._waiting = []


def films_of(catalogue: Catalogue, episode: int, start: float, end: float, most: int) -> list[int]:
    """The ids of the films that show a span of an episode, in time order; evenly chosen if there are too many."""
    footage, stream = catalogue.footage, catalogue.episodes["stream"][catalogue.episodes.find(episode)]
    rows = np.flatnonzero((footage["stream"] == stream) & (footage["end"] >= start) & (footage["start"] <= end))
    return list(footage["id"][spread(rows[np.argsort(footage["start"][rows])], most)].tolist())


def cut_out(catalogue: Catalogue, forgotten: Spans, read: FilmReader) -> None:
    """Remove the footage of these spans of streams. What a film also shows of actions that remain is filmed again."""
    footage, remaining = catalogue.footage, catalogue.action_spans()
    touched = forgotten.overlapping(catalogue.footage_spans())
    shared = np.flatnonzero(touched & remaining.overlapping(catalogue.footage_spans()))
    for row in shared.tolist():
        old = footage.get(row)
        gone = _near(forgotten, old)
        if np.any((gone.starts <= old["start"]) & (gone.ends >= old["end"])):
            continue
        for data in read([old["id"]]).values():
            frames = film.decode(data)
            streams, stamps = np.full(len(frames), old["stream"]), np.array([stamp for stamp, _ in frames])
            kept = _near(remaining, old).holding(streams, stamps) & ~gone.holding(streams, stamps)
            if kept.any():
                _add(catalogue, [frames[index] for index in np.flatnonzero(kept)], old["stream"], old["learnt"])
    catalogue.remove_footage(np.flatnonzero(touched))


def spread(rows: Array, count: int) -> Array:
    """At most `count` of them, evenly from the first to the last."""
    return np.asarray(rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).round().astype(int)])


def _near(spans: Spans, footage: dict[str, float]) -> Spans:
    near = (spans.owners == footage["stream"]) & (spans.ends >= footage["start"]) & (spans.starts <= footage["end"])
    return Spans(spans.owners[near], spans.starts[near], spans.ends[near])


def _continues(last: Snapshot, following: Snapshot) -> bool:
    alike = (last.stream, last.image.shape) == (following.stream, following.image.shape)
    return alike and following.stamp - last.stamp < _OVER


def _add(catalogue: Catalogue, frames: list[tuple[float, Pixels]], stream: int, learnt: float) -> None:
    stamps, images = zip(*frames, strict=True)
    catalogue.add_footage(film.encode(stamps, images), stream=stream, start=stamps[0], end=stamps[-1], learnt=learnt)
