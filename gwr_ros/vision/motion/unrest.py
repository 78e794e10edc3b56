"""Tells when change in the view cannot be put down to people: at a cut, and on a drive."""

import math

from gwr_ros.arrays import Floats, Pixels
from gwr_ros.kernel import kernel
from gwr_ros.vision.camera_motion.estimate import CameraMotion
from gwr_ros.vision.camera_motion.rest import background_rests

# At a cut, what alignment leaves over rises by this factor, and to this share of the contrast.
_CUT_RISE, _CUT_FLOOR = 1.6, 0.05
_MAX_NOISE = 12.0
_MAX_UNREST = 1.1
"""Passed by two frames in a few whose background could not be lined up."""
# Change fills the view at this share of it (with the camera moving, or still) and this spread across it.
_COVER_MOVED, _COVER_STILL, _COVER_SPREAD = 0.35, 0.6, 0.215
_MIDDLE_SHARE = 0.58
"""More of the change than this in the middle half of the view is someone near, however far they reach."""
_PARALLAX_SLACK, _DRIVING_FRAMES = 0.15, 5
"""A camera that leaves this much out of line counts as driving, and for so long after."""


class Unrest:
    def __init__(self) -> None:
        self.usual_noise: float | None = None
        self._level = 0.0
        self._driving_for = 0
        self._cut = False

    @property
    def rising(self) -> bool:
        return self._level > _MAX_UNREST / 2

    @property
    def driving(self) -> bool:
        return self._driving_for > 0

    @property
    def unsettled(self) -> bool:
        return self._cut or self._level > _MAX_UNREST

    def see_alignment(self, camera: CameraMotion, noise: float, contrast: float) -> None:
        usual = noise if self.usual_noise is None else self.usual_noise
        self.usual_noise = min(usual + (0.5 if noise > usual else 0.1) * (noise - usual), _MAX_NOISE)
        self._cut = noise > max(_CUT_RISE * usual, _CUT_FLOOR * contrast) and (camera.moved or camera.lost)
        parallax = camera.lost or camera.slack > _PARALLAX_SLACK or self.rising
        self._driving_for = _DRIVING_FRAMES if parallax else max(self._driving_for - 1, 0)

    def see_change(self, camera: CameraMotion, noise: float, change: Floats, aligned: Pixels, picture: Pixels) -> None:
        astray = camera.lost or noise > _MAX_NOISE
        astray = astray or (_fills_the_view(change, camera.moved) and not background_rests(aligned, picture))
        self._level = 0.8 * self._level + astray


@kernel
def _fills_the_view(change: Floats, moved: bool) -> bool:
    """Whether change is on both sides and all over, as walls are to a driving camera. A near actor's stays together."""
    height, width = change.shape
    count = total = squares = 0
    mass = middle = 0.0
    for row in range(6):
        band = change[row * height // 6 : (row + 1) * height // 6 : 2]
        for column in range(8):
            block = band[:, column * width // 8 : (column + 1) * width // 8 : 2]
            changed = float(block.sum())
            mass, middle = mass + changed, middle + changed * (2 <= column < 6)
            if changed > 0.02 * block.size:
                count, total, squares = count + 1, total + column, squares + column * column
    filled = count / 48 > (_COVER_MOVED if moved else _COVER_STILL) and middle < _MIDDLE_SHARE * mass
    return filled and math.sqrt(squares / count - (total / count) ** 2) / 8 > _COVER_SPREAD
