"""A picture that is only decoded if the 10 fps stream picks it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.vision.frames import FRAME_AREA, MAX_PIXELS, Frame, make_frame


class Picture(ABC):
    """Both methods raise `InputError` if the picture cannot be used."""

    @abstractmethod
    def pixels(self) -> Pixels:
        """The whole picture, upright, as 8-bit grey or BGR."""

    def frame(self, stamp: float, restart: bool) -> Frame:
        """The picture as a frame. A decoder that can shrink for less than it takes to decode overrides this."""
        return make_frame(self.pixels(), stamp, restart)


@dataclass(frozen=True)
class DeferredPicture(Picture):
    produce: Callable[[], Pixels]

    def pixels(self) -> Pixels:
        return self.produce()


@dataclass(frozen=True)
class BrokenPicture(Picture):
    """Holds the place of an image that its container could not deliver."""

    cause: str

    def pixels(self) -> Pixels:
        raise InputError(self.cause)


def check_size(width: int, height: int) -> None:
    """Refuse an image by its declared size, before any memory is spent on it."""
    if width < 1 or height < 1:
        raise InputError(f"the image is empty ({width}x{height})")
    if width * height > MAX_PIXELS:
        raise InputError(f"the image is {width}x{height}, above the limit of {MAX_PIXELS} pixels")


def frame_size(width: int, height: int) -> tuple[int, int]:
    """The least size to which a decoder may shrink an image that is to become a frame."""
    scale = min(1.0, math.sqrt(FRAME_AREA / (width * height)))
    return max(round(width * scale), 1), max(round(height * scale), 1)
