"""Wall time from starting a command to its first line of results."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from time import perf_counter

from gwr_ros.errors import GwrError
from gwr_ros.evaluation.bench.inputs import write_video
from gwr_ros.evaluation.bench.material import Material
from gwr_ros.evaluation.bench.timing import REPEATS, Figures


def measure(material: Material) -> Figures:
    recognize = ["recognize", str(write_video(material)), "--model", str(material.model), "--json"]
    figures: Figures = {
        "gwr --help, s": min(_first_line(["--help"]) for _ in range(REPEATS)),
        "gwr recognize to its first result, s": min(_first_line(recognize) for _ in range(REPEATS)),
    }
    if not material.quick:
        learn = ["learn", recognize[1], "--label", "new", "--model", str(material.fresh_folder())]
        for name, arguments in (("recognize to its first result", recognize), ("learn on a 2 s clip", learn)):
            uncompiled = {"NUMBA_CACHE_DIR": str(material.fresh_folder())}
            figures[f"gwr {name}, nothing compiled yet, s"] = _first_line(arguments, uncompiled)
    return figures


def _first_line(arguments: Sequence[str], variables: Mapping[str, str] | None = None) -> float:
    start = perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "gwr_ros", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **(variables or {})},
    ) as process:
        assert process.stdout
        process.stdout.readline()
        elapsed = perf_counter() - start
        errors = process.communicate()[1]
    if process.returncode:
        raise GwrError(f"gwr {arguments[0]} failed: {errors.strip()}")
    return elapsed
