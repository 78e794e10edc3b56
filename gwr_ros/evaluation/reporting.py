"""Tables, and the folder that results are written to."""

import json
from collections.abc import Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from gwr_ros.evaluation.experiment import Cell
from gwr_ros.outputs.text import printable


def table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    """Aligned, and valid Markdown."""
    lines = [[_text(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        f"| {' | '.join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])} |" for line in lines
    )


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.{1 + (0 < abs(cell) < 10) + (0 < abs(cell) < 1)}f}"
    return "-" if cell is None else printable(str(cell)).replace("|", r"\|")


def results_folder(named: Path | None, stem: str) -> Path:
    """The folder that the user named, or a new one here, so that no earlier result is overwritten unasked."""
    if named is None:
        stem = f"{stem}-{datetime.now():%Y%m%d-%H%M%S}"
        named = next(path for n in count() if not (path := Path(f"{stem}-{n}" if n else stem)).exists())
    named.mkdir(parents=True, exist_ok=True)
    return named


def write_json(content: Any, path: Path) -> None:
    path.write_text(json.dumps(content, indent=1, default=_plain) + "\n")


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value.item()
