"""`gwr unteach`."""

from collections.abc import Sequence
from pathlib import Path

import click

from gwr_ros.cli import options
from gwr_ros.cli.editing import editing, report


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--last", is_flag=True, help="The latest lesson that a person gave.")
@options.model_option
def command(ids: Sequence[str], last: bool, model: Path) -> None:
    """Remove lessons, as if they had never been given.

    `gwr lessons` shows their ids.
    """
    if bool(ids) == last:
        raise click.UsageError("give either the lessons' ids or --last")
    with editing(model, corrects=True) as recognizer:
        removed = recognizer.unteach(*ids, last=last)
    report("Removed", removed)
