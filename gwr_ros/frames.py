"""The 10 fps stream of small pictures that everything downstream works on."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import cv2
import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError

FRAME_PERIOD = 0.1
WINDOW_FRAMES = 10
MAX_GAP = 1.0
"""Seconds without an image after which the stream counts as a new one."""
FRAME_AREA = 320 * 240
MAX_PIXELS = 8192 * 4320


@dataclass(frozen=True)
class Detection:
    """A person, as a detector outside this package saw them."""

    box: tuple[float, float, float, float]
    """Left, top, width and height in the source's pixels."""
    score: float
    id: str = ""
    """Empty where the detector does not track."""


@dataclass(frozen=True)
class Detections:
    """One run of a detector, on the image with this stamp. It may have found nobody."""

    stamp: float
    people: tuple[Detection, ...]


@dataclass(frozen=True)
class Doing:
    """What one track does in a frame."""

    track: int
    box: tuple[int, int, int, int]
    """The body's left, top, width and height in the frame's pixels."""
    action: str | None
    taught: bool
    """Whether a teacher named the action, rather than the recognizer."""


@dataclass(frozen=True)
class Frame:
    """One image of the stream, shrunk to at most `FRAME_AREA` pixels."""

    stamp: float
    image: Pixels
    grey: Pixels
    source_size: tuple[int, int]
    """Width and height before shrinking."""
    restart: bool = False
    """Whether this frame does not continue the one before it."""
    detections: tuple[Detections, ...] = ()
    """The runs that arrived since the frame before. They may be about earlier images."""


class Admission(Enum):
    SKIP = auto()
    CONTINUE = auto()
    RESTART = auto()


class FrameClock:
    """Picks 10 images a second by their stamps, before any of them is decoded."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._latest = -math.inf
        self._due = -math.inf

    def admit(self, stamp: float) -> Admission:
        if not math.isfinite(stamp):
            raise InputError(f"an image's stamp must be a finite number, not {stamp}")
        interval, self._latest = stamp - self._latest, stamp
        if not -FRAME_PERIOD < interval <= MAX_GAP + FRAME_PERIOD / 2:
            self._due = stamp + FRAME_PERIOD
            return Admission.RESTART
        # Take the image nearest to the due time: the next one would come about `interval` later.
        if interval <= 0 or stamp < self._due - 0.499 * min(interval, FRAME_PERIOD):
            return Admission.SKIP
        self._due = max(self._due + FRAME_PERIOD, stamp + FRAME_PERIOD / 2)
        return Admission.CONTINUE


def make_frame(image: Pixels, stamp: float, restart: bool = False) -> Frame:
    """Shrink an 8-bit grey or BGR image. The frame shares no memory with it."""
    _check(image)
    height, width = image.shape[:2]
    size = frame_size(width, height)
    if width * height >= 4 * FRAME_AREA:
        # Averaging is only fast for a factor of exactly two.
        doubled = (2 * size[0], 2 * size[1])
        if doubled != (width, height):
            image = cv2.resize(image, doubled, interpolation=cv2.INTER_LINEAR)
        small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    else:
        small = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
    grey = small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    return Frame(stamp, small, grey, (width, height), restart)


def _check(image: Pixels) -> None:
    if not isinstance(image, np.ndarray):
        raise InputError(f"an image must be a NumPy array, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,)):
        raise InputError(f"an image must be 8-bit grey or BGR, not {image.dtype} of shape {image.shape}")
    check_size(image.shape[1], image.shape[0])


def frame_size(width: int, height: int) -> tuple[int, int]:
    scale = min(1.0, math.sqrt(FRAME_AREA / (width * height)))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"an image must have 1 to {MAX_PIXELS} pixels, not {width}x{height}")
