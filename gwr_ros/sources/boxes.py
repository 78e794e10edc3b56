"""A detector's person boxes in MOTChallenge's text form: `frame,id,left,top,width,height,score,...` a line."""

from collections import defaultdict
from pathlib import Path

from gwr_ros.errors import InputError
from gwr_ros.frames import Detection
from gwr_ros.sources.tables import SEPARATORS, read_text, rows

MAX_BOXES_BYTES = 64 * 2**20
_FORM = "frame,id,left,top,width,height,score"


def read_boxes(path: Path) -> dict[int, tuple[Detection, ...]]:
    """The people in each of the source's images that has a line, by its number from 1.

    A box that is well written but unusable, such as one with NaN, is passed on: the front end skips and counts it.
    """
    try:
        if path.stat().st_size > MAX_BOXES_BYTES:
            raise InputError(f"{path} is above the limit of {MAX_BOXES_BYTES // 2**20} MB for a boxes file")
        text = read_text(path)
    except OSError as error:
        raise InputError(f"cannot read the boxes file {path}: {error.strerror}") from None
    lines = (line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#"))
    first = next(lines, "")
    # Tools in this field also write spaces. A comma is the last choice, since it may be a decimal one.
    separator = next((one for one in (*SEPARATORS[::-1], " ") if first.count(one) >= 5), ",")
    people: dict[int, list[Detection]] = defaultdict(list)
    for line, cells in rows(path, text, separator):
        if not (cells[0].startswith("#") or (not people and cells[0].lower().startswith("frame"))):
            number, detection = _parse(cells, f"{path}, line {line}")
            people[number].append(detection)
    return {number: tuple(people[number]) for number in sorted(people)}


def _parse(cells: list[str], place: str) -> tuple[int, Detection]:
    try:
        number, identity, left, top, width, height, *score = (
            float(cell.replace(",", ".")) for cell in cells[:6] + [cell for cell in cells[6:7] if cell]
        )
    except ValueError:
        raise InputError(f"{place}: expected the numbers {_FORM}, not {','.join(cells)[:60]!r}") from None
    if not (number.is_integer() and number >= 1):
        raise InputError(f"{place}: frames count from 1 in whole numbers, so {cells[0]} is none")
    name = f"{identity:.0f}" if identity >= 0 else ""
    return int(number), Detection((left, top, width, height), score[0] if score else 1.0, name)
