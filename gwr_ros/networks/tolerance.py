"""The error that a layer of the predictive hierarchy accepts without growing."""

import math

import numpy as np

from gwr_ros.arrays import Array

_MEMORY = 200
"""Steps over which the usual error is averaged."""
_SURPRISE = 1.7
"""An error of this many times the usual one is news, not noise."""
_UPHEAVAL, _LEAST_UPHEAVAL = 2.5, 2.0
"""At this many times, and this many standard deviations, the stream has become another."""
_TIGHTEN, _RELAX = 0.5, 0.002
_GREATEST_ERROR = 3.0


class Tolerance:
    """Failures tighten it, so the layer grows. Without them it rises above the usual error, so noise ends growth."""

    def __init__(self, least: float) -> None:
        self.usual = 0.0
        self._least = least
        self._slack = 0.0
        self._steps = 0.0

    @property
    def threshold(self) -> float:
        return max(self._least, self._slack * _SURPRISE * self.usual)

    def surprised_by(self, error: float) -> bool:
        return error > max(self._least, _SURPRISE * self.usual)

    def overturned_by(self, error: float) -> bool:
        return error > max(_LEAST_UPHEAVAL, _UPHEAVAL * self.usual)

    def restart(self) -> None:
        self._slack = 0.0

    def tighten(self) -> None:
        self._slack *= _TIGHTEN

    def observe(self, error: float) -> None:
        self._slack = min(1.0, self._slack + _RELAX)
        if math.isfinite(error):
            self._steps = min(self._steps + 1, _MEMORY)
            self.usual += (min(error, _GREATEST_ERROR) - self.usual) / self._steps

    def state(self) -> Array:
        return np.array([self.usual, self._slack, self._steps])

    def restore(self, state: Array) -> None:
        self.usual, self._slack, self._steps = state.tolist()
