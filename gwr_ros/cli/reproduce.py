"""`gwr reproduce`."""

import ast
import json
from dataclasses import asdict, astuple
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from gwr_ros.cli.measuring import jobs_option, output_option, quick_option, scheduler_option, seed_option
from gwr_ros.cli.options import json_option
from gwr_ros.evaluation import experiments
from gwr_ros.evaluation.experiment import Report, Setup

_MODULES = {path.stem.replace("_", "-"): path for path in sorted(Path(experiments.__file__).parent.glob("[a-z]*.py"))}


class _ListsExperiments(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # Importing them for their docstrings would take seconds.
        texts = {name: ast.get_docstring(ast.parse(path.read_bytes())) or "" for name, path in _MODULES.items()}
        with formatter.section("Experiments"):
            formatter.write_dl([(name, text.partition("\n")[0]) for name, text in texts.items()])


@click.command(cls=_ListsExperiments)
@click.argument("name", metavar="NAME", type=click.Choice(list(_MODULES), case_sensitive=False))
@click.argument("data", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--epochs", type=click.IntRange(1, 1000), help="Passes for the paper preset; the paper made 100.")
@quick_option
@seed_option
@jobs_option
@scheduler_option
@output_option
@json_option
def command(name: str, data: Path | None, **options: Any) -> None:
    """Repeat an experiment of the papers.

    Writes a figure, and a table with the published value, the paper preset's and the default's.
    DATA is the dataset or video, for the experiments that need one.
    """
    from gwr_ros.evaluation.plots import save_figure
    from gwr_ros.evaluation.reporting import results_folder, table, write_json
    from gwr_ros.evaluation.workers import workers

    setup = Setup(data, options["seed"], options["quick"], options["epochs"])
    # Made first, so that a folder that cannot be written does not cost a long run.
    named = options["output"] and results_folder(options["output"], name)
    with workers(options["jobs"], options["scheduler"]):
        report: Report = import_module(f"{experiments.__name__}.{_MODULES[name].stem}").run(setup)
    notes = [*report.notes, *["A quick run: these are not the experiment's figures."] * setup.quick]
    rows = table(["measure", "published", "paper preset", "default"], [astuple(row) for row in report.rows])
    text = "\n\n".join([report.title, rows, *notes])
    record = {"experiment": name, "title": report.title, "rows": [asdict(row) for row in report.rows], "notes": notes}
    click.echo(json.dumps(record, default=float) if options["as_json"] else text)
    folder = named or results_folder(None, name)
    (folder / f"{name}.md").write_text(text + "\n", encoding="utf-8")
    write_json(record, folder / f"{name}.json")
    save_figure(report.draw, folder / f"{name}.png")
    click.echo(f"Results are in {folder}", err=True)
