"""Arguments and options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from gwr_ros.errors import InputError
from gwr_ros.labels import clean_label
from gwr_ros.settings import Settings


def not_blank(context: click.Context, parameter: click.Parameter, text: str | None) -> str | None:
    """An unset shell variable must not turn a lesson into unlabelled learning."""
    if text is not None and clean_label(text) is None:
        raise click.BadParameter("it is empty")
    return text


def _default_model() -> Path:
    from gwr_ros.storage.model import default_model

    return default_model()


SOURCE_HELP = (
    "A SOURCE is a video file, a folder of images, a camera index, a ROS 1 or ROS 2 bag, a dataset folder, "
    "a clip list (CSV with the columns file,label) or a feature file (.npy or CSV)."
)
sources_argument = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
model_option = click.option(
    "--model",
    default=_default_model,
    show_default="$ROS_HOME/gwr_ros, as for the nodes",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The model folder.",
)
label_option = click.option(
    "--label", metavar="NAME", callback=not_blank, help="The action shown throughout, in place of any other label."
)
boxes_option = click.option(
    "--boxes",
    type=click.Path(exists=True, path_type=Path),
    metavar="FILE",
    help="Person boxes in MOTChallenge's text form, or a folder with such a file for each video.",
)
fps_option = click.option("--fps", type=float, help="The rate of image folders and feature files.  [default: 10]")
topic_option = click.option("--topic", help="The camera to read from a bag that has several.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace an output file that exists.")
set_option = click.option(
    "--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Change a setting, such as stride=5. Repeatable."
)


def parse_settings(assignments: Iterable[str], *groups: type[Settings]) -> list[dict[str, Any]]:
    """What `--set` gave for each group, checked against its declarations."""
    declared = {name: declaration for group in groups for name, declaration in group.declarations().items()}
    values = {}
    for assignment in assignments:
        name, _, text = (part.strip() for part in assignment.partition("="))
        name = name.replace("-", "_")
        if name not in declared:
            raise InputError(f"there is no setting {name!r} here; choose from {', '.join(sorted(declared))}")
        try:
            values[name] = click.types.convert_type(type(declared[name].default))(text)
        except click.BadParameter as error:
            raise InputError(f"{name}: {error.message}") from None
        declared[name].check(name, values[name])
    return [{name: value for name, value in values.items() if name in group.declarations()} for group in groups]


def protect_inputs(outputs: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    """Not even --overwrite lets an output replace a source."""
    for output in outputs:
        if output.exists() and any(path and Path(path).exists() and output.samefile(path) for path in inputs):
            raise InputError(f"{output} is one of the sources; choose another name for the output")
