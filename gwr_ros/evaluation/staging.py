"""A clip's frames under a viewing condition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from gwr_ros.evaluation.conditions import seeded, stage
from gwr_ros.evaluation.detector import boxes_of_detections, simulate_detector
from gwr_ros.evaluation.footage import Footage, boxes_of_masks
from gwr_ros.evaluation.masks import MASK_FPS, masks_of
from gwr_ros.frames import Frame, make_frame
from gwr_ros.sources import Clip

SCENE_FRAMES = 600
"""A longer clip is staged in scenes of this length, which bounds the memory for its pictures."""


@dataclass(frozen=True)
class Staging:
    """A condition, and what it needs beside the clip."""

    condition: str = "clean"
    seed: int = 0
    rooms: Sequence[Path] = ()
    passer: Clip | None = None
    keep_pictures: bool = False
    """The paper preset reads them."""
    detector: bool | None = None
    """Whether a simulated detector gives boxes. By default a clip keeps its own, or has them simulated if staged."""


def staged_frames(clip: Clip, staging: Staging) -> Iterator[Frame]:
    stream = clip.frames()
    if staging.condition == "clean" and staging.detector is None:
        yield from stream
        return
    passer = footage_of(staging.passer) if staging.passer else None
    detector = clip.has_boxes if staging.detector is None else staging.detector
    while frames := list(islice(stream, SCENE_FRAMES)):
        footage = replace(footage_of(clip, frames), rooms=staging.rooms, passer=passer)
        # Not the whole path, so that the figures do not depend on where the dataset lies.
        name = f"{Path(clip.name).stem}@{frames[0].stamp:.1f}"
        staged = stage(staging.condition, footage, name, staging.seed)
        restarts = [frames[0].restart] + [False] * staged.lead_in + [frame.restart for frame in frames[1:]]
        for frame, restart in zip(
            filmed(staged, seeded(name, staging.seed) if detector else None), restarts, strict=False
        ):
            yield replace(frame, restart=restart)


def filmed(footage: Footage, detector: np.random.Generator | None) -> Iterator[Frame]:
    """With a simulated detector's boxes, if it is given a source of randomness."""
    runs = [()] * len(footage.images) if detector is None else simulate_detector(footage, detector)
    for index, (image, stamp) in enumerate(zip(footage.images, footage.stamps, strict=False)):
        yield replace(make_frame(image, stamp, restart=not index), detections=runs[index])


def footage_of(clip: Clip, frames: Sequence[Frame] | None = None) -> Footage:
    frames = frames or list(islice(clip.frames(), SCENE_FRAMES))
    footage = Footage([one.image for one in frames], [one.stamp for one in frames], boxes=boxes_of_detections(frames))
    masks = masks_of(clip.path)
    if masks is None or masks.shape[:2] != frames[0].grey.shape:
        return footage
    numbers = [round(stamp * MASK_FPS) for stamp in footage.stamps]
    known = [masks[..., number].copy() for number in numbers if number < masks.shape[2]]
    return replace(footage, masks=known, boxes=boxes_of_masks(known, len(frames))) if known else footage
