"""`gwr lessons`."""

import json
from pathlib import Path

import click

from gwr_ros.cli import options
from gwr_ros.cli.editing import lesson_line

_FIELDS = ("id", "label", "source", "start", "end", "seconds", "teacher", "posture", "learnt_at", "has_pictures")


@click.command()
@options.model_option
@click.option("--label", metavar="NAME", callback=options.not_blank, help="Only this action's.")
@options.json_option
def command(model: Path, label: str | None, as_json: bool) -> None:
    """List the lessons, oldest first."""
    from gwr_ros.storage.model import load_recognizer

    lessons = load_recognizer(model, lessons_only=True).lessons(label)
    for lesson in lessons:
        record = {name: getattr(lesson, name) for name in _FIELDS}
        record |= {"start": round(lesson.start, 6), "end": round(lesson.end, 6)}
        click.echo(json.dumps(record) if as_json else lesson_line(lesson))
    if not lessons and not as_json:
        click.echo("There are no such lessons." if label else "There are no lessons yet.", err=True)
