"""The two clocks of all that is remembered: its source's own stamps, and the time of day at which it was learnt."""

from dataclasses import dataclass

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.memory.table import Table
from gwr_ros.memory.times import CALENDAR, DAY

UNKNOWN = 0.0
"""As `learnt_start`: all that is known is that the stretch was learnt by `learnt_end`."""


@dataclass(frozen=True)
class Clocks:
    """Of several stretches of video, within each of which both clocks run evenly."""

    start: Array
    end: Array
    learnt_start: Array
    learnt_end: Array
    live: Array
    """Whether it was learnt as it happened, so that the time of learning is the time of day whatever the stamps say."""

    @classmethod
    def of(cls, episodes: Table, rows: Array | slice = slice(None)) -> "Clocks":
        return cls(*(episodes[column][rows] for column in ("start", "end", "learnt_start", "learnt_end", "live")))

    def learnt(self, stamps: Array | float) -> Array:
        """When a stamp of each stretch was learnt, at the latest."""
        share = np.clip((stamps - self.start) / np.maximum(self.end - self.start, 1e-9), 0, 1)
        between = self.learnt_start + share * (self.learnt_end - self.learnt_start)
        return np.where(self.learnt_start == UNKNOWN, self.learnt_end, between)

    def time_of_day(self, stamps: Array) -> list[float | None]:
        """When it happened, if the stamps of a recording tell; otherwise when it was learnt."""
        times = np.where((self.start > CALENDAR) & ~self.live, stamps, self.learnt(stamps))
        return list(np.where(self.learnt_start == UNKNOWN, None, times).tolist())  # type: ignore[call-overload]

    def bounds(self, since: float | None, until: float | None, time_of_day: bool) -> tuple[Array, Array]:
        """A range in each stretch's own stamps. Seconds are stamps already; a date may mean the time of learning."""
        dates = [time for time in (since, until) if time is not None and (time_of_day or time > CALENDAR)]
        by_learning = self.start <= CALENDAR
        if time_of_day:
            by_learning = by_learning | self.live
        elif dates:
            # A camera whose calendar is wrong, or an old bag that is played: the question shows which clock it means.
            off = self.live & (np.abs(self.start - self.learnt_start) > DAY)
            nearer = np.abs(dates[0] - self.learnt_start) < np.abs(dates[0] - self.start)
            by_learning = by_learning | (off & nearer)
        lows, highs = np.full(len(self.start), -np.inf), np.full(len(self.start), np.inf)
        if since is not None:
            lows = np.where(by_learning & (since in dates), self.first_since(since), since)
        if until is not None:
            highs = np.where(by_learning & (until in dates), self.last_until(until), until)
        return lows, highs

    def first_since(self, time: float) -> Array:
        """The first stamp that is sure to have been learnt at this time or later."""
        return np.where(time <= self.learnt_start, -np.inf, self._stamp(time, np.inf))

    def last_until(self, time: float) -> Array:
        return np.where(time >= self.learnt_end, np.inf, self._stamp(time, -np.inf))

    def _stamp(self, time: float, otherwise: float) -> Array:
        inside = (self.learnt_start != UNKNOWN) & (self.learnt_start <= time) & (time <= self.learnt_end)
        share = np.where(inside, time - self.learnt_start, 0) / np.maximum(self.learnt_end - self.learnt_start, 1e-9)
        return np.where(inside, self.start + share * (self.end - self.start), otherwise)
