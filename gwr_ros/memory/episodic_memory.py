"""The episodic memory as nodes, commands and Python users see it."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.frames import Doing, Frame, make_frame
from gwr_ros.labels import clean_label
from gwr_ros.memory import budget, describing, film, footage, forgetting, recall
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.corrections import Correction
from gwr_ros.memory.episodes import Episode, Forgotten, Moment, Occurrences, Overview, Replay, Summary
from gwr_ros.memory.selection import Scope, Selection, check_time
from gwr_ros.memory.settings import MemorySettings
from gwr_ros.memory.snapshots import jpeg_of
from gwr_ros.memory.views import PRESETS
from gwr_ros.memory.workspace import Workspace

MAX_SOURCE_LENGTH = 1000
MAX_REPLAY = 5000
_LESSON_FRAMES = 30
"""A lesson that goes on asks for a save after so many frames."""


class EpisodicMemory:
    """Episodes of a stream of frames, kept in `folder` or, without one, only while the object lives.

    One thread calls `observe` and `annotate`, which neither touch the disk nor wait for a recall or a save on another.
    Without `settings`, a memory keeps those it was saved with, but for `overrides`. Without `must_write`,
    a read-only folder or a full disk is no obstacle to starting, and `save` names it.
    """

    def __init__(
        self,
        folder: Path | str | None = None,
        settings: MemorySettings | None = None,
        read_only: bool = False,
        *,
        must_write: bool = True,
        **overrides: Any,
    ) -> None:
        self.revision = 0
        """Rises when something was taught, which should then be saved soon."""
        self._taught_frames = 0
        path = None if folder is None else Path(folder).expanduser()
        self._workspace = Workspace(path, settings, read_only, must_write, **overrides)

    def __enter__(self) -> "EpisodicMemory":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def settings(self) -> MemorySettings:
        return self._workspace.settings

    @property
    def folder(self) -> Path | None:
        """Where it is kept now; a writer follows the folder when it is renamed."""
        return self._workspace.store.folder if self._workspace.store else None

    def configure(self, **changes: Any) -> None:
        """Change settings, such as `store_pictures` or `picture_days`, and save them."""
        self._workspace.configure(changes)

    def observe(self, frame: Frame, source: str, doings: Sequence[Doing] = (), *, arrival: float | None = None) -> None:
        """Learn a frame of the 10 fps stream, with what each track does in it, the main actor first.

        A live source gives the time of day of the frame's `arrival`, which then counts for more than its stamp.
        """
        if not math.isfinite(frame.stamp):
            raise InputError(f"a frame's stamp must be a finite number, not {frame.stamp}")
        # File names may hold bytes that are not text. Of a long path, the end says the most.
        source = source[-MAX_SOURCE_LENGTH:].encode(errors="replace").decode()
        doings = [Doing(doing.track, doing.box, clean_label(doing.action), bool(doing.taught)) for doing in doings]
        clocks = (time.time(), False) if arrival is None else (arrival, True)
        self._workspace.submit(partial(self._workspace.recorder.observe, frame, source, doings, *clocks))
        before = self._taught_frames
        self._taught_frames = before + 1 if any(doing.action and doing.taught for doing in doings) else 0
        self.revision += self._taught_frames % _LESSON_FRAMES == 1 or self._taught_frames < before

    def annotate(self, label: str, start: float, end: float, track: int | None = None, taught: bool = True) -> None:
        """Label a span of the last minute of the stream, for one track or else for the main actor of that time."""
        if (name := Selection(label, start, end).label) is not None:
            self._workspace.submit(partial(self._workspace.recorder.annotate, name, start, end, track, taught))
            self.revision += taught

    def recall(
        self,
        image: Pixels | None = None,
        label: str | None = None,
        since: float | None = None,
        until: float | None = None,
        max_episodes: int = 5,
        source: str | None = None,
        *,
        time_of_day: bool = False,
    ) -> list[Episode]:
        """The episodes that fit the label, time and source: most like the image first or, without one, newest first."""
        _check_count("max_episodes", max_episodes, recall.MAX_EPISODES)
        selection = Selection(label, since, until, source, time_of_day=time_of_day)
        cue = None if image is None else PRESETS[self.settings.memory_preset].cue(make_frame(image, 0.0).image)
        with self._workspace.current() as catalogue:
            scope = Scope(catalogue, selection)
            hits = recall.newest(scope, max_episodes) if cue is None else recall.by_image(scope, cue, max_episodes)
            episodes = describing.episodes_of(scope, hits)
            pictures = self._pictures(catalogue, [hit.moment for hit in hits])
        return [replace(episode, picture=picture) for episode, picture in zip(episodes, pictures(), strict=True)]

    def count_episodes(self, selection: Selection) -> int:
        with self._workspace.current() as catalogue:
            return len(np.unique(Scope(catalogue, selection).spans()[0].owners))

    def occurrences(self, label: str | None = None, *, max_actions: int = 20, **cues: Any) -> Occurrences:
        """Each doing of the action, or of any, newest first. Further cues are the fields of a `Selection`."""
        return self.select_actions(Selection(label, **cues), max_actions)

    def select_actions(self, selection: Selection, max_actions: int, offset: int = 0) -> Occurrences:
        """`offset` leaves out so many of the newest."""
        _check_count("max_actions", max_actions, recall.MAX_EPISODES)
        with self._workspace.current() as catalogue:
            fitting = describing.newest_actions(Scope(catalogue, selection))
            rows = fitting[max(offset, 0) :][:max_actions]
            actions = describing.actions_of(catalogue, rows)
            spans = ((each.episode_id, each.start, each.end, row) for each, row in zip(actions, rows, strict=True))
            pictures = self._pictures(catalogue, [recall.hit_of(catalogue, *span).moment for span in spans])
        pictured = (replace(action, picture=picture) for action, picture in zip(actions, pictures(), strict=True))
        return Occurrences(tuple(pictured), len(fitting))

    def timeline(self, since: float | None = None, until: float | None = None) -> Overview:
        """The episodes and actions between two times of day, without pictures."""
        with self._workspace.current() as catalogue:
            return describing.timeline(Scope(catalogue, Selection(None, since, until, time_of_day=True)))

    def replay(
        self,
        episode_id: int,
        at: float | None = None,
        max_moments: int = 200,
        until: float | None = None,
        *,
        time_of_day: bool = False,
    ) -> Replay:
        """An episode's key frames in time order, from the one that shows `at`; evenly thinned if there are too many."""
        _check_count("max_moments", max_moments, MAX_REPLAY)
        check_time("at", at)
        with self._workspace.current() as catalogue:
            row = recall.require_episode(catalogue, episode_id)
            first = Scope(catalogue, Selection(None, at, time_of_day=time_of_day)).lows.item(row)
            last = Scope(catalogue, Selection(None, None, until, time_of_day=time_of_day)).highs.item(row)
            rows = recall.walk(catalogue, episode_id, first, last, max_moments)
            stamps = catalogue.moments["stamp"][rows].tolist()
            hit = recall.Hit(episode_id, stamps[0] if rows else catalogue.episodes["start"].item(row), 1.0, None)
            (episode,) = describing.episodes_of(Scope(catalogue, Selection()), [hit])
            labels, pictures = describing.labels_at(catalogue, episode_id, stamps), self._pictures(catalogue, rows)
        moments = tuple(map(Moment, stamps, labels, pictures()))
        return Replay(replace(episode, picture=moments[0].picture if moments else None), moments)

    def replay_action(self, action_id: int, max_moments: int = 300) -> Replay:
        """One action from its start to its end: five pictures a second, or its key frames if the footage is gone."""
        _check_count("max_moments", max_moments, MAX_REPLAY)
        with self._workspace.current() as catalogue:
            if (row := catalogue.actions.find(action_id)) is None:
                raise InputError(f"there is no action {action_id}; it may have been forgotten")
            self._workspace.recorder.filming.close()
            (action,) = describing.actions_of(catalogue, np.array([row]))
            span = (action.episode_id, action.start, action.end)
            hit = recall.hit_of(catalogue, *span, row)
            (episode,) = describing.episodes_of(Scope(catalogue, Selection()), [hit])
            films = self._workspace.reader("films", footage.films_of(catalogue, *span, max_moments // 4 + 1))
            rows = recall.key_frames_in(catalogue, *span, max_moments)
            stamps, pictures = catalogue.moments["stamp"][rows].tolist(), self._pictures(catalogue, [hit.moment, *rows])
        thumbnail, *stills = pictures()
        frames = [
            each for data in films().values() for each in film.decode(data) if action.start <= each[0] <= action.end
        ]
        frames.sort(key=lambda frame: frame[0])
        chosen = [frames[index] for index in footage.spread(np.arange(len(frames)), max_moments)]
        shown = [(stamp, jpeg_of(image, 85)) for stamp, image in chosen] or zip(stamps, stills, strict=True)
        episode = replace(episode, actions=(replace(action, picture=thumbnail),), action_count=1, picture=thumbnail)
        return Replay(episode, tuple(Moment(stamp, action.label, picture) for stamp, picture in shown))

    def forget(
        self,
        label: str | None = None,
        episode_id: int | None = None,
        since: float | None = None,
        until: float | None = None,
        source: str | None = None,
        *,
        time_of_day: bool = False,
        dry_run: bool = False,
    ) -> Forgotten:
        """Remove what fits all that is given, with its pictures. It is gone from the disk when this returns."""
        return self.erase(Selection(label, since, until, source, episode_id, time_of_day), dry_run)

    def erase(self, selection: Selection, dry_run: bool = False) -> Forgotten:
        forgotten = self.remove(selection, dry_run)
        if not dry_run:
            self.save()
        return forgotten

    def remove(self, selection: Selection, dry_run: bool = False) -> Forgotten:
        """The first half of `erase`: no recall finds it any more, and the next save that succeeds erases it."""
        selection.require_something()
        if not dry_run:
            self._workspace.require_writer()
            return self._workspace.remove(selection)
        with self._workspace.current() as catalogue:
            draft = catalogue.draft()
        return forgetting.forget(draft, selection, read=lambda _: {}, on_divide=lambda *_: None)

    def correct(self, corrections: Iterable[Correction]) -> None:
        """Rename or remove the actions of lessons that were edited, and save that."""
        self._workspace.require_writer()
        self._workspace.correct(list(corrections))
        self.save()

    def extent(self, episode_id: int) -> Selection:
        episode = self.replay(episode_id, max_moments=1).episode
        seen = (episode.start_time_of_day, episode.end_time_of_day)
        return Selection.of_episode(episode.source, episode.start, episode.end, seen)

    def sources(self) -> set[str]:
        with self._workspace.current() as catalogue:
            return set(catalogue.episodes["source"].tolist())

    def summary(self) -> Summary:
        store = self._workspace.store
        disk_bytes, notices = (store.disk_bytes, [store.notice] if store.notice else []) if store else (0, [])
        with self._workspace.current() as catalogue:
            fullness = min(budget.fullness(catalogue, self.settings), 1.0)
            redundant, old = catalogue.dropped_redundant, catalogue.dropped_old
            if redundant + old and fullness > 0.9:
                notices.append(f"at its budget: dropped {redundant} redundant and {old} old key frames")
            return Summary(
                episodes=len(catalogue.episodes),
                moments=len(catalogue.moments),
                actions=len(catalogue.actions),
                labels=tuple(sorted(catalogue.spellings.values())),
                seconds=float((catalogue.episodes["end"] - catalogue.episodes["start"]).sum()),
                disk_bytes=disk_bytes,
                fullness=fullness,
                dropped_redundant=redundant,
                dropped_old=old,
                erasures=catalogue.erasures,
                save_error=self._workspace.save_error,
                notice="; ".join(notices),
            )

    def save(self) -> None:
        """Write what has changed. If that fails, nothing is lost and a later call writes it."""
        self._workspace.save()

    def save_routinely(self) -> None:
        """The same for a timer, which spares the disk: while nothing happens it writes only every ten minutes."""
        self._workspace.save(routine=True)

    def close(self) -> None:
        """Save, and let the next writer in."""
        self._workspace.close()

    def _pictures(self, catalogue: Catalogue, rows: Sequence[int | None]) -> Callable[[], list[bytes | None]]:
        """A function that reads these key frames' pictures, to be called once the catalogue is free again."""
        moments = catalogue.moments
        ids = [moments["id"].item(row) if row is not None and moments["bytes"][row] else 0 for row in rows]
        read = self._workspace.reader("pictures", [moment for moment in ids if moment])
        return lambda: list(map(read().get, ids))


def warm_up(*presets: str) -> None:
    """Compile every kernel that the memory uses with these presets, or with any."""
    image = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    for preset in presets or PRESETS:
        memory = EpisodicMemory(max_moments=50, memory_preset=preset)
        for index in range(12):
            memory.observe(make_frame(image, index / 10), "warm-up")
        memory.recall(image)


def _check_count(name: str, value: int, most: int) -> None:
    if not isinstance(value, Integral) or not 1 <= value <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most}, not {value!r}")
