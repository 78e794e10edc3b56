"""Clips as the recognizer's learning part receives them.

The front end learns nothing, so a clip goes through it once for each condition, however many folds use it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gwr_ros.evaluation.staging import Staging, staged_frames
from gwr_ros.frames import FRAME_PERIOD, Frame
from gwr_ros.recognition.features import FeatureFrame
from gwr_ros.sources import Clip
from gwr_ros.vision.front_end import FrontEnd
from gwr_ros.vision.percept import Percept


@dataclass(frozen=True)
class Take:
    label: str | None
    steps: Sequence[Any]
    """A `Percept` for each frame of a video, or a `FeatureFrame` for each row of a feature file."""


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
