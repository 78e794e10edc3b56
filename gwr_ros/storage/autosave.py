"""When a store is saved: soon after a lesson, and seldom otherwise, to spare a robot's SD card."""

import time
from collections.abc import Callable
from typing import Protocol

from gwr_ros.errors import ModelError

LESSON_SECONDS = 2.9
ROUTINE_SECONDS = 50.0
"""Both leave time to poll and to write within the promised 5 s and one minute."""


class Revised(Protocol):
    @property
    def revision(self) -> int:
        """Rises whenever something is taught or forgotten."""


class Autosave:
    """Call `poll` at least once a second, or look at `due` and call `save` on a worker thread."""

    def __init__(
        self, learner: Revised, save: Callable[[], object], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.error: str | None = None
        """Why the last save failed, until one succeeds."""
        self._learner, self._save, self._clock = learner, save, clock
        self._saved_revision = learner.revision
        self._attempted = clock()

    @property
    def due(self) -> bool:
        urgent = self.error is not None or self._learner.revision != self._saved_revision
        return self._clock() - self._attempted >= (LESSON_SECONDS if urgent else ROUTINE_SECONDS)

    def save(self) -> None:
        # Counted first: a lesson that arrives during the save may not be in it.
        self._attempted, revision = self._clock(), self._learner.revision
        try:
            self._save()
        except ModelError as error:
            self.error = str(error)
            raise
        self.error, self._saved_revision = None, revision

    def poll(self) -> None:
        if self.due:
            self.save()
