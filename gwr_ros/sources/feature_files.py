"""Feature files: a .npy or CSV with one vector a row."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NoReturn

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.sources.tables import check_decimal_commas, read_text, rows

MAX_VALUES = 2**28
_SEPARATORS = (";", "\t", "|", ",", " ")
"""A comma comes late, because beside another separator it is a decimal mark."""
_SAMPLE_ROWS = 60
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class FeatureFile:
    path: Path
    vectors: Array
    columns: tuple[str, ...]
    """The last row above the numbers, if there is one."""
    fps: float
    """Only gives the rows their times: none is skipped."""

    @classmethod
    def check(cls, path: Path, fps: float) -> "FeatureFile":
        vectors, columns = (_read_npy(path), []) if path.suffix.lower() == ".npy" else _read_table(path)
        vectors = np.array(vectors, np.float32 if vectors.dtype == np.float32 else np.float64)
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            raise InputError(f"{path}: vector {finite.argmin() + 1} has a value that is NaN or infinite")
        return cls(path, vectors, tuple(name.casefold() for name in columns), fps)

    @property
    def duration(self) -> float:
        return len(self.vectors) / self.fps

    def cut(self, start: float, end: float) -> tuple[Array, Array]:
        first, stop = np.ceil(np.minimum([start * self.fps, end * self.fps], len(self.vectors)) - _ROUNDING).astype(int)
        if stop <= first:
            raise InputError(f"{self.path} has no row from {start:g} to {end:g} s, at {self.fps:g} rows a second")
        return np.arange(first, stop) / self.fps, self.vectors[first:stop]

    def read(self, start: float, end: float) -> NoReturn:
        raise InputError(f"{self.path} is a feature file, and this needs images")


def check_column_order(files: list[FeatureFile]) -> None:
    """Values are taken by position, so files that name the same columns must have them in the same order."""
    first: dict[frozenset[str], FeatureFile] = {}
    for file in files:
        other = first.setdefault(frozenset(file.columns), file)
        if other.columns != file.columns:
            raise InputError(f"{file.path} has its columns in another order than {other.path}")


def _read_npy(path: Path) -> Array:
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # The header's parser raises many types.
        raise InputError(f"cannot read {path} as a .npy file of numbers: {error}") from None
    if values.dtype.kind not in "biuf" or not values.ndim or not values.size:
        raise InputError(f"{path} must hold numbers, one vector a row, not {values.dtype} of shape {values.shape}")
    if values.size > MAX_VALUES:
        raise InputError(f"{path} holds {values.size} values, above the limit of {MAX_VALUES}")
    return values.reshape(len(values), -1)


def _read_table(path: Path) -> tuple[Array, list[str]]:
    text = read_text(path)
    separator = max(_SEPARATORS, key=lambda candidate: _numeric_rows(path, text, candidate))
    vectors: list[Array] = []
    header: list[str] = []
    written: list[tuple[int, str]] = []
    for line, cells in rows(path, text, separator):
        while not cells[-1]:
            cells.pop()
        vector = _numbers(cells)
        if not vectors and _is_heading(cells):
            header = cells
            continue
        if vector is None:
            culprit = next(cell for cell in cells if _numbers([cell]) is None)
            raise InputError(f"{path}, line {line}: {f'{culprit!r} is not a number' if culprit else 'an empty cell'}")
        if vectors and len(vector) != len(vectors[0]):
            raise InputError(f"{path}, line {line}: {len(vector)} values, but the rows above have {len(vectors[0])}")
        vectors.append(vector)
        written.append((line, " ".join(cells)))
    check_decimal_commas(path, written, separator)
    if not vectors:
        raise InputError(f"{path} is neither a clip list (with the columns file and label) nor rows of numbers")
    table = np.array(vectors)
    # pandas and R save the row numbers in a first column without a name.
    if len(header) == table.shape[1] and not header[0] and (np.diff(table[:, 0]) == 1).all():
        return table[:, 1:], header[1:]
    # pandas names unnamed columns 0, 1, 2 and so on.
    numbered = table.shape[1] > 2 and (table[0] == np.arange(table.shape[1])).all() and (table[1:] % 1).any()
    if numbered and not header:
        raise InputError(f"{path} starts with 0, 1, 2...: give these columns names, or save the vectors as .npy")
    return table, header


def _is_heading(cells: list[str]) -> bool:
    """A title or column names, as against a row of numbers with a slip in it."""
    words = sum(_numbers([cell]) is None for cell in cells if cell)
    return 2 * words > len(cells) or (not cells[0] and cells[1:] == [str(index) for index in range(len(cells) - 1)])


def _numeric_rows(path: Path, text: str, separator: str) -> tuple[int, int]:
    """How many rows this separator splits into numbers only, and how many mostly into numbers."""
    sample = [[cell for cell in cells if cell] for _, cells in islice(rows(path, text, separator), _SAMPLE_ROWS)]
    split = [cells for cells in sample if len(cells) > 1]
    return sum(_numbers(cells) is not None for cells in split), sum(not _is_heading(cells) for cells in split)


def _numbers(cells: list[str]) -> Array | None:
    try:
        return np.array([float(cell.replace(",", ".").replace("−", "-")) for cell in cells])
    except ValueError:
        return None
