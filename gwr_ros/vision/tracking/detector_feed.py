"""A detector's runs, screened: which boxes can be used, and whether the detector is still there."""

import math
from collections import deque
from dataclasses import dataclass

from gwr_ros.frames import Detection, Detections, Frame
from gwr_ros.vision.bounds import Bounds

SILENCE_SECONDS, _SILENT_PERIODS = 2.0, 2.5
"""A detector is silent after this long, or this many of its own periods if it is slow."""
MAX_BOXES = 100
MAX_DELAY = 2.0
"""Seconds by which a run's stamp may differ from that of the frame with which it arrives."""
_REPORT_SECONDS = 5.0
_MIN_PIXELS = 2
SILENT = "the detector has stopped sending usable boxes, so tracks come from motion again"
_SKIPPED = "skipping a detector's boxes: "
_OTHER_CLOCK = f"their stamps are over {MAX_DELAY:g} s from the images'; give each run the stamp of its image"
_TOO_MANY = f"a run has more than {MAX_BOXES}; raise the detector's threshold"
_NOT_FINITE = "they hold NaN or infinity"
_NO_SIZE = "they have next to no width or height; they must be in the image's pixels, not in shares of it"
_OUTSIDE = "they lie outside the picture; they must be in the pixels of the same image"


@dataclass(frozen=True)
class DetectorRun:
    stamp: float
    people: list[tuple[Bounds, Detection]]
    """With their bounds as shares of the picture's width and height."""


class DetectorFeed:
    def __init__(self) -> None:
        self.skipped = 0
        self._now = 0.0
        """A clock that goes on through restarts of the stream."""
        self._stamp = -math.inf
        self._heard_at: float | None = None
        self._periods = deque([0.0, 0.0], maxlen=2)
        """The latest two, so that one outage does not pass for the usual period."""
        self._cause, self._skipped_at = "", -math.inf

    @property
    def active(self) -> bool:
        patience = max(SILENCE_SECONDS, _SILENT_PERIODS * min(self._periods))
        return self._heard_at is not None and self._now - self._heard_at <= patience

    @property
    def problems(self) -> list[str]:
        silent = [SILENT] if self._heard_at is not None and not self.active else []
        return silent + ([_SKIPPED + self._cause] if self._now - self._skipped_at < _REPORT_SECONDS else [])

    def restart(self) -> None:
        """The next stream may have no detector."""
        self._heard_at, self._stamp = None, -math.inf

    def screen(self, frame: Frame) -> list[DetectorRun]:
        self._now += min(max(frame.stamp - self._stamp, 0.0), 1.0)
        self._stamp = frame.stamp
        runs = [screened for run in frame.detections if (screened := self._screen(run, frame))]
        if runs:
            self._periods.append(0.0 if self._heard_at is None else self._now - self._heard_at)
            self._heard_at = self._now
        return runs

    def _screen(self, run: Detections, frame: Frame) -> DetectorRun | None:
        """None for a run that says nothing about who is there."""
        timely = abs(run.stamp - frame.stamp) <= MAX_DELAY
        if not timely or len(run.people) > MAX_BOXES:
            self._skip(_TOO_MANY if timely else _OTHER_CLOCK, len(run.people))
            return None
        people = [(bounds, one) for one in run.people if (bounds := self._bounds(one, *frame.source_size))]
        return DetectorRun(run.stamp, people) if people or not run.people else None

    def _bounds(self, person: Detection, width: int, height: int) -> Bounds | None:
        left, top, box_width, box_height = person.box
        inside = Bounds(max(left, 0), max(top, 0), min(left + box_width, width), min(top + box_height, height))
        if not all(math.isfinite(number) for number in (*person.box, person.score)):
            self._skip(_NOT_FINITE)
        elif min(box_width, box_height) < _MIN_PIXELS:
            self._skip(_NO_SIZE)
        elif min(inside.width, inside.height) < _MIN_PIXELS or inside.area < 0.1 * box_width * box_height:
            self._skip(_OUTSIDE)
        else:
            return Bounds(inside.left / width, inside.top / height, inside.right / width, inside.bottom / height)
        return None

    def _skip(self, cause: str, count: int = 1) -> None:
        if not count:
            return
        if self._now - self._skipped_at >= _REPORT_SECONDS:
            self._cause = cause
        self.skipped, self._skipped_at = self.skipped + count, self._now
