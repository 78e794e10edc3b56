"""`gwr rebuild`."""

from pathlib import Path

import click

from gwr_ros.cli import options
from gwr_ros.cli.editing import editing


@click.command()
@options.model_option
def command(model: Path) -> None:
    """Derive the networks anew from the lessons."""
    with editing(model) as recognizer:
        recognizer.rebuild()
    click.echo(f"Derived the networks from {len(recognizer.lessons())} lessons of {len(recognizer.labels)} actions.")
