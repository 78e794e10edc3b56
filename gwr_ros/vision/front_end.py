"""From frames to percepts. Nothing here learns."""

from dataclasses import replace

import numpy as np

from gwr_ros.frames import Frame
from gwr_ros.vision.cells import describe
from gwr_ros.vision.crop import Cropper
from gwr_ros.vision.finder import ActorFinder, Sighting
from gwr_ros.vision.percept import Box, Percept

_MIN_CLEARNESS = 0.3


class FrontEnd:
    def __init__(self) -> None:
        self._cropper = Cropper()
        self.reset()

    def reset(self) -> None:
        """Take the next frame as the first of a stream."""
        self._stream: tuple[ActorFinder, Frame] | None = None

    def see(self, frame: Frame) -> Percept:
        if self._stream is None or frame.restart or _size(frame) != _size(self._stream[1]):
            self._stream = ActorFinder(frame), frame
            return Percept(frame.stamp, restart=True)
        finder, previous = self._stream
        self._stream = finder, frame
        sighting = finder.find(frame)
        if sighting is None:
            return Percept(frame.stamp)
        box, roi = (_box(sighting, frame, *size) for size in (frame.grey.shape[::-1], frame.source_size))
        percept = Percept(frame.stamp, box=box, roi=roi, moving=sighting.moving, fresh=sighting.fresh)
        if sighting.clearness < _MIN_CLEARNESS:
            return percept
        crop = self._cropper.look(previous.grey, frame.grey, sighting)
        pose, motion = (cells * np.float32(sighting.clearness) for cells in describe(crop))
        return replace(percept, pose_cells=pose, motion_cells=motion, pose=crop.picture, flow=crop.flow)


def _size(frame: Frame) -> tuple[int, ...]:
    return (*frame.source_size, *frame.grey.shape)


def _box(sighting: Sighting, frame: Frame, width: int, height: int) -> Box:
    """The part of the attended square that is in view, in a picture of this size."""
    scale, half = width / frame.grey.shape[1], sighting.side / 2
    left, top = (
        min(max(round((middle - half) * scale), 0), end - 1)
        for middle, end in ((sighting.x, width), (sighting.y, height))
    )
    right, bottom = min(round((sighting.x + half) * scale), width), min(round((sighting.y + half) * scale), height)
    return left, top, max(right - left, 1), max(bottom - top, 1)
