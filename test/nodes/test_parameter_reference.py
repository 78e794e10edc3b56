"""The reference page and the YAML file follow from the settings' declarations."""

import runpy
from pathlib import Path


def test_the_committed_files_are_current():
    script = Path(__file__).parents[2] / "scripts" / "parameter_reference.py"
    for path, text in runpy.run_path(str(script))["files"]().items():
        assert path.read_text(encoding="utf-8") == text, f"run {script}"
