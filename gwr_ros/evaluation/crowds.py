"""Several people in one view, composed from clips of one each."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.evaluation.footage import Footage, boxes_of_masks, moved_boxes, paste

_APART_FRAMES, _BEFORE_FRAMES, AFTER_FRAMES = 6, 8, 10
"""For how long two who cross must be clear of each other at first, and in view before and after they cross."""


def side_by_side(parts: Sequence[Footage]) -> Footage:
    """Panels of the first one's size, for as long as the shortest lasts. The boxes have one person for each."""
    count = min(len(part.images) for part in parts)
    height, width = parts[0].images[0].shape[:2]
    images = [np.hstack([cv2.resize(part.images[index], (width, height)) for part in parts]) for index in range(count)]
    boxes = []
    for panel, part in enumerate(parts):
        rows, columns = part.images[0].shape[:2]
        placement = np.array([[width / columns, 0, panel * width], [0, height / rows, 0]])
        placed = moved_boxes(part.boxes, [placement] * count)
        boxes.append(np.full((count, 1, 4), np.nan) if placed is None else placed[:, :1])
    return Footage(images, parts[0].stamps[:count], boxes=np.concatenate(boxes, axis=1))


def crossing(behind: Footage, before: Footage) -> tuple[Footage, int] | None:
    """One person pasted before another, and the image in which they change sides; None if they never do in time."""
    if behind.masks is None or before.masks is None:
        return None
    count = min(len(behind.masks), len(before.masks))
    for flip in (np.asarray, np.fliplr):
        masks = [np.ascontiguousarray(flip(mask)) for mask in before.masks[:count]]
        boxes = np.concatenate([boxes_of_masks(each, count) for each in (behind.masks, masks)], axis=1)
        if (moment := _crossing_moment(boxes)) is not None:
            images = [
                paste(np.ascontiguousarray(flip(image)), mask, background)
                for image, mask, background in zip(before.images, masks, behind.images, strict=False)
            ]
            return replace(behind, images=images, masks=None, boxes=boxes), moment
    return None


def _crossing_moment(boxes: Array) -> int | None:
    sides = np.sign(np.diff(boxes[..., 0] + boxes[..., 2], axis=1)[:, 0])
    moment = int(np.argmax(sides == -sides[0]))
    in_time = _BEFORE_FRAMES <= moment < len(boxes) - AFTER_FRAMES
    if not (in_time and np.isfinite(boxes[: moment + AFTER_FRAMES + 1]).all()):
        return None
    apart = boxes[..., 0].max(axis=1) > boxes[..., 2].min(axis=1)
    return moment if apart[:_APART_FRAMES].all() and apart[moment + AFTER_FRAMES] else None
