"""From frames to percepts. Nothing here learns."""

from gwr_ros.vision.cells import describe
from gwr_ros.vision.finder import ActorFinder, Sighting
from gwr_ros.vision.frames import Frame
from gwr_ros.vision.glimpse import Glimpser
from gwr_ros.vision.percept import Box, Percept


class FrontEnd:
    def __init__(self) -> None:
        self._glimpser = Glimpser()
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
        glimpse = self._glimpser.look(previous.grey, frame.grey, sighting)
        pose_cells, motion_cells = describe(glimpse)
        return Percept(
            frame.stamp,
            box=_box(sighting, frame, frame.grey.shape[1], frame.grey.shape[0]),
            roi=_box(sighting, frame, *frame.source_size),
            moving=sighting.moving,
            fresh=sighting.fresh,
            pose_cells=pose_cells,
            motion_cells=motion_cells,
            pose=glimpse.picture,
            flow=glimpse.flow,
        )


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
