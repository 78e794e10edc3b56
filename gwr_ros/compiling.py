"""Say so when numba compiles, so that the first start does not pass for a hang."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

from numba.core import event


class _Announcer(event.Listener):
    def __init__(self, say: Callable[[str], object]) -> None:
        self._say: Callable[[str], object] | None = say

    def on_start(self, _: Any) -> None:
        if self._say:
            self._say("compiling for this machine, which takes about a minute, once")
            self._say = None

    def on_end(self, _: Any) -> None:
        pass


def announcing_compiles(say: Callable[[str], object]) -> AbstractContextManager[object]:
    """Calls `say` once, if a kernel is compiled within the context rather than loaded from the cache."""
    return cast(AbstractContextManager[object], event.install_listener("numba:compile", _Announcer(say)))
