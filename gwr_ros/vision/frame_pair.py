"""Two frames in a row."""

from dataclasses import dataclass

from gwr_ros.arrays import Array, Pixels


@dataclass(frozen=True)
class FramePair:
    """With what the camera and the light did between them."""

    previous: Pixels
    current: Pixels
    back: Array
    """The 2x3 map from the current frame's pixels to the previous one's."""
    gain: float
    offset: float
    noise: float
    steps: float
    """The time between them, in frame periods."""
