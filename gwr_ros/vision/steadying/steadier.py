"""Looks for flicker and dots now and then, and in every frame once it has found them."""

from gwr_ros.arrays import Pixels
from gwr_ros.vision.steadying.dots import without_dots
from gwr_ros.vision.steadying.flicker import FlickerFilter

_ALERT_FRAMES = 10
_CHECK_PERIOD = 5
"""Odd, so that a pattern in every second or fourth frame cannot hide between the checks."""


class Steadier:
    def __init__(self, rows: int) -> None:
        self._flicker = FlickerFilter(rows)
        self._plain_for = _ALERT_FRAMES // 2

    def steady(self, previous: Pixels, current: Pixels) -> tuple[Pixels, Pixels]:
        """Both pictures; each is the one given unless something was taken out of it."""
        self._plain_for += 1
        if self._plain_for > _ALERT_FRAMES and self._plain_for % _CHECK_PERIOD:
            return previous, current
        before, after = without_dots(previous, self._flicker.steady(previous, current))
        if before is not previous or after is not current:
            self._plain_for = 0
        return before, after
