"""One track's frames in the compact form in which they are kept."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gwr_ros.arrays import Array, State, nest, unnest
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.vision import patches
from gwr_ros.vision.percept import Patch

_PROBES = 10
_COLUMNS = ("stamps", "moving", "activity", "fresh", "descriptors")


@dataclass(eq=False)
class Sample:
    """One frame of one track, while it can still become part of a lesson."""

    stamp: float
    moving: bool
    activity: float
    fresh: bool
    descriptor: Array
    patch: Patch | None
    known_as: str | None = None
    """The label that it was recognised as, apart from the one being taught."""
    seen_at: float = field(default_factory=time.time)
    lesson: str | None = None
    """The id of the lesson that it became part of."""


@dataclass(frozen=True, eq=False)
class Recording:
    """A row a frame. The arrays never change, so that a save can tell at a glance what is new."""

    stamps: Array
    moving: Array
    activity: Array
    fresh: Array
    descriptors: Array
    fingerprint: str
    """Of the front end that made the descriptors."""
    pictures: State | None = None
    """Packed patches, from which a later front end can describe the frames again."""

    def __post_init__(self) -> None:
        for array in self.state().values():
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.stamps)

    @property
    def period(self) -> float:
        """Seconds a frame, which a slow camera makes longer. Gaps do not count."""
        steps = np.sort(np.diff(self.stamps))
        return max(float(steps[len(steps) // 10]), FRAME_PERIOD) if len(steps) >= _PROBES else FRAME_PERIOD

    @classmethod
    def of(cls, samples: Sequence[Sample], fingerprint: str) -> "Recording":
        kept = [sample.patch for sample in samples if sample.patch is not None]
        return cls(
            np.array([sample.stamp for sample in samples]),
            np.array([sample.moving for sample in samples], np.bool_),
            np.array([sample.activity for sample in samples], np.float32),
            np.array([sample.fresh for sample in samples], np.bool_),
            np.stack([sample.descriptor for sample in samples]),
            fingerprint,
            patches.pack(kept) if len(kept) == len(samples) else None,
        )

    def followed_by(self, later: "Recording") -> "Recording":
        pictures = None
        if self.pictures is not None and later.pictures is not None:
            pictures = {name: np.concatenate([array, later.pictures[name]]) for name, array in self.pictures.items()}
        columns: dict[str, Any] = {one: np.concatenate([getattr(self, one), getattr(later, one)]) for one in _COLUMNS}
        return replace(self, pictures=pictures, **columns)

    def select(self, rows: Array) -> "Recording":
        pictures = None if self.pictures is None else patches.select(self.pictures, rows)
        columns: dict[str, Any] = {name: getattr(self, name)[rows] for name in _COLUMNS}
        return replace(self, pictures=pictures, **columns)

    def repeats(self, other: "Recording") -> Array:
        """Whether each frame is one of the other's: it has the same stamp, and shows the same.

        Stamps alone would not do. Every file starts at 0 s, and some cameras do at every boot.
        """
        rows = np.minimum(np.searchsorted(other.stamps, self.stamps - 0.05), len(other) - 1)
        shared = np.abs(other.stamps[rows] - self.stamps) <= 0.05
        if not shared.any() or self.descriptors.shape[1:] != other.descriptors.shape[1:]:
            return np.zeros(len(self), np.bool_)
        probes = np.flatnonzero(shared)[:: 1 + shared.sum() // _PROBES]
        mine, theirs = self.descriptors[probes].astype(np.float32), other.descriptors[rows[probes]]
        return np.asarray(shared & (np.square(mine - theirs).mean() <= 0.5 * mine.var(axis=0).mean()))

    def state(self) -> State:
        return {name: getattr(self, name) for name in _COLUMNS} | nest("pictures", self.pictures or {})

    @classmethod
    def from_state(cls, state: State, fingerprint: str) -> "Recording":
        columns: dict[str, Any] = {name: state[name] for name in _COLUMNS}
        return cls(**columns, fingerprint=fingerprint, pictures=unnest("pictures", state) or None)
