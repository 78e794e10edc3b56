"""Write docs/parameters.md and config/gwr_ros.yaml from the settings' declarations."""

import json
from pathlib import Path

from gwr_ros.memory.settings import MemorySettings
from gwr_ros.nodes.settings import CameraSettings, ModelSettings, PlayerSettings, StreamSettings, constraints
from gwr_ros.recognition.features import FeatureSettings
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
PAGE = """# Parameters

Give them as `--ros-args -p name:=value`, or in a copy of `config/gwr_ros.yaml` (`params_file:=`, `--params-file`).
A value out of range stops the node at start, and is refused later. A model keeps the learner's settings that it was
saved with, unless you give others; a *fixed* one cannot change once the model exists.

`learning`, `label_timeout`, `max_age`, `reliability`, `transport` and the player's `rate` can be set while a node runs.
The rest are read when it is configured. `scripts/parameter_reference.py` writes this page.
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
            meaning = entry.description.replace("<", "&lt;") + (" (*fixed*)" if entry.stored else "")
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
