"""A lock that two threads get in turn."""

from threading import Lock


class FairLock:
    """A plain lock lets a busy worker take it again at once, which would keep the frames waiting."""

    def __init__(self) -> None:
        self._queue, self._lock = Lock(), Lock()

    def __enter__(self) -> None:
        with self._queue:
            self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()
