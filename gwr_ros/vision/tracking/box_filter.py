"""A Kalman filter on a person's box.

Only the sideways place and the speed depend on each other, so it takes a few scalars and no matrices.
"""

from gwr_ros.vision.bounds import Bounds

Estimate = tuple[Bounds, float]
"""A box and its sideways speed, in pixels a frame period."""
UNMEASURED = 1e3
_X, _SPEED = 0, 4
_DRIFT = [error**2 for error in (0.015, 0.02, 0.025, 0.025, 0.008)]
"""The variance that a frame adds to the middle, the size and the speed. Like all here, it is in body lengths."""
_FIRST_DOUBT = [error**2 for error in (0.06, 0.06, 0.1, 0.1, 0.04)]
_MIN_SIDE = 2.0


class BoxFilter:
    """Keeps the uncertainty. The estimate is the caller's, who also moves it with the camera."""

    def __init__(self) -> None:
        self._variances = _FIRST_DOUBT.copy()
        self._covariance = 0.0
        """Of the sideways place with the speed."""

    def predict(self, bounds: Bounds, speed: float, steps: float) -> Estimate:
        variances = self._variances
        variances[_X] += steps * (2 * self._covariance + steps * variances[_SPEED])
        self._covariance += steps * variances[_SPEED]
        self._variances = [variance + drift for variance, drift in zip(variances, _DRIFT, strict=True)]
        return _estimate(*_state(bounds.shifted(speed * steps), speed))

    def correct(self, estimate: Estimate, measured: Estimate, errors: tuple[float, ...]) -> Estimate:
        """`errors` are the measurement's standard errors: across, down, width, height and speed."""
        state, variances = _state(*estimate), self._variances
        for index, value in enumerate(_state(*measured)):
            surprise, doubt = value - state[index], variances[index] + errors[index] ** 2
            gain = variances[index] / doubt
            state[index] += gain * surprise
            variances[index] *= 1 - gain
            if index in (_X, _SPEED):
                other = _X + _SPEED - index
                state[other] += self._covariance / doubt * surprise
                variances[other] -= self._covariance**2 / doubt
                self._covariance *= 1 - gain
        return _estimate(*state)


def _state(bounds: Bounds, speed: float) -> list[float]:
    left, top, right, bottom = bounds
    return [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top, speed]


def _estimate(x: float, y: float, width: float, height: float, speed: float) -> Estimate:
    return Bounds.around(x, y, max(width, _MIN_SIDE), max(height, _MIN_SIDE)), speed
