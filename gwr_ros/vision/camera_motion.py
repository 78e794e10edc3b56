"""How the camera moved between two pictures."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels

STILL: Array = np.eye(2, 3)
_GRID_POINTS = 48
_MIN_SUPPORT = 0.25
_INLIER_PIXELS = 0.6
_STILL_PIXELS = 0.12
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)


@dataclass(frozen=True)
class CameraMotion:
    warp: Array
    """The 2x3 map from the previous picture's pixels to the current one's."""
    slack: float = 0.0
    """Pixels by which the background may still be out of line after the warp, as through parallax."""

    @property
    def moved(self) -> bool:
        return self.warp is not STILL


def estimate_camera_motion(previous: Pixels, current: Pixels, ignore: Array | None) -> CameraMotion:
    """Fit a similarity to a grid of tracked points, but for those in the box `ignore` (left, top, right, bottom)."""
    points = _grid(*previous.shape)
    if ignore is not None:
        outside = ((points < ignore[:2]) | (points > ignore[2:])).any(axis=1)
        if outside.sum() >= len(points) / 3:
            points = points[outside]
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        previous, current, points, points.copy(), winSize=(12, 12), maxLevel=2, criteria=_STOP, minEigThreshold=2e-5
    )
    tracked = found.ravel() == 1
    # On a plain background the only texture is the actor's, which must not pass for the camera's motion.
    needed = max(_MIN_SUPPORT * len(points), 4)
    if tracked.sum() < needed:
        return CameraMotion(STILL)
    start, end = points[tracked], moved[tracked]
    shifts = np.hypot(*(end - start).T)
    if (shifts < _STILL_PIXELS).sum() > 0.6 * len(shifts):
        return CameraMotion(STILL)
    warp, inliers = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=_INLIER_PIXELS, maxIters=100)
    if warp is None or inliers.sum() < needed:
        return CameraMotion(STILL, float(np.median(shifts)) if len(shifts) > 2 * needed else 0.0)
    errors = np.sort(np.hypot(*(start @ warp[:, :2].T + warp[:, 2] - end).T))
    return CameraMotion(warp, float(errors[int(0.7 * len(errors))]))


@lru_cache(maxsize=8)
def _grid(height: int, width: int) -> Floats:
    spacing = (height * width / _GRID_POINTS) ** 0.5
    columns, rows = (max(round(side / spacing), 1) for side in (width, height))
    x, y = np.meshgrid((np.arange(columns) + 0.5) * width / columns, (np.arange(rows) + 0.5) * height / rows)
    return np.stack([x.ravel(), y.ravel()], axis=1).astype(np.float32)
