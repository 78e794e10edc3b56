"""What the front end hands to the hierarchy for each frame."""

from dataclasses import dataclass, replace

from gwr_ros.arrays import Floats, Pixels

Box = tuple[int, int, int, int]
"""Left, top, width and height."""


@dataclass(frozen=True)
class Percept:
    """One frame's view of the actor. All but the first two fields are empty while nobody is attended."""

    stamp: float
    restart: bool = False
    box: Box | None = None
    """In the frame's pixels."""
    roi: Box | None = None
    """The same in the source's pixels."""
    moving: bool = False
    fresh: bool = False
    """Whether earlier frames say nothing about this one: the actor is new, or has turned back."""
    pose_cells: Floats | None = None
    motion_cells: Floats | None = None
    pose: Pixels | None = None
    """The grey picture in the box."""
    flow: Floats | None = None
    """The optical flow in the box, as (rows, columns, 2), in that picture's pixels a frame."""

    @property
    def attended(self) -> bool:
        """Whether there is something to learn from: an actor who is hidden for a moment has a box, but no cells."""
        return self.pose_cells is not None

    def slim(self) -> "Percept":
        """Without the pictures, which the default hierarchy does not read."""
        return replace(self, pose=None, flow=None)
