"""Write docs/parameters.md and config/gwr_ros.yaml from the settings' declarations."""

import json
from pathlib import Path

from gwr_ros.memory.settings import MemorySettings
from gwr_ros.nodes.settings import CameraSettings, ModelSettings, PlayerSettings, StreamSettings, constraints
from gwr_ros.recognition.features import FeatureSettings
from gwr_ros.recognition.online import LIVE_SETTINGS
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.settings import Declaration, Settings
from gwr_ros.viewer.settings import ViewerSettings

ROOT = Path(__file__).resolve().parents[1]
NODES: dict[str, tuple[type[Settings], ...]] = {
    "recognizer": (ModelSettings, StreamSettings, CameraSettings, RecognizerSettings),
    "episodic_memory": (ModelSettings, MemorySettings),
    "feature_recognizer": (ModelSettings, StreamSettings, FeatureSettings),
    "player": (PlayerSettings,),
    "viewer": (ViewerSettings,),
}
LIVE = {*StreamSettings.declarations(), *CameraSettings.declarations(), *LIVE_SETTINGS, "rate"}
PAGE = """# Parameters

Give them as `--ros-args -p name:=value`, or in a copy of `config/gwr_ros.yaml` (`params_file:=`, `--params-file`).
A value out of range stops the node at start, and is refused later. A model keeps the learner's settings that it was
saved with, unless you give others; but a file does not
[switch learning or pictures back on](ros.md#switch-learning-or-pictures-off).

A *live* parameter can be set while the node runs, and a *fixed* one cannot change once the model exists. The rest are
read when the node is configured. `scripts/parameter_reference.py` writes this page.
"""
YAML = """# Every parameter with its default. Uncomment only what you change: a model keeps its own settings.
# scripts/parameter_reference.py writes this file.
"""


def declarations(node: str) -> dict[str, Declaration]:
    return {name: entry for group in NODES[node] for name, entry in group.declarations().items()}


def page() -> str:
    lines = [PAGE]
    for node in NODES:
        lines += [f"## `{node}`\n", "| Name | Default | Values | Meaning |", "|---|---|---|---|"]
        for name, entry in declarations(node).items():
            mark = " (*fixed*)" if entry.stored else " (*live*)" if name in LIVE else ""
            meaning = entry.description.replace("<", "&lt;").removesuffix(".") + mark
            lines.append(f"| `{name}` | `{json.dumps(entry.default)}` | {constraints(entry)} | {meaning} |")
        lines.append("")
    return "\n".join(lines)


def yaml() -> str:
    lines = [YAML]
    for node in NODES:
        lines += [f"/**/{node}:", "  ros__parameters: {"]
        for name, entry in declarations(node).items():
            lines += [f"    # {name}: {json.dumps(entry.default)},  # {entry.description}"]
        lines.append("  }\n")
    return "\n".join(lines)


def files() -> dict[Path, str]:
    return {ROOT / "docs" / "parameters.md": page(), ROOT / "config" / "gwr_ros.yaml": yaml()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
