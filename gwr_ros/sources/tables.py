"""CSV files as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from gwr_ros.errors import InputError

SEPARATORS = (",", ";", "\t", "|")
MAX_TABLE_BYTES = 256 * 2**20
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?![\d.,])")
Row = tuple[int, list[str]]
"""A line number and the trimmed cells."""


def read_text(path: Path) -> str:
    """By its byte order mark, or else as UTF-8, or else as Windows-1252."""
    from bs4.dammit import UnicodeDammit

    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path} is above the limit of {MAX_TABLE_BYTES // 2**20} MB for a table")
    # The line break keeps an empty file from being reported as undecodable.
    text = UnicodeDammit(path.read_bytes() or b"\n", user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not text; save it as CSV (UTF-8)")
    return text


def rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    """Every row that is neither empty nor a # comment."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    unpaired_quote, previous = text.count('"') % 2, 0
    try:
        for row in reader:
            if unpaired_quote and reader.line_num > previous + 1:
                raise InputError(f"{path}, line {previous + 1}: a quote is never closed")
            previous = reader.line_num
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("# "):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None


def check_decimal_commas(path: Path, numbers: list[tuple[int, str]], separator: str) -> None:
    """Refuse 1,250 where the file suggests that it may group thousands. `numbers` are those of each line."""
    if separator == "," or any("." in text for _, text in numbers):
        for line, text in numbers:
            if "," in text and (doubtful := _THOUSANDS.search(text)):
                raise InputError(f"{path}, line {line}: {doubtful[0]} is ambiguous; use a decimal point and no commas")
