"""The last minute of every track, which can still be taught."""

from collections import Counter, deque
from dataclasses import dataclass

from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.teaching.recording import Sample
from gwr_ros.teaching.schedule import SPAN_HORIZON

HISTORY_SECONDS = 2 * SPAN_HORIZON
_STAMP_TOLERANCE = 1e-4


@dataclass(frozen=True)
class _Moment:
    stamp: float
    source: str
    samples: dict[int, Sample]
    """By track, the main actor first."""


class History:
    def __init__(self) -> None:
        self._moments: deque[_Moment] = deque(maxlen=round(HISTORY_SECONDS / FRAME_PERIOD))

    def add(self, stamp: float, source: str, samples: dict[int, Sample]) -> None:
        """Drops what is too old, and everything if time went back, since stamps would then be ambiguous."""
        while self._moments and not self._moments[-1].stamp < stamp <= self._moments[0].stamp + HISTORY_SECONDS:
            self._moments.popleft()
        if samples:
            self._moments.append(_Moment(stamp, source, samples))

    def clear(self) -> None:
        self._moments.clear()

    def drop_pictures(self) -> None:
        for moment in self._moments:
            for sample in moment.samples.values():
                sample.patch = None

    def between(self, start: float, end: float, track: int | None) -> tuple[int, str, list[Sample]]:
        """A track's number, source and samples. Without `track`, of the one who moved longest as the main actor."""
        moments = [one for one in self._moments if start - _STAMP_TOLERANCE <= one.stamp <= end + _STAMP_TOLERANCE]
        if track is None:
            votes: Counter[int] = Counter()
            for moment in moments:
                main, sample = next(iter(moment.samples.items()))
                votes[main] += 10 if sample.moving else 1
            track = max(votes, key=votes.__getitem__, default=0)
        moments = [moment for moment in moments if track in moment.samples]
        return track, moments[0].source if moments else "", [moment.samples[track] for moment in moments]
