"""Options that the measuring commands share."""

from pathlib import Path

import click

seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="Decides everything that is random.")
jobs_option = click.option("--jobs", "-j", type=click.IntRange(1, 1024), help="Processes.  [default: one a core]")
scheduler_option = click.option(
    "--dask", "scheduler", metavar="ADDRESS", help="Run on this Dask scheduler; its workers need the same files."
)
output_option = click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="For the JSON and the plots.  [default: a new folder here]",
)
quick_option = click.option("--quick", is_flag=True, help="A small part only: checks that it works, not the figures.")
