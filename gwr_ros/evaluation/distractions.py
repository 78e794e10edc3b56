"""Things in view that move or flicker and are nobody."""

from dataclasses import replace

import cv2
import numpy as np

from gwr_ros.evaluation.footage import Footage
from gwr_ros.evaluation.scenery import cluttered_room
from gwr_ros.frames import FRAME_PERIOD

LEAD_IN_FRAMES = 50
FAN_WIDTH, FAN_TURNS = 1 / 6, 2.3
"""In image widths, and a second."""
SCREEN_SIZE = (0.2, 0.155)
LAMP_DEPTHS, LAMP_BANDS, LAMP_HERTZ = (0.05, 0.1, 0.2), 3, 1.3
DOT_SHARE, DOT_LEVELS = 0.02, 70
_SOURCE_FPS = 25


def lead_in(footage: Footage, _: np.random.Generator) -> Footage:
    """Hold the first image for 5 s, so that a distraction has run for that long when the action starts."""
    count, boxes = LEAD_IN_FRAMES, footage.boxes
    return replace(
        footage,
        images=[footage.images[0]] * count + list(footage.images),
        stamps=[footage.stamps[0] + FRAME_PERIOD * index for index in range(-count, 0)] + list(footage.stamps),
        masks=None,
        boxes=None if boxes is None else np.concatenate([boxes[[0] * count], boxes]),
        lead_in=count,
    )


def fan(footage: Footage, rng: np.random.Generator) -> Footage:
    radius = round(FAN_WIDTH * footage.images[0].shape[1] / 2)
    left, top = _corner(footage, rng, 2 * radius, 2 * radius)
    shade, images = [int(rng.choice((30, 60, 230)))] * 3, [image.copy() for image in footage.images]
    for image, stamp in zip(images, footage.stamps, strict=True):
        for blade in range(3):
            angle = 360 * (FAN_TURNS * stamp + blade / 3) % 360
            cv2.ellipse(image, (left + radius, top + radius), (radius, radius), angle, 0, 45, shade, -1, cv2.LINE_AA)
    return replace(footage, images=images)


def screen(footage: Footage, rng: np.random.Generator) -> Footage:
    """It shows the passer's clip over and over, or as often a pan across a room."""
    width, height = (round(share * footage.images[0].shape[1]) for share in SCREEN_SIZE)
    left, top = _corner(footage, rng, width, height)
    if footage.passer is not None and rng.random() < 0.5:
        video = footage.passer.images
    else:
        room = cluttered_room(footage.images[0], footage.rooms, rng)
        half = room.shape[1] // 2
        video = [room[:, int(left) :][:, :half] for left in half * (1 + np.sin(np.arange(40) * np.pi / 20)) / 2]
    images = [image.copy() for image in footage.images]
    for index, image in enumerate(images):
        shown = cv2.resize(video[index % len(video)], (width, height), interpolation=cv2.INTER_AREA)
        image[top : top + height, left : left + width] = shown
    return replace(footage, images=images)


def lamp_bands(footage: Footage, rng: np.random.Generator) -> Footage:
    """A rolling shutter under a lamp that flickers."""
    first, depth = footage.images[0], rng.choice(LAMP_DEPTHS)
    rows = np.linspace(0, LAMP_BANDS, len(first), endpoint=False).reshape(-1, *[1] * (first.ndim - 1))
    gains = (1 + depth * np.sin(2 * np.pi * (rows + LAMP_HERTZ * stamp)) for stamp in footage.stamps)
    images = [
        np.clip(image * gain + 0.5, 0, 255).astype(np.uint8) for image, gain in zip(footage.images, gains, strict=True)
    ]
    return replace(footage, images=images)


def dot_pattern(footage: Footage, rng: np.random.Generator) -> Footage:
    """A depth camera's projector, on in every second image of the source."""
    first = footage.images[0]
    dots = np.zeros_like(first)
    dots[rng.random(first.shape[:2]) < DOT_SHARE] = DOT_LEVELS
    lit = [round(stamp * _SOURCE_FPS) % 2 for stamp in footage.stamps]
    return replace(
        footage, images=[cv2.add(one, dots) if on else one for one, on in zip(footage.images, lit, strict=True)]
    )


def _corner(footage: Footage, rng: np.random.Generator, width: int, height: int) -> tuple[int, int]:
    rows, columns = footage.images[0].shape[:2]
    margin = columns // 50
    return int(rng.choice((margin, columns - margin - width))), min(margin, max(rows - height, 0))
