"""When a message arrived and how many went missing before it, also where the middleware does not tell.

Cyclone DDS gives 0 (Humble) or the time of the take for `received_timestamp`. Neither it nor Humble's rclpy has
sequence numbers.
"""

import statistics
from collections import deque
from collections.abc import Mapping
from typing import Any

_TRANSIT = 0.1
_LONGEST_LOSS = 10.0
"""A longer gap is a camera that was off."""


class ArrivalClock:
    """For one subscription. Falls back on the time of sending, moved from the publisher's clock to ours."""

    def __init__(self, now: float) -> None:
        self.empty_at = now
        """When the queue was last seen empty. Whatever it holds came later."""
        self._offset = 0.0

    def arrival(self, info: Mapping[str, Any], taken_at: float) -> float:
        """`taken_at` is the time of day just before the take."""
        received, sent = info["received_timestamp"] / 1e9, info["source_timestamp"] / 1e9
        if 0 < received < taken_at - 1e-6:
            return float(received)
        if not sent or not self.empty_at - _TRANSIT <= sent + self._offset <= taken_at:
            self._offset = taken_at - sent
        return float(sent + self._offset)


class LossCounter:
    """Counts by sequence numbers, or else by the gaps in stamps that are otherwise regular."""

    def __init__(self) -> None:
        self._number: int | None = None
        self._stamp = 0.0
        self._intervals: deque[float] = deque(maxlen=60)
        self._owed = 0.0

    def missing_before(self, number: int | None, stamp: float) -> int:
        previous, interval = self._number, stamp - self._stamp
        self._number, self._stamp = number, stamp
        if number is not None:
            return 0 if previous is None else max(number - previous - 1, 0)
        if not 1e-3 < interval < _LONGEST_LOSS:
            return 0
        self._intervals.append(interval)
        if len(self._intervals) < 8:
            return 0
        short = sorted(self._intervals)[len(self._intervals) // 4]
        period = statistics.fmean(each for each in self._intervals if each < 1.7 * short)
        # A late image is followed by an early one, so only what stays owed is lost. Small errors fade.
        self._owed = 0.8 * self._owed + interval / period - 1
        missing = max(int(self._owed + 0.25), 0)
        self._owed -= missing
        return missing
