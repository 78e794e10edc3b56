"""`gwr questions`."""

import json
from pathlib import Path

import click

from gwr_ros.cli import options
from gwr_ros.outputs.text import printable

_SHOWN_EXAMPLES = 3


@click.command()
@options.model_option
@options.json_option
def command(model: Path, as_json: bool) -> None:
    """List recurring actions that nobody has named, most useful first.

    `gwr answer` names one.
    """
    from gwr_ros.recognition.recognizer import ActionRecognizer
    from gwr_ros.storage.model import load_recognizer

    recognizer = load_recognizer(model)
    questions = recognizer.questions() if isinstance(recognizer, ActionRecognizer) else []
    for question in questions:
        if as_json:
            examples = [
                {"id": one.id, "source": one.source, "start": round(one.start, 6), "end": round(one.end, 6)}
                for one in question.examples
            ]
            click.echo(json.dumps({"id": question.id, "count": question.count, "examples": examples}))
            continue
        click.echo(f"{question.id}  I have seen this {question.count} times. What is it?")
        for one in question.examples[:_SHOWN_EXAMPLES]:
            click.echo(printable(f"    {one.id}  {one.source}  {one.start:.1f} to {one.end:.1f} s"))
    if not questions and not as_json:
        click.echo("There are no questions: no unknown action has come up twice.", err=True)
