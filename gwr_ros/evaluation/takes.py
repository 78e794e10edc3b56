"""Clips as the recognizer's learning part receives them.

The front end learns nothing, so a clip goes through it once for each condition, however many folds use it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from gwr_ros.evaluation.staging import Staging, staged_frames
from gwr_ros.frames import FRAME_PERIOD, Frame
from gwr_ros.recognition.features import FeatureFrame
from gwr_ros.sources import Clip
from gwr_ros.vision.front_end import FrontEnd
from gwr_ros.vision.percept import Scene


class Occurrence(NamedTuple):
    """When a clip's action truly happens within a longer stream."""

    clip: Clip
    start: float
    end: float


@dataclass(frozen=True)
class Take:
    label: str | None
    steps: Sequence[Any]
    """A `Scene` for each frame of a video, or a `FeatureFrame` for each row of a feature file."""
    source: str = ""
    occurrences: Sequence[Occurrence] = ()

    @property
    def seconds(self) -> float:
        return FRAME_PERIOD * len(self.steps)


def observe(clip: Clip, staging: Staging) -> Take:
    return Take(clip.label, see_all(_frames(clip, staging), staging), clip.name)


def observe_unbroken(clips: Sequence[Clip], staging: Staging) -> list[Take]:
    """The clips as one stream: nothing tells the pipeline where one ends and the next begins."""
    lengths: list[int] = []

    def stream() -> Iterator[Frame | FeatureFrame]:
        seen = 0
        for clip in clips:
            lengths.append(0)
            for frame in _frames(clip, staging):
                yield restamped(frame, seen * FRAME_PERIOD, restart=not seen)
                seen += 1
                lengths[-1] += 1

    steps = iter(see_all(stream(), staging))
    return [
        Take(clip.label, [next(steps) for _ in range(n)], clip.name) for clip, n in zip(clips, lengths, strict=True)
    ]


def see_all(frames: Iterable[Frame | FeatureFrame], staging: Staging) -> list[Any]:
    front_end = FrontEnd()

    def see(frame: Frame) -> Scene:
        scene = front_end.see(frame)
        return scene if staging.keep_pictures else replace(scene, percepts=tuple(p.slim() for p in scene.percepts))

    return [frame if isinstance(frame, FeatureFrame) else see(frame) for frame in frames]


def restamped(frame: Any, stamp: float, restart: bool = False) -> Any:
    """A frame or feature vector moved in time, with its detections."""
    moved = replace(frame, stamp=stamp, restart=restart)
    if isinstance(frame, FeatureFrame):
        return moved
    shift = stamp - frame.stamp
    return replace(moved, detections=tuple(replace(run, stamp=run.stamp + shift) for run in frame.detections))


def _frames(clip: Clip, staging: Staging) -> Iterator[Frame | FeatureFrame]:
    if not clip.has_features:
        return staged_frames(clip, staging)
    stamps, vectors = clip.vectors()
    return (FeatureFrame(stamp, vectors[row], restart=not row) for row, stamp in enumerate(stamps.tolist()))
