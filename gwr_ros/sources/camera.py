"""A webcam, by its index."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic, time

import cv2

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.sources.pictures import Picture
from gwr_ros.sources.shots import Shot

# Left to itself, a distribution's OpenCV picks GStreamer and the largest mode, which often gives under 10 fps.
_BACKEND = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
_MODE = {cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FRAME_HEIGHT: 480}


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
    capture = cv2.VideoCapture(index, _BACKEND)
    try:
        if not capture.isOpened():
            raise InputError(f"cannot open camera {index}: it is not connected, is in use, or you may not read it")
        for name, value in _MODE.items():
            capture.set(name, value)  # The driver takes the nearest mode that it has.
        yield capture
    finally:
        capture.release()
