"""End a long command in good order on SIGINT or SIGTERM."""

import atexit
import os
import signal
from types import FrameType


class Stop:
    """Until `defer` is called there is nothing to save, and a signal ends the process at once."""

    def __init__(self) -> None:
        self.requested = False
        self._deferred = False
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._handle)
            # Python restores the default handlers while it shuts down, when all is saved already.
            atexit.register(signal.signal, number, signal.SIG_IGN)

    def defer(self) -> None:
        """From now on a signal only sets `requested`."""
        self._deferred = True

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if not self._deferred:
            # An exception raised inside numba's compiler or an import would end in a traceback.
            os.write(2, b"Stopped before anything was changed.\n")
            atexit._run_exitfuncs()  # Removes temporary files.
            os._exit(0)
        self.requested = True
