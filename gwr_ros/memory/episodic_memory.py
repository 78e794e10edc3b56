"""The episodic memory as nodes, commands and Python users see it."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from threading import Lock, RLock
from typing import Any
from zipfile import BadZipFile

import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError, ModelError
from gwr_ros.frames import Doing, Frame, make_frame
from gwr_ros.labels import clean_label
from gwr_ros.memory import budget, forgetting, recall, snapshot
from gwr_ros.memory.catalogue import Catalogue
from gwr_ros.memory.database import Contents
from gwr_ros.memory.episodes import Episode, Forgotten, Moment, Replay, Summary
from gwr_ros.memory.recorder import WINDOW, Recorder
from gwr_ros.memory.selection import Selection, check_time
from gwr_ros.memory.settings import MemorySettings
from gwr_ros.memory.store import MemoryStore
from gwr_ros.memory.views import PRESETS
from gwr_ros.storage.files import UnwritableError

MAX_SOURCE_LENGTH = 1000
MAX_REPLAY = 5000
_MAX_BACKLOG = 50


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
        self.lessons = 0
        """Rises whenever something is taught."""
        self._read_only, self._closed, self._refusal = read_only, False, ""
        self._unsaved = self._forgetting = self._has_observed = False
        self._working, self._disk = Lock(), RLock()
        self._backlog: deque[Callable[[], None]] = deque()
        self._store: MemoryStore | None = None
        if folder is not None:
            try:
                self._store = MemoryStore(Path(folder).expanduser(), read_only)
            except UnwritableError as error:
                if must_write:
                    raise
                self._store, self._refusal = MemoryStore(Path(folder).expanduser(), read_only=True), str(error)
        try:
            self._open(self._store.load() if self._store else None, settings, overrides)
        except BaseException:
            if self._store:
                self._store.close()
            raise

    @property
    def revision(self) -> int:
        return self.lessons

    def __enter__(self) -> "EpisodicMemory":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def observe(
        self, frame: Frame, source: str, doings: Sequence[Doing] | str | None = (), taught: bool = False
    ) -> None:
        """Learn a frame of the 10 fps stream. `action` was taught for it, or recognised in the window that it ends."""
        if not math.isfinite(frame.stamp):
            raise InputError(f"a frame's stamp must be a finite number, not {frame.stamp}")
        # File names may hold bytes that are not text. Of a long path, the end says the most.
        source = source[-MAX_SOURCE_LENGTH:].encode(errors="replace").decode()
        action = doings if isinstance(doings, str) else None
        if doings and not isinstance(doings, str):
            action, taught = doings[0].action, doings[0].taught
        label = clean_label(action)
        self._submit(partial(self._observe, frame, source, label, bool(taught)))
        self.lessons += bool(label and taught)

    def annotate(self, label: str, start: float, end: float, track: int | None = None, taught: bool = True) -> None:
        """Label a span of the last minute of the stream."""
        selection = Selection(label, start, end)
        if selection.label is not None:
            self._submit(partial(self._recorder.annotate, selection.label, selection.first, selection.last, taught))
            self.lessons += taught

    def recall(
        self,
        image: Pixels | None = None,
        label: str | None = None,
        since: float | None = None,
        until: float | None = None,
        max_episodes: int = 5,
        source: str | None = None,
    ) -> list[Episode]:
        """The episodes that fit the label, time and source: most like the image first or, without one, newest first."""
        _check_count("max_episodes", max_episodes, recall.MAX_EPISODES)
        selection = Selection(label, since, until, source)
        cue = None if image is None else self._preset.cue(make_frame(image, 0.0).image)
        with self._current() as catalogue:
            if cue is None:
                hits = recall.newest(catalogue, selection, max_episodes)
            else:
                hits = recall.by_image(catalogue, selection, cue, self._preset.fits, max_episodes)
            episodes = [recall.describe(catalogue, hit, selection.label) for hit in hits]
            fetch = self._pictures([hit.moment for hit in hits])
        return [replace(episode, picture=picture) for episode, picture in zip(episodes, fetch(), strict=True)]

    def replay(
        self, episode_id: int, at: float | None = None, max_moments: int = 200, until: float | None = None
    ) -> Replay:
        """An episode's key frames in time order, from the one that shows `at`; evenly thinned if there are too many."""
        _check_count("max_moments", max_moments, MAX_REPLAY)
        check_time("at", at)
        check_time("until", until)
        with self._current() as catalogue:
            rows = recall.walk(catalogue, episode_id, at, until, max_moments)
            stamps = catalogue.moments["stamp"][rows].tolist()
            start = catalogue.episodes["start"].item(catalogue.episodes.find(episode_id) or 0)
            episode = recall.describe(catalogue, recall.Hit(episode_id, stamps[0] if rows else start, 1.0, None))
            labels = recall.labels_at(catalogue, episode_id, stamps)
            fetch = self._pictures(list(rows))
        moments = tuple(map(Moment, stamps, labels, fetch()))
        return Replay(replace(episode, picture=moments[0].picture if moments else None), moments)

    def forget(
        self,
        label: str | None = None,
        episode_id: int | None = None,
        since: float | None = None,
        until: float | None = None,
        source: str | None = None,
    ) -> Forgotten:
        """Remove what fits all that is given, with its pictures. It is gone from the disk when this returns."""
        self._require_writer()
        selection = Selection(label, since, until, source or None, episode_id)
        if selection == Selection():
            raise InputError("say what to forget: a label, an episode, a source or a time range")
        with self._disk:
            with self._current() as catalogue:
                forgotten = forgetting.forget(catalogue, self._recorder, selection)
                self._unsaved |= bool(forgotten)
            if forgotten or self._forgetting:
                self._forgetting = True
                self.save()
        return forgotten

    def summary(self) -> Summary:
        disk_bytes = self._store.disk_bytes if self._store else 0
        with self._current() as catalogue:
            notices = [self._store.notice] if self._store and self._store.notice else []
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
                notice="; ".join(notices),
            )

    def save(self) -> None:
        """Write what has changed. If that fails, nothing is lost and a later call writes it."""
        self._save(closing=False)

    def close(self) -> None:
        """Save, and let the next writer in."""
        with self._disk:
            try:
                self._save(closing=True)
            finally:
                self._closed = True
                if self._store:
                    self._store.close()

    def _save(self, closing: bool) -> None:
        """The stream's working state is large and of no use after a crash, so only the closing save holds it."""
        if self._store is None or self._read_only or self._closed:
            return
        if self._refusal:
            raise UnwritableError(self._refusal)
        with self._disk:
            with self._current() as catalogue:
                if not (self._unsaved or self._store.needs_repair or (closing and self._has_observed)):
                    return
                changes = snapshot.take_changes(catalogue, self._recorder if closing else None, self.settings)
                self._unsaved = False
            try:
                self._store.save(changes)
            except BaseException:
                with self._current() as catalogue:
                    snapshot.put_back(catalogue, changes)
                    self._unsaved = True
                raise
            with self._current() as catalogue:
                for moment, _ in changes.rows["pictures"]:
                    catalogue.unsaved_pictures.pop(moment, None)
            if self._forgetting:
                self._store.purge_damaged()
                self._forgetting = False

    def _open(self, saved: Contents | None, settings: MemorySettings | None, overrides: dict[str, Any]) -> None:
        try:
            stored = MemorySettings(**saved.facts["settings"]) if saved else MemorySettings()
        except (LookupError, TypeError, ValueError) as error:
            raise ModelError(f"the memory's stored settings cannot be used: {error}") from error
        self.settings = settings = replace(settings or stored, **overrides)
        if saved and settings.memory_preset != stored.memory_preset:
            raise ModelError(
                f"memory_preset is {settings.memory_preset}, but the stored memory has {stored.memory_preset}"
            )
        self._preset = PRESETS[settings.memory_preset]
        held = saved.counts["moments"] if saved else 0
        self._catalogue = Catalogue(self._preset.length, max(settings.max_moments, held) + 64)
        self._recorder = Recorder(self._catalogue, self._preset, settings.store_pictures)
        self._unsaved = settings != stored
        if saved:
            try:
                snapshot.restore(self._catalogue, self._recorder, saved)
            except (LookupError, TypeError, ValueError, BadZipFile) as error:
                raise ModelError(f"the stored memory is not one that this gwr_ros can use: {error!r}") from error

    def _observe(self, frame: Frame, source: str, label: str | None, taught: bool) -> None:
        self._recorder.observe(frame, source)
        if label is not None:
            self._recorder.annotate(label, frame.stamp - (0 if taught else WINDOW), frame.stamp, taught, growing=True)

    def _submit(self, work: Callable[[], None]) -> None:
        """Do it now or, if another thread is using the catalogue, leave it to whoever comes next."""
        self._require_writer()
        self._backlog.append(work)
        if self._working.acquire(blocking=len(self._backlog) > _MAX_BACKLOG):
            try:
                self._catch_up()
            finally:
                self._working.release()

    def _catch_up(self) -> None:
        for _ in range(len(self._backlog)):
            self._unsaved = self._has_observed = True
            self._backlog.popleft()()
            budget.make_room(self._catalogue, self.settings)

    @contextmanager
    def _current(self) -> Iterator[Catalogue]:
        with self._working:
            self._catch_up()
            yield self._catalogue

    def _pictures(self, rows: list[int | None]) -> Callable[[], list[bytes | None]]:
        """A function that reads these key frames' pictures, to be called once the catalogue is free again."""
        moments, unsaved = self._catalogue.moments, self._catalogue.unsaved_pictures
        ids = [moments["id"].item(row) if row is not None and moments["bytes"][row] else 0 for row in rows]
        found = {moment: unsaved[moment] for moment in ids if moment in unsaved}

        def fetch() -> list[bytes | None]:
            if self._store and (saved := [moment for moment in ids if moment and moment not in found]):
                with self._disk:
                    found.update(self._store.pictures(saved))
            return [found.get(moment) for moment in ids]

        return fetch

    def _require_writer(self) -> None:
        if self._read_only or self._closed:
            raise ModelError(f"this memory is {'closed' if self._closed else 'open for reading only'}")


def warm_up() -> None:
    """Compile every kernel that the memory uses."""
    memory = EpisodicMemory(max_moments=50)
    image = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    for index in range(12):
        memory.observe(make_frame(image, index / 10), "warm-up")
    memory.recall(image)


def _check_count(name: str, value: int, most: int) -> None:
    if not isinstance(value, Integral) or not 1 <= value <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most}, not {value!r}")
