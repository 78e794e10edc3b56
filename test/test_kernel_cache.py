"""After an update no stale machine code runs, and nothing is compiled again without need."""

import importlib
import sys

import pytest

SHARED = """
from typing import NamedTuple
import numpy as np
from gwr_ros.kernel import inlined

GAIN = 2
OFFSET = 100
TABLE = np.array([1000, 0])
UNUSED = 7

class Pair(NamedTuple):
    left: int
    right: int

@inlined
def scaled(value):
    return value * GAIN
"""
KERNELS = """
from gwr_ros.kernel import kernel
from updated import shared
from updated.shared import TABLE, scaled

@kernel
def compute(pair):
    return scaled(pair.left) + shared.OFFSET + TABLE[0]
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports the package afresh, with one text replaced. Gives the result, and whether it had to compile."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "updated").mkdir()

    def start(old="", new=""):
        for name, text in {"__init__": "", "shared": SHARED, "kernels": KERNELS}.items():
            (tmp_path / "updated" / f"{name}.py").write_text(text.replace(old, new))
        importlib.invalidate_caches()
        kernels = importlib.import_module("updated.kernels")
        try:
            return kernels.compute(kernels.shared.Pair(3, 4)), bool(kernels.compute.stats.cache_misses)
        finally:
            for name in ("updated", "updated.shared", "updated.kernels"):
                del sys.modules[name]

    return start


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("GAIN = 2", "GAIN = 3", 1109),
        ("value * GAIN", "value - GAIN", 1101),
        ("OFFSET = 100", "OFFSET = 200", 1206),
        ("[1000, 0]", "[2000, 0]", 2106),
        ("left: int\n    right: int", "right: int\n    left: int", 1108),
    ],
)
def test_a_change_in_another_file_takes_effect(start, old, new, expected):
    assert start() == (1106, True)
    assert start(old, new) == (expected, True)


def test_other_changes_compile_nothing(start):
    start()
    assert start("UNUSED = 7", "UNUSED = 8") == (1106, False)
    assert start("@kernel", "# A comment moves the kernel down.\n@kernel") == (1106, False)


def test_a_cut_file_is_compiled_again(start, tmp_path):
    start()
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:1000])
    assert start() == (1106, True)
    assert start() == (1106, False)
