"""A square of the view, cut from two frames at one size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.frame_pair import FramePair

SIDE = 48
CONTRAST = 45
NOISE_SMOOTHING = 0.1
MIN_NOISE = 0.6


class Square(NamedTuple):
    """In the frame's pixels."""

    x: float
    y: float
    side: float
    speed: float = 0.0
    """Sideways, a frame period."""


@dataclass(frozen=True)
class Crop:
    """Pictures are scaled to one mean and contrast, whatever the light."""

    picture: Pixels
    before: Pixels
    """The same place in the previous frame."""
    noise: float
    """In the pictures' grey levels."""
    zoom: float
    """These pictures' pixels to one of the frame's."""
    speed: float
    """Of the whole square, sideways, in these pictures' pixels a frame period."""
    steps: float
    clearness: float
    """From 1 down to 0, as the person leaves the view or is hidden."""
    portrait: Pixels | None = None
    """The picture at twice the size, for people to look at."""


def cut_crop(
    pair: FramePair, square: Square, clearness: float, foreign: Sequence[Bounds] = (), portrait: bool = False
) -> Crop:
    """What moves in the `foreign` parts of the frame is left out."""
    side, zoom = square.side, SIDE / square.side
    here = np.array([[0.5 / zoom, 0, square.x - side / 2], [0, 0.5 / zoom, square.y - side / 2], [0, 0, 1]])
    doubled = _cut(pair.current, here[:2])
    picture = halve(doubled)
    mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(picture))
    gain = CONTRAST / (deviation + 2)
    offset = 128 - gain * mean
    noise = max(pair.noise, MIN_NOISE) * gain
    before = _relight(halve(_cut(pair.previous, pair.back @ here)), gain * pair.gain, gain * pair.offset + offset)
    picture = _relight(picture, gain, offset)
    for bounds in foreign:
        window = bounds.shifted(side / 2 - square.x, side / 2 - square.y).scaled(zoom).slices()
        before[window] = picture[window]
    return Crop(
        denoise(picture, noise, zoom),
        denoise(before, noise, zoom),
        noise,
        zoom,
        square.speed * zoom,
        pair.steps,
        clearness,
        _relight(doubled, gain, offset) if portrait else None,
    )


def halve(doubled: Pixels) -> Pixels:
    """Sampling at twice the size and averaging keeps aliasing and noise down."""
    return cv2.resize(doubled, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def denoise(picture: Pixels, noise: float, zoom: float) -> Pixels:
    blur = NOISE_SMOOTHING * noise * zoom
    return cv2.GaussianBlur(picture, (5, 5), blur) if blur > 0.3 else picture


def _cut(grey: Pixels, square: Array) -> Pixels:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(grey, square, (2 * SIDE, 2 * SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _relight(picture: Pixels, gain: float, offset: float) -> Pixels:
    return cv2.addWeighted(picture, gain, picture, 0, offset)
