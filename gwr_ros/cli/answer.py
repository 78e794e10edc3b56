"""`gwr answer`."""

from collections.abc import Sequence
from pathlib import Path

import click

from gwr_ros.cli import options
from gwr_ros.cli.editing import editing, report
from gwr_ros.errors import InputError


@click.command()
@click.argument("question", metavar="ID")
@click.argument("name", required=False, callback=options.not_blank)
@click.option("--ignore", is_flag=True, help="It is nothing to report; do not ask again.")
@click.option("--without", multiple=True, metavar="ID", help="An example that does not belong. Repeatable.")
@options.model_option
def command(question: str, name: str | None, ignore: bool, without: Sequence[str], model: Path) -> None:
    """Teach all examples of a question that `gwr questions` lists."""
    from gwr_ros.recognition.recognizer import ActionRecognizer

    if (name is None) != ignore:
        raise click.UsageError("give either a NAME or --ignore")
    with editing(model, "answer") as recognizer:
        if not isinstance(recognizer, ActionRecognizer):
            raise InputError("a model of feature vectors asks no questions")
        recognizer.settle()
        lessons = recognizer.answer(question, name, ignore, without)
        recognizer.reflect()
    if ignore:
        click.echo("Filed it as nothing to report.")
    else:
        report("Learnt", lessons)
