"""Clocks. All but start-up is CPU time, which other programs disturb least."""

import platform
from collections.abc import Callable, Iterable
from pathlib import Path
from time import process_time

import cv2
import numba
import numpy as np

REPEATS = 3
Figures = dict[str, float | int]


def cpu_seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def best_seconds(work: Callable[[], object]) -> float:
    return min(cpu_seconds(work) for _ in range(REPEATS))


def exhaust(items: Iterable[object]) -> int:
    """Run a generator to its end, and count what it yields."""
    return sum(1 for _ in items)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    cpu = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine())
    return (
        f"{cpu}, one thread; Python {platform.python_version()}, NumPy {np.__version__}, "
        f"numba {numba.__version__}, OpenCV {cv2.__version__}"
    )
