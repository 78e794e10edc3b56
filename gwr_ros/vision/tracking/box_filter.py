"""A Kalman filter on a person's box."""

import cv2
import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.vision.bounds import Bounds

Estimate = tuple[Bounds, float]
"""A box and its sideways speed, in pixels a frame period."""
UNMEASURED = 1e3
_DRIFT = np.diag(np.square([0.015, 0.02, 0.025, 0.025, 0.008]))
"""The variance that a frame adds to the middle, the size and the speed. Like all here, it is in body lengths."""
_FIRST_DOUBT = np.diag(np.square([0.06, 0.06, 0.1, 0.1, 0.04]))
_MIN_SIDE = 2.0
_IDENTITY = np.eye(5)


class BoxFilter:
    """Keeps the uncertainty. The estimate is the caller's, who also moves it with the camera."""

    def __init__(self) -> None:
        self._filter = cv2.KalmanFilter(5, 5, 0, cv2.CV_64F)
        self._filter.measurementMatrix, self._filter.processNoiseCov = _IDENTITY, _DRIFT
        self._filter.errorCovPost = _FIRST_DOUBT.copy()
        self._steps = 0.0

    def predict(self, bounds: Bounds, speed: float, steps: float) -> Estimate:
        if abs(steps - self._steps) > 1e-3:
            transition = _IDENTITY.copy()
            transition[0, 4] = self._steps = steps
            self._filter.transitionMatrix = transition
        self._filter.statePost = _column(bounds, speed)
        return _estimate(self._filter.predict())

    def correct(self, estimate: Estimate, measured: Estimate, errors: tuple[float, ...]) -> Estimate:
        """`errors` are the measurement's standard errors: across, down, width, height and speed."""
        self._filter.statePre, self._filter.errorCovPre = _column(*estimate), self._filter.errorCovPost
        self._filter.measurementNoiseCov = _IDENTITY * np.square(errors)
        return _estimate(self._filter.correct(_column(*measured)))


def _column(bounds: Bounds, speed: float) -> Array:
    left, top, right, bottom = bounds
    return np.array(((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, speed), float)[:, None]


def _estimate(state: Array) -> Estimate:
    x, y, width, height, speed = state.ravel().tolist()
    return Bounds.around(x, y, max(width, _MIN_SIDE), max(height, _MIN_SIDE)), speed
