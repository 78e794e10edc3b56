"""How often a stream really shows something new."""

import math
from collections import deque

import cv2

from gwr_ros.frames import FRAME_PERIOD, Frame

_LEAST_CHANGE = 200.0
"""A change is the sum of the pixels' squared differences."""
_REPEAT_SHARE = 0.03
"""A compressed repeat is not exact: it changes by up to this share of what the last new picture did."""
_LONGEST_REPEAT = 0.55
_HABIT_SECONDS = 1.0
_SLOW_PERIOD = 1.12 * FRAME_PERIOD


class RepeatFilter:
    """Finds the copies with which a driver or a converter fills a slow stream up to a higher rate.

    A still scene, or somebody who stops, also gives equal images. They count as copies only while change and
    standstill take turns several times a second.
    """

    def __init__(self, first: Frame) -> None:
        self._grey = cv2.pyrDown(first.grey)
        self._changed_at = first.stamp
        self._changed = 0.0
        self._still: float | None = None
        """The most that any image changed since the last new picture."""
        self._held_at = first.stamp  # A stream that starts with copies has shown the habit.
        self._habit_until = -math.inf

    def is_repeat(self, frame: Frame) -> bool:
        before, self._grey = self._grey, cv2.pyrDown(frame.grey)  # This blurs a codec's noise away.
        changed = cv2.norm(before, self._grey, cv2.NORM_L2SQR)
        is_brief = frame.stamp - self._changed_at < _LONGEST_REPEAT
        if changed < _LEAST_CHANGE or (is_brief and changed <= _REPEAT_SHARE * self._changed):
            self._still = max(self._still or 0.0, changed)
            return is_brief and frame.stamp < self._habit_until and changed <= _REPEAT_SHARE * self._changed
        if is_brief and self._still is not None and self._still <= _REPEAT_SHARE * changed:
            if frame.stamp - self._held_at < _LONGEST_REPEAT:
                self._habit_until = frame.stamp + _HABIT_SECONDS
            self._held_at = frame.stamp
        self._changed_at, self._changed, self._still = frame.stamp, changed, None
        return False


class RateMeter:
    def __init__(self) -> None:
        self._intervals: deque[float] = deque(maxlen=16)
        self._latest = math.inf

    def count(self, stamp: float) -> None:
        if stamp > self._latest:
            self._intervals.append(stamp - self._latest)
        self._latest = stamp

    @property
    def low_rate(self) -> float | None:
        """Frames a second, if they are clearly fewer than 10. One pause does not count."""
        if len(self._intervals) < 5:
            return None
        period = (sum(self._intervals) - max(self._intervals)) / (len(self._intervals) - 1)
        return 1 / period if period > _SLOW_PERIOD else None
