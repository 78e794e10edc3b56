"""A clip's frames under a viewing condition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from gwr_ros.evaluation.conditions import Footage, view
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
