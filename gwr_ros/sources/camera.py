"""A webcam, by its index."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic, time

import cv2

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.sources.frame_sampler import Shot
from gwr_ros.sources.pictures import Picture


@dataclass(frozen=True)
class GrabbedPicture(Picture):
    """Valid until the next image is grabbed."""

    capture: cv2.VideoCapture

    def pixels(self) -> Pixels:
        decoded, image = self.capture.retrieve()
        if not decoded:
            raise InputError("the camera sent an image that cannot be decoded")
        return image


@dataclass(frozen=True)
class Camera:
    """Images are stamped with the time of day, and come at the camera's own pace."""

    index: int
    duration: None = None

    @classmethod
    def check(cls, index: int) -> "Camera":
        with _opened(index):
            return cls(index)

    def read(self, start: float, end: float) -> Iterator[Shot]:
        with _opened(self.index) as capture:
            began, origin = monotonic(), time()
            while capture.grab():
                elapsed = monotonic() - began
                if elapsed >= end:
                    return
                if elapsed >= start:
                    yield Shot(origin + elapsed, GrabbedPicture(capture))
        raise InputError(f"camera {self.index} stopped sending images")


@contextmanager
def _opened(index: int) -> Iterator[cv2.VideoCapture]:
    capture = cv2.VideoCapture(index)
    try:
        if not capture.isOpened():
            raise InputError(f"cannot open camera {index}: it is not connected, is in use, or you may not read it")
        yield capture
    finally:
        capture.release()
