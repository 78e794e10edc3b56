"""Make the hierarchy's data files anew: `priors` after a change to vision or the encoder, and then `calibration`."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from gwr_ros.evaluation.datasets import open_dataset
from gwr_ros.evaluation.fitting.calibration import fit_calibration
from gwr_ros.evaluation.fitting.cases import Showing, cases_of
from gwr_ros.evaluation.fitting.priors import fit_priors, grow_g1, see_movements
from gwr_ros.evaluation.splits import cross_validation
from gwr_ros.evaluation.study import Study
from gwr_ros.evaluation.workers import run_all
from gwr_ros.recognition.calibration import CALIBRATION_FILE
from gwr_ros.recognition.priors import PRIORS_FILE
from gwr_ros.threads import limit_threads

_FOLDS, _LEAST_DATASETS = 3, 3


@click.group(help=__doc__)
def main() -> None:
    limit_threads()


@main.command()
def priors() -> None:
    """Draw everyday movement, and derive G1, the projections and the everyday neurons from it."""
    movements = see_movements()
    fit_priors(movements, grow_g1(movements)).save(PRIORS_FILE)


@main.command()
@click.argument("datasets", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--cache", type=click.Path(exists=True, path_type=Path), help="As for `gwr evaluate`.")
def calibration(datasets: tuple[Path, ...], cache: Path | None) -> None:
    """Fit novelty and confidence on labelled DATASETS of different actions."""
    if len(datasets) < _LEAST_DATASETS:
        raise click.UsageError(f"leaving one dataset out takes at least {_LEAST_DATASETS}")
    seen = [list(_showings(dataset, cache)) for dataset in datasets]
    jobs = [partial(cases_of, own, [one for other in seen if other is not own for one in other]) for own in seen]
    fitted = fit_calibration([case for cases in run_all(jobs, "teaching and testing") for case in cases])
    CALIBRATION_FILE.write_text(json.dumps(fitted, indent=1) + "\n")


def _showings(dataset: Path, cache: Path | None) -> Iterator[Showing]:
    clips = open_dataset(dataset)
    study = Study(clips, cross_validation(clips, _FOLDS), cache=cache)
    for number, fold in enumerate(study.folds):
        for clip, take in zip(fold.test, study.takes(fold.test), strict=True):
            percepts = [scene.percepts[0] for scene in take.steps if scene.percepts and scene.percepts[0].attended]
            if any(percept.moving for percept in percepts):
                yield Showing.of(dataset.resolve().name, clip.label or "", clip.subject or "", number, percepts)


if __name__ == "__main__":
    main()
