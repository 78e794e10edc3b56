"""Clip lists: a CSV with the columns file and label, and optionally subject, start, end and boxes."""

import math
import os
import re
from itertools import islice
from pathlib import Path

from gwr_ros.errors import InputError
from gwr_ros.labels import clean_label
from gwr_ros.sources.listing import Entry
from gwr_ros.sources.tables import SEPARATORS, Row, check_decimal_commas, rows

_COLUMNS = ("file", "label", "subject", "start", "end", "boxes")
_HEADER_SEARCH_ROWS = 50
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?\+?(\d+\.?\d*(?:e[-+]?\d+)?|\.\d+)\s*s?", re.IGNORECASE)


def clip_list_entries(path: Path, text: str) -> list[Entry] | None:
    """None if the table has no `file` column, and so is not a clip list."""
    for separator in SEPARATORS:
        table = rows(path, text, separator)
        for _, cells in islice(table, _HEADER_SEARCH_ROWS):
            header = [_column_name(cell) for cell in cells]
            if "file" in header and ("label" in header or set(header) <= {*_COLUMNS, ""}):
                return _entries(path, header, list(table), separator)
            if "file" in header:  # Another column may be meant for the labels.
                raise InputError(f"{path} has a column `file` but none named `label`; add one, which may stay empty")
    return None


def _column_name(cell: str) -> str:
    """`Start (s)` is `start`."""
    return re.sub(r"\s*[(\[].*", "", cell).casefold()


def _entries(path: Path, header: list[str], table: list[Row], separator: str) -> list[Entry]:
    if repeated := [name for name in _COLUMNS if header.count(name) > 1]:
        raise InputError(f"{path} has more than one column named {repeated[0]}")
    timed = [index for index, name in enumerate(header) if name in ("start", "end")]
    times = [(line, " ".join(cells[index] for index in timed if index < len(cells))) for line, cells in table]
    check_decimal_commas(path, times, separator)
    entries = []
    for line, cells in table:
        place = f"{path}, line {line}"
        try:
            if any(cells[len(header) :]):
                raise InputError("more cells than the header has; put text that holds the separator in quotes")
            if [_column_name(cell) for cell in cells] != header:
                entries.append(_entry(path.parent, dict(zip(header, cells, strict=False)), place))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not entries:
        raise InputError(f"{path} lists no clips")
    return entries


def _entry(folder: Path, row: dict[str, str], place: str) -> Entry:
    name = row.get("file", "")
    if not name:
        raise InputError("the file name is missing")
    start, end = _seconds(row, "start", 0.0), _seconds(row, "end", math.inf)
    if end <= start:
        raise InputError(f"end ({end:g} s) must come after start ({start:g} s)")
    label, subject = clean_label(row.get("label")), row.get("subject") or None
    boxes = _path(folder, row["boxes"]) if row.get("boxes") else None
    return Entry(name, _path(folder, name), label, subject, start, end, place, boxes)


def _path(folder: Path, name: str) -> Path:
    return folder / os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111, which would raise for ~$draft.avi


def _seconds(row: dict[str, str], column: str, default: float) -> float:
    text = row.get(column)
    if not text:
        return default
    if not (match := _TIME.fullmatch(text.replace(",", "."))):
        raise InputError(f"{column} must be in seconds, such as 12.5 or 1:02.5, not {text!r}")
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds
