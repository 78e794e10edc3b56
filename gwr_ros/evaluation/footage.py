"""A clip's images, with what is known about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels


@dataclass(frozen=True)
class Footage:
    """A clip's images with their stamps and, if known, the actor's masks for the first of them."""

    images: Sequence[Pixels]
    stamps: Sequence[float]
    masks: Sequence[Array] | None = None
    rooms: Sequence[Path] = ()
    """Pictures of rooms with nobody in them; without any, clutter is drawn."""
    passer: "Footage | None" = None
    """Someone who walks through the view, with masks."""
    boxes: Array | None = None
    """Where everyone truly is, as (image, person, left top right bottom); NaN while that is unknown."""
    lead_in: int = 0
    """How many of the first images were added to set the scene. They are not scored."""


Change = Callable[[Footage, np.random.Generator], Footage]


def boxes_of_masks(masks: Sequence[Array], count: int) -> Array:
    boxes = np.full((count, 1, 4), np.nan)
    for index, mask in enumerate(masks[:count]):
        left, top, width, height = cv2.boundingRect((mask > 0).astype(np.uint8))
        if width:
            boxes[index] = left, top, left + width, top + height
    return boxes


def moved_boxes(boxes: Array | None, transforms: Sequence[Array]) -> Array | None:
    """The bounds of each image's boxes after its 2x3 transform."""
    if boxes is None:
        return None
    matrices = np.array(transforms)[:, None]
    corners = boxes[: len(matrices)][..., [[0, 2, 0, 2], [1, 1, 3, 3]]]
    moved = matrices[..., :2] @ corners + matrices[..., 2:]
    return np.concatenate([moved.min(axis=-1), moved.max(axis=-1)], axis=-1)


def paste(image: Pixels, mask: Array, background: Pixels) -> Pixels:
    cover = cv2.GaussianBlur((mask > 0).astype(np.float32), (3, 3), 0.6)
    return cv2.blendLinear(image, background, cover, 1 - cover)
