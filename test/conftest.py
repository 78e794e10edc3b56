"""Fixtures and settings that every test shares."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real videos, skeletons and bags."""
    folder = os.environ.get("GWR_DATA")
    if not folder:
        pytest.skip("set GWR_DATA to the folder that holds weizmann/, bags/ and the other datasets")
    if not Path(folder).is_dir():
        pytest.fail(f"GWR_DATA is {folder}, which is not a folder")
    return Path(folder).resolve()


@pytest.fixture
def ros(tmp_path):
    """A private ROS domain in which to start nodes: see ros_harness.py."""
    pytest.importorskip("rclpy", reason='needs ROS 2: pip install ".[ros]"')
    from ros_harness import Ros

    with Ros(tmp_path / "ros") as harness:
        yield harness
