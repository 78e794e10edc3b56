"""What a node has to say in its log and its diagnostics."""

import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from gwr_ros.errors import GwrError

Problem = tuple[bytes, str]
"""A diagnostic level and its cause."""
WARN, ERROR = DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Incidents:
    """Counts what was skipped or failed, and logs each cause once however often it recurs."""

    SHOWN_SECONDS = 5.0
    QUIET_SECONDS = 60.0
    MAX_CAUSES = 20

    def __init__(self, logger: Any) -> None:
        self.count = 0
        self._logger = logger
        self._lock = threading.Lock()
        self._seen: dict[str, float] = {}
        self._latest = (-self.SHOWN_SECONDS, "")

    def note(self, error: Exception) -> None:
        expected = isinstance(error, GwrError)
        cause = str(error) if expected else f"internal error: {error!r}"
        now = time.monotonic()
        with self._lock:
            self.count += 1
            self._latest = (now, cause)
            self._seen = {text: when for text, when in self._seen.items() if now - when < self.QUIET_SECONDS}
            is_new = cause not in self._seen
            if is_new and len(self._seen) >= self.MAX_CAUSES:
                return
            self._seen[cause] = now
        if is_new:
            self._logger.warning(cause if expected else "".join(traceback.format_exception(error)))

    def problems(self) -> list[Problem]:
        when, cause = self._latest
        return [(WARN, cause)] if time.monotonic() - when < self.SHOWN_SECONDS else []


def compile_kernels(warm_up: Callable[[], None], logger: Any) -> None:
    """Run `warm_up`, and explain the wait if its kernels are not in numba's cache."""
    from numba.core import event  # the player needs no numba

    class Announcer(event.Listener):
        announced = False

        def on_start(self, _: Any) -> None:
            if not self.announced:
                self.announced = True
                logger.info("compiling for this machine, which takes up to half a minute the first time")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        warm_up()
