"""Clips as the recognizer's learning part receives them.

The front end learns nothing, so a clip goes through it once for each condition, however many folds use it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from gwr_ros.evaluation.conditions import Footage, view
from gwr_ros.evaluation.masks import MASK_FPS, masks_of
from gwr_ros.frames import FRAME_PERIOD, Frame, make_frame
from gwr_ros.recognition.features import FeatureFrame
from gwr_ros.sources import Clip
from gwr_ros.vision.front_end import FrontEnd
from gwr_ros.vision.percept import Percept

SCENE_FRAMES = 600
"""A longer clip is staged in scenes of this length, which bounds the memory for its pictures."""


@dataclass(frozen=True)
class Take:
    label: str | None
    steps: Sequence[Any]
    """A `Percept` for each frame of a video, or a `FeatureFrame` for each row of a feature file."""


@dataclass(frozen=True)
class Staging:
    """A condition, and what it needs beside the clip."""

    condition: str = "clean"
    seed: int = 0
    rooms: Sequence[Path] = ()
    passer: Clip | None = None
    keep_pictures: bool = False
    """The paper preset reads them."""


def observe(clip: Clip, staging: Staging) -> Take:
    front_end = FrontEnd()
    return Take(clip.label, [_step(front_end, frame, staging) for frame in _frames(clip, staging)])


def observe_unbroken(clips: Sequence[Clip], staging: Staging) -> list[Take]:
    """The clips as one stream: nothing tells the pipeline where one ends and the next begins."""
    takes, seen = [], 0
    front_end = FrontEnd()
    for clip in clips:
        steps = []
        for frame in _frames(clip, staging):
            steps.append(_step(front_end, replace(frame, stamp=seen * FRAME_PERIOD, restart=not seen), staging))
            seen += 1
        takes.append(Take(clip.label, steps))
    return takes


def _step(front_end: FrontEnd, frame: Frame | FeatureFrame, staging: Staging) -> Percept | FeatureFrame:
    if isinstance(frame, FeatureFrame):
        return frame
    percept = front_end.see(frame)
    return percept if staging.keep_pictures else percept.slim()


def _frames(clip: Clip, staging: Staging) -> Iterator[Frame | FeatureFrame]:
    if not clip.has_features:
        return staged_frames(clip, staging)
    stamps, vectors = clip.vectors()
    return (FeatureFrame(stamp, vectors[row], restart=not row) for row, stamp in enumerate(stamps.tolist()))


def staged_frames(clip: Clip, staging: Staging) -> Iterator[Frame]:
    stream = clip.frames()
    if staging.condition == "clean":
        yield from stream
        return
    passer = _footage(staging.passer, list(staging.passer.frames())) if staging.passer else None
    while frames := list(islice(stream, SCENE_FRAMES)):
        footage = replace(_footage(clip, frames), rooms=staging.rooms, passer=passer)
        # Not the whole path, so that the figures do not depend on where the dataset lies.
        images = view(staging.condition, footage, f"{Path(clip.name).stem}@{frames[0].stamp:.1f}", staging.seed)
        for image, frame in zip(images, frames, strict=False):
            yield make_frame(image, frame.stamp, frame.restart)


def _footage(clip: Clip, frames: Sequence[Frame]) -> Footage:
    footage = Footage([frame.image for frame in frames], [frame.stamp for frame in frames])
    masks = masks_of(clip.path)
    if masks is None or masks.shape[:2] != frames[0].grey.shape:
        return footage
    numbers = [round(stamp * MASK_FPS) for stamp in footage.stamps]
    return replace(footage, masks=[masks[..., number].copy() for number in numbers if number < masks.shape[2]] or None)
