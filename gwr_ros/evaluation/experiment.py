"""What an experiment of `gwr reproduce` is given, and what it hands back.

An experiment is a function `run(setup: Setup) -> Report` in a module of `gwr_ros.evaluation.experiments`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gwr_ros.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell = float | int | str | None
"""None where a column has no value."""


@dataclass(frozen=True)
class Setup:
    data: Path | None = None
    """The dataset or video that the user named."""
    seed: int = 0
    quick: bool = False
    """Whether to run on a small part only, to check that the experiment works."""
    epochs: int | None = None
    """Passes over the data for the `paper` preset; None leaves the choice to the experiment."""

    def require_data(self, what: str) -> Path:
        if self.data is None:
            raise InputError(f"this experiment needs DATA: {what}")
        return self.data


@dataclass(frozen=True)
class Row:
    """One measure, with its unit in its name: as published, with the printed algorithm, and with the defaults."""

    measure: str
    published: Cell = None
    paper_preset: Cell = None
    default: Cell = None


@dataclass(frozen=True)
class Report:
    title: str
    rows: Sequence[Row]
    draw: Callable[["Figure"], None]
    """Draws on an empty figure."""
    notes: Sequence[str] = ()
