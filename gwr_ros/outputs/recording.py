"""`gwr recognize --output`: the file's name says what is written."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from gwr_ros.errors import InputError
from gwr_ros.frames import FRAME_PERIOD, MAX_GAP
from gwr_ros.outputs.text import Record, write_csv
from gwr_ros.outputs.video_writer import CODECS, write_video
from gwr_ros.pipeline import Outcome
from gwr_ros.recognition.results import Result

Recorder = Callable[[Outcome, list[Record]], None]
"""Takes an outcome with the rows that were made of it."""
_BAG_SUFFIXES = ("", ".mcap", ".db3", ".bag")


def record(path: Path, columns: Sequence[str], overwrite: bool = False) -> AbstractContextManager[Recorder]:
    suffix = path.suffix.lower()
    if suffix == ".csv":
        return _table(path, columns, overwrite)
    if suffix in CODECS:
        return _video(path, overwrite)
    if suffix in _BAG_SUFFIXES:
        return _bag(path, overwrite)
    raise InputError(f"cannot write {path}: name a video ({', '.join(CODECS)}), a .csv or a bag (folder, .mcap, .db3)")


class _Elapsed:
    """Seconds of output so far: stamps may start over with each clip."""

    def __init__(self) -> None:
        self._seconds = -FRAME_PERIOD
        self._stamp = float("-inf")

    def at(self, stamp: float) -> float:
        interval, self._stamp = stamp - self._stamp, stamp
        self._seconds += interval if 0 < interval <= MAX_GAP else FRAME_PERIOD
        return self._seconds


@contextmanager
def _table(path: Path, columns: Sequence[str], overwrite: bool) -> Iterator[Recorder]:
    with write_csv(path, columns, overwrite) as write:
        yield lambda outcome, rows: write(rows)


@contextmanager
def _video(path: Path, overwrite: bool) -> Iterator[Recorder]:
    from gwr_ros.outputs.overlay import draw_overlay

    elapsed = _Elapsed()
    shown: Result | None = None

    def write(outcome: Outcome, rows: list[Record]) -> None:
        nonlocal shown
        if outcome.step is None:
            return
        # With a stride, a result stays up until the next one.
        shown = outcome.result or (None if outcome.step.frame.restart else shown)
        video.write(draw_overlay(outcome.step.picture.pixels(), shown, outcome.actors), elapsed.at(outcome.stamp))

    with write_video(path, overwrite) as video:
        yield write


@contextmanager
def _bag(path: Path, overwrite: bool) -> Iterator[Recorder]:
    from gwr_ros.outputs.bag_writer import write_bag

    elapsed = _Elapsed()
    origin: float | None = None

    def write(outcome: Outcome, rows: list[Record]) -> None:
        nonlocal origin
        origin = outcome.stamp if origin is None else origin
        recorded = origin + elapsed.at(outcome.stamp)
        for event in outcome.events:
            bag.event(event, outcome.stamp, outcome.source, recorded)
        if outcome.result:
            bag.window(outcome.result, outcome.actors, outcome.source, recorded)

    with write_bag(path, overwrite) as bag:
        yield write
