"""`gwr info`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from gwr_ros.cli import options
from gwr_ros.outputs.text import printable


@click.command()
@options.model_option
@options.json_option
def command(model: Path, as_json: bool) -> None:
    """Show what a model has learnt and remembers."""
    contents = _contents(model)
    click.echo(json.dumps(contents) if as_json else "\n".join(map(printable, _lines(contents))))


def _contents(model: Path) -> dict[str, Any]:
    from gwr_ros.storage.model import load_recognizer, memory_folder, recognizer_folder

    contents: dict[str, Any] = {"model": str(model)}
    # The two stores may live on different machines.
    if recognizer_folder(model).exists() or not memory_folder(model).exists():
        recognizer = load_recognizer(model)
        contents["labels"] = {label: round(seconds, 1) for label, seconds in recognizer.labels.items()}
        lessons = recognizer.lessons()
        contents["lessons"] = len(lessons)
        contents["lessons_with_pictures"] = sum(lesson.has_pictures for lesson in lessons)
        contents["layers"] = recognizer.layer_sizes
        contents["settings"] = asdict(recognizer.settings)
    if memory_folder(model).exists():
        from gwr_ros.memory.episodic_memory import EpisodicMemory

        with EpisodicMemory(memory_folder(model), read_only=True) as memory:
            contents["memory"] = asdict(memory.summary())
    return contents


def _lines(contents: dict[str, Any]) -> list[str]:
    lines = [f"Model: {contents['model']}"]
    if "labels" in contents:
        lines.append(f"Actions taught: {len(contents['labels'])}")
        lines += [f"{seconds:8.1f} s  {label}" for label, seconds in contents["labels"].items()]
        lines.append(f"Lessons: {contents['lessons']}, {contents['lessons_with_pictures']} with pictures of people")
        lines.append("Neurons: " + ", ".join(f"{layer} {size}" for layer, size in contents["layers"].items()))
        lines.append("Settings: " + ", ".join(f"{name}={value}" for name, value in contents["settings"].items()))
    if memory := contents.get("memory"):
        lines.append(
            f"Memory: {memory['episodes']} episodes, {memory['seconds']:.0f} s, {memory['moments']} key frames, "
            f"{memory['disk_bytes'] / 1e6:.1f} MB, {memory['fullness']:.0%} of its budget"
        )
        lines += [memory["notice"]] if memory["notice"] else []
    return lines
