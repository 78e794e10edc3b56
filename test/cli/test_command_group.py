import subprocess
import sys

import pytest
from commands import gwr, refusal

from gwr_ros.cli.main import COMMANDS


def test_help_lists_every_command_and_loads_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gwr_ros", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert all(f"\n  {name} " in result.stdout for name in COMMANDS)
    assert "click" in imported
    assert not imported & {"numpy", "numba", "cv2", "av", "rosbags", "rclpy", "matplotlib", "tqdm"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(name):
    assert gwr(name, "--help").startswith("Usage:")


def test_an_unknown_command_gets_one_line():
    assert "No such command" in refusal("lean")
