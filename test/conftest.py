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
