"""What the front end hands on for each frame."""

from dataclasses import dataclass, replace

from gwr_ros.arrays import Floats, Pixels
from gwr_ros.vision.descriptors.crop import Crop

Box = tuple[int, int, int, int]
"""Left, top, width and height."""
MOTION_CROP, BODY = range(2)
"""The two views of a track: the square around what moves, and the square around the body."""


@dataclass(frozen=True)
class Patch:
    """The pictures that a percept's cells were made from. They show a person."""

    crops: tuple[Crop, Crop]
    """One for each view."""
    moving: bool
    activity: float
    fresh: bool


@dataclass(frozen=True)
class Percept:
    """One track in one frame."""

    stamp: float
    track: int = 1
    """From 1 up. A front end never uses a number again."""
    detection_id: str = ""
    """What the detector calls this person, if it tracks."""
    box: Box | None = None
    """Around the body, in the frame's pixels. Only a percept made from stored data has none."""
    roi: Box | None = None
    """The same in the source's pixels."""
    moving: bool = False
    activity: float = 0.0
    """How much the body moves, in body heights a second."""
    fresh: bool = False
    """Whether earlier frames say nothing about this one: the track is new, or has turned back."""
    cells: Floats | None = None
    """As (view, row, column, channel), with the pose channels before the motion channels."""
    pose: Pixels | None = None
    """The grey picture in the motion crop."""
    flow: Floats | None = None
    """The optical flow in the motion crop, as (rows, columns, 2), in that picture's pixels a frame."""
    patch: Patch | None = None

    @property
    def attended(self) -> bool:
        """Whether there is something to learn from: someone who is hidden for a moment has a box, but no cells."""
        return self.cells is not None

    def slim(self) -> "Percept":
        """Without the picture and the flow, which only the paper's hierarchy reads."""
        return replace(self, pose=None, flow=None)


@dataclass(frozen=True)
class Scene:
    """Everyone in one frame."""

    stamp: float
    restart: bool = False
    """Whether this frame starts a stream, and so ends all earlier tracks."""
    percepts: tuple[Percept, ...] = ()
    """The main actor comes first."""
    problems: tuple[str, ...] = ()
    """For diagnostics and warnings. Each keeps its wording for as long as it lasts."""
    skipped_boxes: int = 0
    """How many of a detector's boxes the front end could not use, since it was made."""
