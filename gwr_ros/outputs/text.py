"""Results and events as lines of text, JSON and CSV."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gwr_ros.outputs.staging import staged
from gwr_ros.recognition.results import Event, Result

Record = dict[str, Any]
_ROI_COLUMNS = ("roi_x", "roi_y", "roi_width", "roi_height")
_RESULT_COLUMNS = ("source", "start", "end", "state", "label", "confidence", "novelty", "best_hypothesis", "best_score")
WINDOW_COLUMNS = (*_RESULT_COLUMNS, "track", *_ROI_COLUMNS)
EVENT_COLUMNS = ("source", "track", "label", "start", "announced", "end", "confidence", *_ROI_COLUMNS)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    """Users' text on one line, unable to steer a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def valid_text(name: str) -> str:
    """A file's name may hold bytes that are not text, which no message can carry."""
    return name.encode(errors="replace").decode()


def spreadsheet_text(text: str) -> str:
    """Users' text as a cell that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def result_record(source: str, result: Result) -> Record:
    return {
        "source": source,
        "start": round(float(result.start), 6),
        "end": round(float(result.end), 6),
        "state": result.state,
        "label": result.label,
        "confidence": round(float(result.confidence), 4),
        "novelty": round(float(result.novelty), 4),
        "hypotheses": [{"label": each.label, "score": round(float(each.score), 4)} for each in result.hypotheses],
        "track": result.track,
        "roi": result.roi and [int(value) for value in result.roi],
    }


def event_record(source: str, event: Event) -> Record:
    return {
        "source": source,
        "track": event.track,
        "label": event.label,
        "start": round(float(event.start), 6),
        "announced": round(float(event.announced), 6),
        "end": None if event.end is None else round(float(event.end), 6),
        "confidence": round(float(event.confidence), 4),
        "roi": event.roi and [int(value) for value in event.roi],
    }


def record_line(record: Record, with_track: bool) -> str:
    track = f"track {record['track']}  " if with_track and record["track"] is not None else ""
    action = f"({record['state']})" if record["label"] is None else f"{record['label']}  {record['confidence']:.2f}"
    return printable(f"{record['source']}  {record['start']:7.2f} to {record['end']:7.2f} s  {track}{action}")


@contextmanager
def write_csv(path: Path, columns: Sequence[str], overwrite: bool = False) -> Iterator[Callable[[list[Record]], None]]:
    with staged(path, overwrite) as target, target.open("w", newline="", encoding="utf-8", errors="replace") as file:
        table = csv.writer(file)
        table.writerow(columns)

        yield lambda records: table.writerows(_cells(record, columns) for record in records)


def _cells(record: Record, columns: Sequence[str]) -> list[Any]:
    flat = record | dict(zip(_ROI_COLUMNS, record["roi"] or (), strict=False))
    for best in record.get("hypotheses", [])[:1]:
        flat |= {"best_hypothesis": best["label"], "best_score": best["score"]}
    return [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in map(flat.get, columns)]
