"""Pictures with nobody in them: a clip's own background, and cluttered rooms."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.errors import InputError

PLATE_SAMPLES = 15
CLUTTER_SHAPES = 120


def empty_plate(images: Sequence[Pixels], masks: Sequence[Array] | None) -> Pixels:
    """The clip's background without its actor, so that mirroring it at the borders clones nobody."""
    picks = np.linspace(0, min(len(images), len(masks or images)) - 1, PLATE_SAMPLES).astype(int)
    plate: Pixels = np.median([images[index] for index in picks], axis=0).astype(np.uint8)
    width = plate.shape[1]
    # The median removes an actor who passes. The columns of one who stays are refilled from either side.
    left, right = width // 4, width - width // 4
    if masks is not None:
        covered = np.mean([masks[index] > 0 for index in picks], axis=0) > 0.3
        columns = np.flatnonzero(covered.any(axis=0))
        if not columns.size:
            return plate
        margin = width // 20
        left, right = max(int(columns[0]) - margin, 0), min(int(columns[-1]) + margin, width)
    if right - left == width:
        return plate
    middle = left + (right - left) * left // (left + width - right)
    from_left = np.pad(np.arange(left), (0, middle - left), "symmetric")
    from_right = np.pad(np.arange(right, width), (right - middle, 0), "symmetric")
    return np.ascontiguousarray(plate[:, np.concatenate([from_left, from_right])])


def cluttered_room(like: Pixels, rooms: Sequence[Path], rng: np.random.Generator) -> Pixels:
    """One of the pictures in `rooms`, or drawn clutter if there is none, in the size and colours of `like`."""
    height, width = like.shape[:2]
    if rooms:
        path = rooms[int(rng.integers(len(rooms)))]
        room = cv2.imread(str(path))
        if room is None:
            raise InputError(f"{path} is not a readable picture")
    else:
        room = _drawn_clutter(rng)
    room = cv2.resize(room, (width, height), interpolation=cv2.INTER_AREA)
    return room if like.ndim == 3 else cv2.cvtColor(room, cv2.COLOR_BGR2GRAY)


def _drawn_clutter(rng: np.random.Generator) -> Pixels:
    """Overlapping boxes and bars of every size, like shelves, doors and furniture."""
    room = np.full((480, 640, 3), 128, np.uint8)
    for size in np.geomspace(400, 12, CLUTTER_SHAPES):
        centre = rng.uniform(0, (640, 480))
        half = size * rng.uniform(0.03, 0.6, 2)
        colour = np.clip(rng.uniform(20, 235) + rng.normal(0, 20, 3), 0, 255)
        cv2.rectangle(
            room, (centre - half).astype(int).tolist(), (centre + half).astype(int).tolist(), colour.tolist(), -1
        )
    return room
