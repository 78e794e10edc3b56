"""One line of a clip list or a dataset, before its file is opened."""

import math
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    name: str
    path: Path
    label: str | None = None
    subject: str | None = None
    start: float = 0.0
    end: float = math.inf
    place: str = ""
    """Where it is listed, for messages."""
    boxes: Path | None = None
