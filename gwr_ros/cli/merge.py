"""`gwr merge`."""

from collections.abc import Sequence
from pathlib import Path

import click

from gwr_ros.cli import options
from gwr_ros.cli.editing import editing, report


@click.command()
@click.argument("others", metavar="OTHER_MODEL...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.model_option
def command(others: Sequence[Path], model: Path) -> None:
    """Add other models' lessons to this one, which is made if need be.

    Doing it twice changes nothing. The other models are only read.
    """
    from gwr_ros.recognition.features import FeatureRecognizer
    from gwr_ros.storage.model import load_recognizer, recognizer_folder

    donors = [load_recognizer(other, lessons_only=True) for other in others]
    features = None if recognizer_folder(model).exists() else isinstance(donors[0], FeatureRecognizer)
    with editing(model, features=features) as recognizer:
        added = recognizer.merge(*donors)
    report("Added", added)
