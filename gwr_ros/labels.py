"""What a label is: any text, trimmed, compared without regard to letter case."""

import re
import unicodedata

from gwr_ros.errors import InputError

MAX_LABEL_LENGTH = 200
MAX_LABELS = 1000
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def clean_label(text: str | None) -> str | None:
    """The label as it is shown, or None if the text is empty."""
    if text is None:
        return None
    if not isinstance(text, str):
        raise InputError(f"a label must be text, not {type(text).__name__}")
    label = text.strip()
    if len(label) > MAX_LABEL_LENGTH:
        raise InputError(f"a label has at most {MAX_LABEL_LENGTH} characters; this one has {len(label)}")
    if _NOT_TEXT.search(label):
        raise InputError(f"the label {label!r} is not valid text")
    return label or None


def label_key(label: str) -> str:
    """The form in which two labels are compared."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", label.strip()).casefold())
