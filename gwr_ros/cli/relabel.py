"""`gwr relabel`."""

from pathlib import Path

import click

from gwr_ros.cli import options
from gwr_ros.cli.editing import editing, report


@click.command()
@click.argument("new", callback=options.not_blank)
@click.option("--lesson", metavar="ID", help="This lesson, as `gwr lessons` shows it.")
@click.option("--label", metavar="OLD", callback=options.not_blank, help="All lessons of this action.")
@options.model_option
def command(new: str, lesson: str | None, label: str | None, model: Path) -> None:
    """Move a lesson, or all of a label, to the name NEW, which may exist."""
    if (lesson is None) == (label is None):
        raise click.UsageError("give either --lesson or --label")
    with editing(model, corrects=True) as recognizer:
        moved = recognizer.relabel(new, lesson, label)
    report("Moved", moved)
