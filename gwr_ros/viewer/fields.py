"""The fields of a page's request, checked."""

from typing import Any

from gwr_ros.errors import InputError
from gwr_ros.labels import clean_label
from gwr_ros.viewer.payloads import Json

_LAST_SECOND = 2**31 - 1
_MAX_DIGITS = 18


class Fields:
    """Each method returns one field, or raises `InputError`."""

    def __init__(self, request: Json) -> None:
        self._request = request

    def __contains__(self, name: str) -> bool:
        return self._request.get(name) is not None

    def text(self, name: str) -> str:
        return _valid_text(name, self._typed(name, str))

    def texts(self, name: str) -> list[str]:
        return [_valid_text(name, text) for text in self._typed(name, list)]

    def label(self, name: str = "label") -> str:
        if (label := clean_label(self._typed(name, str))) is None:
            raise InputError("the action needs a name")
        return label

    def flag(self, name: str) -> bool:
        """False if it is left out."""
        return name in self and self._typed(name, bool)

    def whole(self, name: str, low: int, high: int) -> int:
        if not low <= (number := self._typed(name, int)) <= high:
            raise InputError(f"{name} must be between {low} and {high}")
        return int(number)

    def track(self) -> int:
        """Zero, for the main actor, if it is left out."""
        return self.whole("track", 0, 10**_MAX_DIGITS) if "track" in self else 0

    def time(self, name: str) -> float:
        if not 0 <= (seconds := self._typed(name, float, int)) < _LAST_SECOND:
            raise InputError(f"{name} is not a time")
        return float(seconds)

    def number(self, name: str) -> int:
        """An id in the memory. It is sent as text, because JavaScript's numbers cannot hold every one."""
        digits = self._typed(name, str)
        if not (digits.isdecimal() and len(digits) <= _MAX_DIGITS and int(digits)):
            raise InputError(f"{name} is not an {name}'s number")
        return int(digits)

    def _typed(self, name: str, *kinds: type) -> Any:
        if type(self._request.get(name)) not in kinds:
            raise InputError(f"{name} must be of type {kinds[0].__name__}")
        return self._request[name]


def _valid_text(name: str, text: object) -> str:
    """What is not printable includes all that a ROS string cannot carry."""
    if not (isinstance(text, str) and text and text.isprintable()):
        raise InputError(f"{name} must be printable text")
    return text
