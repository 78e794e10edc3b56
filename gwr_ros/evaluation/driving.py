"""A camera that drives: the floor, the walls and the actor each move at the rate that their distance gives."""

from dataclasses import replace

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.errors import InputError
from gwr_ros.evaluation.footage import Footage, moved_boxes, paste
from gwr_ros.evaluation.scenery import cluttered_room

PASSING_SPEED = 0.1
"""How fast the actor's place crosses the view, in image widths a second."""
CLOSING_SPEED = 0.1
"""The share of the distance to the actor that the camera covers in a second."""
_FAR_WALL, _SHELVES = 0.35, 0.7
"""Nearness, which is 1 at the actor and 0 at infinity."""
_HORIZON = 0.4


def drive_past(footage: Footage, rng: np.random.Generator) -> Footage:
    room, shelves, nearness, times = _set_up(footage, rng)
    grid: Array = np.indices(nearness.shape, np.float32)
    rows, columns = grid
    width = nearness.shape[1]
    shifts = times * PASSING_SPEED * width * _direction(footage, rng)
    backdrops = []
    for shift in shifts.tolist():
        near_columns = columns - shift * np.maximum(nearness, _SHELVES)
        backdrop = _sample(room, columns - shift * nearness, rows)
        backdrops.append(paste(_sample(shelves, near_columns, rows), near_columns / width % 0.4 < 0.12, backdrop))
    return _with_actor(footage, backdrops, [np.array([[1, 0, shift], [0, 1, 0]]) for shift in shifts])


def drive_at(footage: Footage, rng: np.random.Generator) -> Footage:
    room, _, nearness, times = _set_up(footage, rng)
    grid: Array = np.indices(nearness.shape, np.float32)
    rows, columns = grid
    x, y = nearness.shape[1] / 2, _HORIZON * nearness.shape[0]
    nearness = np.maximum(nearness, np.abs(columns - x) / x)
    # The drive ends where the clip was filmed, so that the actor stays in view.
    remaining = (CLOSING_SPEED * (times[-1] - times)).tolist()
    backdrops = [
        _sample(room, x + (columns - x) * (1 + way * nearness), y + (rows - y) * (1 + way * nearness))
        for way in remaining
    ]
    return _with_actor(footage, backdrops, [cv2.getRotationMatrix2D((x, y), 0, 1 / (1 + way)) for way in remaining])


def _set_up(footage: Footage, rng: np.random.Generator) -> tuple[Pixels, Pixels, Array, Array]:
    """Two rooms, each pixel's nearness before a far wall, and the seconds from the middle of the clip."""
    if footage.masks is None:
        raise InputError("a drive needs the actor's masks, which only the Weizmann layout has")
    first = footage.images[0]
    height, width = first.shape[:2]
    feet = max(np.flatnonzero(np.any(footage.masks, axis=(0, 2))).max(initial=0), 0.6 * height)
    floor = (np.arange(height, dtype=np.float32)[:, None] - _HORIZON * height) / float(feet - _HORIZON * height)
    times = np.asarray(footage.stamps[: len(footage.masks)])
    room, shelves = (cluttered_room(first, footage.rooms, rng) for _ in range(2))
    return room, shelves, np.maximum(floor, _FAR_WALL).repeat(width, axis=1), times - times.mean()


def _direction(footage: Footage, rng: np.random.Generator) -> float:
    """The camera goes the way that a traveller does, since nothing can name an action that is out of view."""
    places = [float(np.flatnonzero(mask.any(axis=0)).mean()) for mask in footage.masks or () if mask.any()] or [0.0]
    return float(np.sign(places[0] - places[-1] + rng.normal()))


def _sample(picture: Pixels, columns: Array, rows: Array) -> Pixels:
    return cv2.remap(picture, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _with_actor(footage: Footage, backdrops: list[Pixels], transforms: list[Array]) -> Footage:
    size = backdrops[0].shape[1::-1]
    images = [
        paste(
            cv2.warpAffine(image, transform, size),
            cv2.warpAffine(255 * (mask > 0).astype(np.uint8), transform, size) > 127,
            backdrop,
        )
        for image, mask, backdrop, transform in zip(
            footage.images, footage.masks or (), backdrops, transforms, strict=False
        )
    ]
    return replace(footage, images=images, masks=None, boxes=moved_boxes(footage.boxes, transforms))
