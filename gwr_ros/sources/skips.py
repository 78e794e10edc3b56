"""Skip what cannot be used, count it, and name the cause once."""

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

from gwr_ros.errors import InputError

T = TypeVar("T")
_FAULTS_SHOWN = 3


def raise_faults(faults: Iterable[str]) -> None:
    """One `InputError` for all of them, if there are any."""
    if distinct := list(dict.fromkeys(faults)):
        more = [f"and {len(distinct) - _FAULTS_SHOWN} more"] if len(distinct) > _FAULTS_SHOWN else []
        raise InputError("; ".join(distinct[:_FAULTS_SHOWN] + more))


class Skips:
    def __init__(self, source: str) -> None:
        self._source = source
        self._count = 0
        self._first_cause = ""
        self._anything_usable = False

    def attempt(self, action: Callable[[], T]) -> T | None:
        try:
            value = action()
        except InputError as error:
            self._count += 1
            self._first_cause = self._first_cause or str(error)
            return None
        self._anything_usable |= value is not None
        return value

    def report(self) -> None:
        """A warning, or an `InputError` if nothing was left."""
        if self._count and not self._anything_usable:
            raise InputError(f"{self._source} has no usable image: {self._first_cause}")
        if self._count:
            logging.getLogger(__name__).warning(
                "%s: skipped %d unusable image(s) or label(s); the first: %s",
                self._source,
                self._count,
                self._first_cause,
            )
