"""Small copies of the latest frames, from which key frames and footage are made."""

import math
from dataclasses import dataclass, replace

import cv2

from gwr_ros.arrays import Floats, Pixels

_AREA = 160 * 120


@dataclass(eq=False)
class Snapshot:
    stamp: float
    image: Pixels
    sample: Floats
    """What Episodic TopoART learns of it."""
    stream: int
    learnt: float
    main_track: int
    filmed: bool = False

    def shrunk(self) -> "Snapshot":
        height, width = self.image.shape[:2]
        scale = math.sqrt(_AREA / (width * height))
        if scale > 0.99:
            return replace(self, image=self.image.copy())
        size = (max(round(width * scale), 1), max(round(height * scale), 1))
        return replace(self, image=cv2.resize(self.image, size, interpolation=cv2.INTER_LINEAR))


def jpeg_of(image: Pixels, quality: int = 60) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[1].tobytes()
