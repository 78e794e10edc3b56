"""The room behind the actor. Places are shares of the picture's width and height."""

from functools import lru_cache

import cv2
import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.sources.synthetic.builds import Colour

_SIZE = np.array([1280, 960])
_SKIRTING = 0.74
_WALLS = ((208, 220, 226), (214, 206, 186), (188, 212, 196))
_WHITE = (240, 243, 244)
_WOOD = (78, 116, 158)
_BOOKS = ((84, 92, 176), (140, 112, 70), (96, 170, 206), (104, 132, 88), (196, 204, 210), (110, 84, 104))


@lru_cache(maxsize=8)
def draw_room(width: int, height: int, room: int) -> Pixels:
    """Read-only. Each `room` number has its own colours and arrangement."""
    random = np.random.RandomState(room)
    image = np.full((_SIZE[1], _SIZE[0], 3), _WALLS[room % len(_WALLS)], np.uint8)
    _floor(image, random)
    _window(image)
    _shelves(image, random)
    _picture(image, 0.4 + 0.05 * (room % 3))
    _plant(image, random)
    if room % 2:
        image = np.ascontiguousarray(image[:, ::-1])
    image = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    down, across = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]  # type: ignore[misc]
    light = 1.03 - 0.09 * (across + 0.3) ** 2 - 0.06 * down**2
    grain = cv2.resize(random.normal(0, 1.6, (120, 160)), (width, height), interpolation=cv2.INTER_CUBIC)
    lit: Pixels = np.clip(image * light[..., None] + grain[..., None], 0, 255).astype(np.uint8)
    lit.flags.writeable = False
    return lit


def _shape(image: Pixels, colour: Colour, *corners: tuple[float, float], light: float = 1.0) -> None:
    points = (np.array(corners) * _SIZE).astype(np.int32)
    cv2.fillPoly(image, [points], [light * channel for channel in colour], cv2.LINE_AA)


def _box(image: Pixels, colour: Colour, left: float, top: float, right: float, bottom: float, light: float = 1) -> None:
    _shape(image, colour, (left, top), (right, top), (right, bottom), (left, bottom), light=light)


def _floor(image: Pixels, random: np.random.RandomState) -> None:
    _box(image, _WOOD, 0, _SKIRTING, 1, 1)
    joints = np.linspace(-0.5, 0.5, 19)
    for left, right in zip(joints, joints[1:] - 0.001, strict=False):
        cut = random.uniform(0.2, 0.8)
        for far, near in ((0, cut - 0.01), (cut, 1)):
            corners = [
                (0.5 + edge * (1 + 0.9 * depth), _SKIRTING + (1 - _SKIRTING) * depth)
                for edge, depth in ((left, far), (right, far), (right, near), (left, near))
            ]
            _shape(image, (128, 166, 200), *corners, light=random.uniform(0.92, 1.05))
    _box(image, _WHITE, 0, _SKIRTING - 0.03, 1, _SKIRTING, 0.96)


def _window(image: Pixels) -> None:
    _box(image, _WHITE, 0.05, 0.12, 0.27, 0.5)
    for top in np.linspace(0.135, 0.475, 35):
        _box(image, (246, int(196 + 80 * top), int(140 + 190 * top)), 0.062, top, 0.258, top + 0.01)
    _shape(
        image, (168, 188, 150), (0.062, 0.43), (0.11, 0.39), (0.18, 0.44), (0.258, 0.41), (0.258, 0.485), (0.062, 0.485)
    )
    _shape(image, (124, 170, 126), (0.062, 0.47), (0.15, 0.445), (0.258, 0.465), (0.258, 0.485), (0.062, 0.485))
    _box(image, _WHITE, 0.156, 0.12, 0.164, 0.5)
    _box(image, _WHITE, 0.05, 0.27, 0.27, 0.28)
    _box(image, _WHITE, 0.04, 0.495, 0.28, 0.515, 0.93)


def _shelves(image: Pixels, random: np.random.RandomState) -> None:
    _box(image, _WOOD, 0.78, 0.24, 0.96, 0.77, 1.2)
    for top in np.linspace(0.255, 0.64, 4):
        bottom, left = top + 0.113, 0.793
        _box(image, _WOOD, 0.79, top, 0.95, bottom, 0.85)
        last = random.uniform(0.87, 0.935)
        while left < last:
            width = random.uniform(0.008, 0.015)
            colour = _BOOKS[random.randint(len(_BOOKS))]
            _box(image, colour, left, bottom - random.uniform(0.065, 0.095), left + width, bottom)
            left += width + 0.002


def _picture(image: Pixels, left: float) -> None:
    _box(image, _WOOD, left, 0.035, left + 0.17, 0.15, 0.8)
    _box(image, _WHITE, left + 0.005, 0.042, left + 0.165, 0.143)
    _shape(image, _BOOKS[1], (left + 0.02, 0.13), (left + 0.065, 0.06), (left + 0.11, 0.13), light=1.2)
    _shape(image, _BOOKS[2], (left + 0.08, 0.13), (left + 0.115, 0.08), (left + 0.15, 0.13))


def _plant(image: Pixels, random: np.random.RandomState) -> None:
    root = np.array([0.1, 0.71]) * _SIZE
    for angle in random.permutation(np.linspace(-148, -32, 11)):
        length = random.uniform(55, 85)
        centre = root + length * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        green = [channel * random.uniform(0.9, 1.15) for channel in (76, 128, 70)]
        cv2.ellipse(image, ((centre[0], centre[1]), (2 * length, 24), angle), green, -1, cv2.LINE_AA)
    _shape(image, (84, 116, 190), (0.066, 0.7), (0.134, 0.7), (0.124, 0.79), (0.076, 0.79))
    _box(image, (84, 116, 190), 0.062, 0.695, 0.138, 0.712, 0.88)
