"""End a long command in good order on SIGINT, SIGTERM or SIGHUP."""

import atexit
import os
import signal
from collections.abc import Callable
from types import FrameType
from typing import NoReturn


class Stop:
    """Until `defer` is called there is nothing to save, and a signal ends the process at once."""

    def __init__(self) -> None:
        self.requested = False
        self._deferred = False
        self._terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
        survives_hangups = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN  # as under nohup
        for number in (signal.SIGINT, signal.SIGTERM, *(() if survives_hangups else (signal.SIGHUP,))):
            signal.signal(number, self._handle)
            # Python restores the default handlers while it shuts down, when all is saved already.
            atexit.register(signal.signal, number, signal.SIG_IGN)

    def defer(self) -> None:
        """From now on a signal only sets `requested`."""
        self._deferred = True

    def unless_stopped(self, preparation: Callable[[], None]) -> None:
        """Run something slow that leaves nothing to save, without making a signal wait for it."""
        deferred, self._deferred = self._deferred, False
        if self.requested:
            _exit()
        preparation()
        self._deferred = deferred

    def _handle(self, number: int, frame: FrameType | None) -> None:
        for descriptor in self._terminals if number == signal.SIGHUP else ():
            # Writing to a closed terminal fails, which would cut the saving short.
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        if not self._deferred:
            _exit()
        self.requested = True


def _exit() -> NoReturn:
    # An exception raised inside numba's compiler or an import would end in a traceback.
    os.write(2, b"Stopped before the work began.\n")
    atexit._run_exitfuncs()  # Removes temporary files.
    os._exit(0)
