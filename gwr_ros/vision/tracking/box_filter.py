"""A Kalman filter on a person's box."""

import cv2
import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.vision.tracking.bounds import Bounds

_X, _Y, _WIDTH, _HEIGHT, _SPEED = range(5)
_DRIFT = np.diag(np.square([0.015, 0.02, 0.025, 0.025, 0.008]))
"""The variance that a frame adds. Like all variances here, it is in squared body lengths."""
_FIRST_DOUBT = np.diag(np.square([0.06, 0.06, 0.1, 0.1, 0.04]))
_UNMEASURED = 1e3
_MIN_SIDE = 2.0


class BoxFilter:
    """Its state is the box's middle and size, and its sideways speed in pixels a frame period."""

    def __init__(self, bounds: Bounds) -> None:
        self._filter = cv2.KalmanFilter(5, 5, 0, cv2.CV_64F)
        self._filter.measurementMatrix, self._filter.processNoiseCov = np.eye(5), _DRIFT
        self._filter.errorCovPost = _FIRST_DOUBT.copy()
        self._steps = 0.0
        self.place(bounds, 0.0)

    def place(self, bounds: Bounds, speed: float) -> None:
        self.bounds, self.speed = bounds, speed

    def predict(self, steps: float) -> None:
        if steps != self._steps:
            transition = np.eye(5)
            transition[_X, _SPEED] = self._steps = steps
            self._filter.transitionMatrix = transition
        self._filter.statePost = _column(self.bounds, self.speed)
        self._take(self._filter.predict())

    def correct(
        self, bounds: Bounds, errors: tuple[float, float], speed: float = 0.0, speed_error: float = _UNMEASURED
    ) -> None:
        """Take in a measurement, with the standard errors of its middle and its size."""
        middle, size = errors
        self._filter.statePre, self._filter.errorCovPre = (
            _column(self.bounds, self.speed),
            self._filter.errorCovPost.copy(),
        )
        self._filter.measurementNoiseCov = np.diag((middle**2, middle**2, size**2, size**2, speed_error**2))
        self._take(self._filter.correct(_column(bounds, speed)))

    def correct_speed(self, speed: float, error: float) -> None:
        self.correct(self.bounds, (_UNMEASURED, _UNMEASURED), speed, error)

    def _take(self, state: Array) -> None:
        x, y, width, height, self.speed = state.ravel().tolist()
        self.bounds = Bounds.around(x, y, max(width, _MIN_SIDE), max(height, _MIN_SIDE))


def _column(bounds: Bounds, speed: float) -> Array:
    return np.array((bounds.x, bounds.y, bounds.width, bounds.height, speed), float).reshape(5, 1)
