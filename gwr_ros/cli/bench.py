"""`gwr bench`."""

import json
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from gwr_ros.cli.measuring import quick_option
from gwr_ros.cli.options import json_option
from gwr_ros.evaluation import bench

_EXISTING = click.Path(exists=True, path_type=Path)
_EPILOG = "\b\nSections:\n" + "\n".join(f"  {name:9} {summary}" for name, summary in bench.SECTIONS.items())


@click.command(epilog=_EPILOG)
@click.argument("dataset", required=False, type=_EXISTING)
@click.option("--video", type=_EXISTING, metavar="SOURCE", help="Other video, on which the model is timed.")
@click.option(
    "--section",
    "-s",
    "sections",
    type=click.Choice([*bench.SECTIONS, "all"], case_sensitive=False),
    multiple=True,
    default=["pipeline", "networks"],
    metavar="NAME",
    help="What to time: a section below, or all. Repeat it for several.",
)
@quick_option
@json_option
def command(dataset: Path | None, video: Path | None, sections: tuple[str, ...], quick: bool, as_json: bool) -> None:
    """Measure speed, in CPU time on one thread.

    A temporary model learns all of DATASET first. A synthetic actor stands in for a missing DATASET or --video.
    """
    from gwr_ros.evaluation.bench.material import Material
    from gwr_ros.evaluation.bench.timing import machine
    from gwr_ros.evaluation.reporting import table

    with TemporaryDirectory(prefix="gwr-bench-") as scratch:
        material = Material.open(Path(scratch), dataset, video, quick)
        setting = f"{machine()}. Taught {dataset or 'a synthetic actor'}; timed on {video or 'a synthetic actor'}."
        if not as_json:
            click.echo(setting)
        for name in (name for name in bench.SECTIONS if {name, "all"} & set(sections)):
            figures = import_module(f"{bench.__name__}.{name}").measure(material)
            record = {"section": name, "setting": setting, "figures": figures}
            click.echo(json.dumps(record) if as_json else "\n" + table([name, "value"], list(figures.items())))
