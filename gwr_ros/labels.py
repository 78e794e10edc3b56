"""What a label is: any text, trimmed, compared without regard to letter case."""

import re
import unicodedata
from functools import lru_cache

from gwr_ros.errors import InputError

MAX_LABEL_LENGTH = 200
MAX_LABELS = 1000
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_BLANK = "[\\s\u00ad\u034f\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\u2800\u3164\ufeff\uffa0]+"
_BLANK_ENDS = re.compile(f"^{_BLANK}|{_BLANK}$")
"""Spaces, and the invisible characters that come along with pasted text."""


def clean_label(text: str | None) -> str | None:
    """The label as it is shown, or None if the text is empty."""
    if text is None:
        return None
    if not isinstance(text, str):
        raise InputError(f"a label must be text, not {type(text).__name__}")
    label = text.strip()
    if len(label) > MAX_LABEL_LENGTH:
        raise InputError(f"a label has at most {MAX_LABEL_LENGTH} characters; this one has {len(label)}")
    return _visible(label)


@lru_cache(maxsize=2 * MAX_LABELS)
def _visible(text: str) -> str | None:
    label = _BLANK_ENDS.sub("", text)
    if _NOT_TEXT.search(label):
        raise InputError(f"the label {label!r} is not valid text")
    return label if any(unicodedata.category(character) not in ("Cc", "Cf", "Mn") for character in label) else None


@lru_cache(maxsize=2 * MAX_LABELS)
def label_key(label: str) -> str:
    """The form in which two labels are compared."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", _BLANK_ENDS.sub("", label)).casefold())


def require_label(text: str | None, what: str) -> str:
    label = clean_label(text)
    if label is None:
        raise InputError(f"{what} needs a label")
    return label
