"""Arguments and options that several commands share."""

from pathlib import Path

import click

sources_argument = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
model_option = click.option(
    "--model", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The model folder."
)
label_option = click.option("--label", metavar="NAME", help="The action shown throughout, in place of any other label.")
fps_option = click.option("--fps", type=float, help="The rate of image folders and feature files.  [default: 10]")
topic_option = click.option("--topic", help="The camera to read from a bag that has several.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
