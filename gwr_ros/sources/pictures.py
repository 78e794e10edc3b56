"""A picture that is only decoded if the 10 fps stream picks it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.frames import Frame, make_frame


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
