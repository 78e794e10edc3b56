"""What a protocol finds: figures for the table, and the data of its plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gwr_ros.evaluation.experiment import Cell


@dataclass(frozen=True)
class Curves:
    x_name: str
    y_name: str
    x: Sequence[float]
    series: Mapping[str, Sequence[float | None]]


@dataclass(frozen=True)
class Confusion:
    classes: Sequence[str]
    counts: Sequence[Sequence[int]]
    """As `scores.confusion` gives them."""


@dataclass(frozen=True)
class Finding:
    figures: Mapping[str, Cell]
    plot: Curves | Confusion | None = None
