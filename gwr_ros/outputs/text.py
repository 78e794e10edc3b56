"""Results as lines of text, JSON and CSV."""

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gwr_ros.outputs.staging import staged
from gwr_ros.recognition.results import Result

_CSV_COLUMNS = ("source", "start", "end", "state", "label", "confidence", "novelty", "best_hypothesis", "best_score")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    """Users' text on one line, unable to steer a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def spreadsheet_text(text: str) -> str:
    """Users' text as a cell that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def result_record(source: str, result: Result) -> dict[str, Any]:
    return {
        "source": source,
        "start": round(float(result.start), 6),
        "end": round(float(result.end), 6),
        "state": result.state,
        "label": result.label,
        "confidence": round(float(result.confidence), 4),
        "novelty": round(float(result.novelty), 4),
        "hypotheses": [{"label": each.label, "score": round(float(each.score), 4)} for each in result.hypotheses],
    }


def result_json(source: str, result: Result) -> str:
    return json.dumps(result_record(source, result))


def result_line(source: str, result: Result) -> str:
    verdict = f"({result.state})" if result.label is None else f"{result.label}  {result.confidence:.2f}"
    return printable(f"{source}  {result.start:7.2f} to {result.end:7.2f} s  {verdict}")


@contextmanager
def write_csv(path: Path, overwrite: bool = False) -> Iterator[Callable[[str, Result], None]]:
    with staged(path, overwrite) as target, target.open("w", newline="", encoding="utf-8", errors="replace") as file:
        table = csv.writer(file)
        table.writerow(_CSV_COLUMNS)

        def write(source: str, result: Result) -> None:
            *cells, hypotheses = result_record(source, result).values()
            cells += hypotheses[0].values() if hypotheses else (None, None)
            table.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells)

        yield write
