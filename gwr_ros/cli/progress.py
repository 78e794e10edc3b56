"""Work through clips with a progress bar, and survive the ones that turn out to be damaged."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from tqdm import tqdm

from gwr_ros.errors import InputError
from gwr_ros.frames import MAX_GAP
from gwr_ros.sources.clip import Clip
from gwr_ros.sources.skips import raise_faults
from gwr_ros.stopping import Stop

_KNOWN = "{desc} {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s [{elapsed}<{remaining}]"
_OPEN_ENDED = "{desc} {n:.0f} s, Ctrl-C ends it [{elapsed}]"


class Stamped(Protocol):
    @property
    def stamp(self) -> float: ...


T = TypeVar("T", bound=Stamped)


class Progress:
    """Counts seconds of footage on standard error."""

    def __init__(self, verb: str, clips: Sequence[Clip], stop: Stop, quiet: bool = False) -> None:
        self._clips, self._stop = clips, stop
        self._faults: list[str] = []
        self._unfinished: int | None = None
        self._stamp: float | None = None
        durations = [clip.duration for clip in clips]
        total = None if None in durations else sum(duration or 0 for duration in durations)
        # A log file gets a line now and then, not ten a second.
        interval = 0.2 if sys.stderr.isatty() else 5.0
        layout = _KNOWN if total else _OPEN_ENDED
        self._bar = tqdm(
            desc=verb, total=total, bar_format=layout, delay=1, mininterval=interval, leave=False, disable=quiet
        )

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()
        if self._stamp is None:
            # Nothing could be read. Failing here keeps outputs from being written empty.
            raise_faults(self._faults)

    def through(self, work: Callable[[Clip], Iterable[T]]) -> Iterator[tuple[Clip, T]]:
        """Everything that `work` yields for each clip, until a signal asks to stop."""
        for index, clip in enumerate(self._clips):
            try:
                for item in work(clip):
                    self._advance(item.stamp)
                    yield clip, item
                    if self._stop.requested:
                        self._unfinished = index
                        return
            except InputError as error:
                self._faults.append(str(error) if clip.name in str(error) else f"{clip.name}: {error}")

    def _advance(self, stamp: float) -> None:
        if self._stamp is not None and 0 < (seconds := stamp - self._stamp) <= MAX_GAP:
            self._bar.update(min(seconds, self._bar.total - self._bar.n) if self._bar.total else seconds)
        self._stamp = stamp

    def conclude(self) -> None:
        """Say what was left undone, once the work that was done is safe."""
        if self._unfinished is not None:
            name = self._clips[self._unfinished].name
            print(f"Stopped in {name}, clip {self._unfinished + 1} of {len(self._clips)}.", file=sys.stderr)
        raise_faults(self._faults)
