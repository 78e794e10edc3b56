"""What a node has to say in its log and its diagnostics."""

import threading
import time
import traceback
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
        self.count += 1
        self._latest = (time.monotonic(), cause)
        if self._is_news(cause):
            self._logger.warning(cause if expected else "".join(traceback.format_exception(error)))

    def log(self, problems: list[Problem]) -> None:
        """Of conditions that last, such as a full disk."""
        for level, cause in problems:
            if not self._is_news(cause):
                continue
            if level == ERROR:
                self._logger.error(cause)
            else:
                self._logger.warning(cause)

    def _is_news(self, cause: str) -> bool:
        now = time.monotonic()
        with self._lock:
            self._seen = {text: when for text, when in self._seen.items() if now - when < self.QUIET_SECONDS}
            is_new = cause not in self._seen
            if is_new and len(self._seen) >= self.MAX_CAUSES:
                return False
            self._seen[cause] = now
            return is_new

    def problems(self) -> list[Problem]:
        when, cause = self._latest
        return [(WARN, cause)] if time.monotonic() - when < self.SHOWN_SECONDS else []
