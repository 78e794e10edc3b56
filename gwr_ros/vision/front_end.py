"""From frames to percepts. Nothing here learns."""

from dataclasses import replace

import cv2
import numpy as np

from gwr_ros.frames import FRAME_PERIOD, Frame
from gwr_ros.vision.descriptors.crop import SIDE, FramePair, Square, cut_crop
from gwr_ros.vision.descriptors.flow import FlowEstimator
from gwr_ros.vision.descriptors.views import describe_patch
from gwr_ros.vision.percept import Box, Patch, Percept, Scene
from gwr_ros.vision.tracking.finder import ActorFinder, Sighting

_MIN_CLEARNESS = 0.3


class FrontEnd:
    def __init__(self) -> None:
        self._flow = FlowEstimator()
        self._track = 0
        self.focus: int | None = None
        """The track that is the main actor for as long as it lasts, such as one being taught."""
        self.reset()

    def reset(self) -> None:
        """Take the next frame as the first of a stream."""
        self._stream: tuple[ActorFinder, Frame] | None = None
        self._tracking = False

    def see(self, frame: Frame) -> Scene:
        if self._stream is None or frame.restart or _size(frame) != _size(self._stream[1]):
            self._stream, self._tracking = (ActorFinder(frame), frame), False
            return Scene(frame.stamp, restart=True)
        finder, previous = self._stream
        self._stream = finder, frame
        seen = finder.find(frame)
        self._track += seen is not None and not self._tracking
        self._tracking = seen is not None
        if seen is None:
            return Scene(frame.stamp)
        box, roi = (_box(seen, frame, *size) for size in (frame.grey.shape[::-1], frame.source_size))
        percept = Percept(frame.stamp, moving=seen.moving, fresh=seen.fresh)
        if seen.clearness >= _MIN_CLEARNESS:
            back = cv2.invertAffineTransform(seen.warp)
            pair = FramePair(previous.grey, frame.grey, back, seen.gain, seen.offset, seen.noise, seen.steps)
            square = Square(seen.x, seen.y, seen.side, seen.speed)
            body = cut_crop(pair, square._replace(side=1.4 * seen.side), seen.clearness, portrait=True)
            changed = cv2.absdiff(body.picture, body.before) > 12
            flow = np.hypot(*self._flow.flow(body)[changed].T)
            activity = float(flow.sum()) / (0.2 * SIDE**3 * FRAME_PERIOD)
            patch = Patch((cut_crop(pair, square, seen.clearness), body), seen.moving, activity, seen.fresh)
            percept = describe_patch(patch, self._flow, frame.stamp)
        return Scene(frame.stamp, percepts=(replace(percept, track=self._track, box=box, roi=roi),))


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
