"""Drawn rooms and streams of them."""

import resource
from contextlib import contextmanager
from functools import cache

import cv2
import numpy as np

from gwr_ros.frames import Doing, make_frame


@cache
def room(seed, width=160):
    """Boxes and discs on a wall and a floor, all in shades of the room's own two colours."""
    rng = np.random.default_rng(seed)
    wall, floor = rng.uniform(40, 200, (2, 3))
    image = np.empty((120, width, 3), np.uint8)
    image[:] = wall
    image[rng.integers(50, 100) :] = floor
    for index in range(width // 8):
        x, y, size = (int(rng.integers(0, limit)) for limit in (width, 120, 30))
        colour = ((wall if y < 70 else floor) * rng.uniform(0.4, 1.25)).tolist()
        if index % 2:
            cv2.rectangle(image, (x, y), (x + size, y + 35 - size), colour, -1)
        else:
            cv2.circle(image, (x, y), 4 + size // 2, colour, -1)
    image.flags.writeable = False
    return image


def with_person(image, x):
    return cv2.ellipse(image.copy(), (int(x), 70), (9, 32), 0, 0, 360, (20, 20, 30), -1)


def pan(seed, frames, speed=3):
    wide = room(seed, 160 + speed * frames)
    return [wide[:, speed * index :][:, :160] for index in range(frames)]


def noisy(image, rng, sigma=3.0, gain=1.0):
    return (image * gain + rng.normal(0, sigma, image.shape)).clip(0, 255).astype(np.uint8)


def show(memory, images, source="camera", start=0.0, action=None, taught=True):
    """Returns the stamp that the next frame would have."""
    for index, image in enumerate(images):
        doings = [Doing(1, (0, 0, 0, 0), action, taught)]
        memory.observe(make_frame(image, round(start + index / 10, 6)), source, doings)
    return round(start + len(images) / 10, 6)


def timeline(memory):
    return [(round(each.start, 1), round(each.end, 1)) for each in memory.recall(max_episodes=1000)][::-1]


def contents(memory):
    """All that a user can get out of a memory."""
    return [memory.replay(episode.id, max_moments=5000) for episode in memory.recall(max_episodes=1000)]


@contextmanager
def no_room_beyond(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
