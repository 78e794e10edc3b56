"""`gwr evaluate`."""

import json
import logging
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gwr_ros import __version__
from gwr_ros.cli.measuring import jobs_option, output_option, scheduler_option, seed_option
from gwr_ros.cli.options import boxes_option, fps_option, json_option, parse_settings, set_option, topic_option
from gwr_ros.errors import InputError
from gwr_ros.evaluation.protocols import PROTOCOLS, Need, Protocol

if TYPE_CHECKING:
    from gwr_ros.evaluation.splits import Fold
    from gwr_ros.evaluation.study import Study
    from gwr_ros.sources import Clip

_EXISTING = click.Path(exists=True, path_type=Path)
_EPILOG = "\b\nProtocols:\n" + "\n".join(f"  {name:12} {protocol.summary}" for name, protocol in PROTOCOLS.items())


@click.command(epilog=_EPILOG)
@click.argument("dataset", type=_EXISTING)
@click.option(
    "--protocol",
    "-p",
    "protocols",
    type=click.Choice([*PROTOCOLS, "all"], case_sensitive=False),
    multiple=True,
    default=["accuracy"],
    metavar="NAME",
    help="What to measure: a protocol below, or all. Repeat it for several.",
)
@click.option("--folds", type=click.IntRange(2), help="Test the subjects in this many groups, not one by one.")
@click.option(
    "--split",
    type=click.Choice(["odd", "kth", "random"], case_sensitive=False),
    help="Odd subjects teach; KTH's official split; five random splits of 16 to 9.",
)
@click.option(
    "--test-subject", "test_subjects", multiple=True, metavar="NAME", help="Test on this subject; repeatable."
)
@click.option("--test", type=_EXISTING, metavar="DATASET", help="Teach all of the first dataset, and test on this one.")
@click.option("--model", type=_EXISTING, metavar="DIR", help="Teach nothing, and test this model on all of DATASET.")
@click.option("--class", "classes", multiple=True, metavar="LABEL", help="Use only this class; repeatable.")
@click.option("--rename", "renames", nargs=2, multiple=True, metavar="OLD NEW", help="Rename a class; repeatable.")
@click.option("--clips-a-class", type=click.IntRange(1), default=1, help="For `few`.")
@click.option("--rooms", type=_EXISTING, metavar="DIR", help="Pictures of empty rooms.  [default: drawn clutter]")
@click.option("--empty", type=_EXISTING, multiple=True, metavar="SOURCE", help="For `nobody`: video without people.")
@click.option("--other", type=_EXISTING, multiple=True, metavar="SOURCE", help="Video of people doing other things.")
@click.option("--other-minutes", type=click.IntRange(1, 24 * 60), default=60, help="--other repeats to fill them.")
@click.option("--sampled", is_flag=True, help="Test only a share of the clips in each turn: quicker, and noisier.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Keep the front end's output here for later runs. It holds pictures of the people.",
)
@click.option("--fitted-without", metavar="NAME", help="Use the calibration that was fitted without this dataset.")
@click.option("--own-boxes", is_flag=True, help="Use the person boxes in the folder boxes/ beside each video.")
@boxes_option
@fps_option
@topic_option
@set_option
@seed_option
@jobs_option
@scheduler_option
@output_option
@json_option
def command(dataset: Path, protocols: tuple[str, ...], **options: Any) -> None:
    """Measure accuracy on a labelled dataset.

    DATASET is a clip list of videos or feature files, or a Weizmann, KTH or UTKinect folder.
    Unless an option says otherwise, each subject is tested on a model that the others taught.
    """
    from gwr_ros.evaluation.plots import save_plot
    from gwr_ros.evaluation.reporting import results_folder, table, write_json
    from gwr_ros.evaluation.splits import subjects_of
    from gwr_ros.evaluation.workers import workers

    study = _study(dataset, options)
    chosen = _protocols(protocols, study)
    untaught = [study.untaught(fold) for fold in study.folds]
    for fold, labels in zip(study.folds, untaught, strict=True):
        if labels:
            tested, missing = ", ".join(subjects_of(fold.test)), ", ".join(labels)
            logging.warning("nobody teaches %s when %s are tested, so those clips count as wrong", missing, tested)
    findings: dict[str, Any] = {}
    record = {
        "version": __version__,
        "dataset": str(dataset),
        "options": options,
        "folds": [
            {"teach": subjects_of(fold.teach), "test": subjects_of(fold.test), "untaught": labels}
            for fold, labels in zip(study.folds, untaught, strict=True)
        ],
        "protocols": findings,
    }
    with workers(options["jobs"], options["scheduler"]):
        folder = results_folder(options["output"], "evaluation")
        for protocol in chosen:
            finding = protocol.run(study)
            findings[protocol.name] = asdict(finding)
            write_json(record, folder / "results.json")
            if finding.plot:
                save_plot(finding.plot, folder / f"{protocol.name}.png")
            if options["as_json"]:
                click.echo(json.dumps({"protocol": protocol.name, "figures": finding.figures}))
            else:
                click.echo(table([protocol.name, "value"], list(finding.figures.items())) + "\n")
    click.echo(f"Results are in {folder}", err=True)


def _study(dataset: Path, options: dict[str, Any]) -> "Study":
    from gwr_ros.evaluation.datasets import open_datasets, open_recordings, room_pictures, stored_model, with_own_boxes
    from gwr_ros.evaluation.splits import Fold
    from gwr_ros.evaluation.study import Study, fitted_without
    from gwr_ros.pipeline import holds_features
    from gwr_ros.recognition.features import FeatureSettings
    from gwr_ros.recognition.settings import RecognizerSettings

    if sum(bool(options[name]) for name in ("folds", "split", "test_subjects", "test", "model")) > 1:
        raise InputError("give only one of --folds, --split, --test-subject, --test and --model")
    if options["boxes"] and options["own_boxes"]:
        raise InputError("give either --boxes or --own-boxes")
    reading = {"fps": options["fps"], "topic": options["topic"]}
    sources = [dataset, options["test"]] if options["test"] else [dataset]
    groups = open_datasets(sources, dict(options["renames"]), options["classes"], boxes=options["boxes"], **reading)
    groups += [open_recordings(options[name], **reading) for name in ("other", "empty")]
    if options["own_boxes"]:
        groups[:-1] = map(with_own_boxes, groups[:-1])
    clips, *tested, other, empty = groups
    features = holds_features([*clips, *chain(*tested), *empty, *other])
    (settings,) = parse_settings(options["assignments"], FeatureSettings if features else RecognizerSettings)
    if settings.setdefault("stride", 1) != 1:
        raise InputError("an evaluation scores every window, so it takes no stride")
    if options["fitted_without"]:
        if features or settings.get("preset") == "paper":
            raise InputError("only the default preset, on video, has a fitted calibration")
        settings["hierarchy"] = fitted_without(options["fitted_without"])
    model = None
    if options["model"]:
        model, clips = stored_model(options["model"], clips)
        folds = [Fold([], [clip for clip in clips if clip.label])]
    else:
        folds = [Fold(clips, [clip for clip in tested[0] if clip.label])] if tested else _folds(clips, options)
    if options["cache"]:
        options["cache"].mkdir(mode=0o700, parents=True, exist_ok=True)
    return Study(
        clips,
        folds,
        settings,
        seed=options["seed"],
        rooms=room_pictures(options["rooms"]),
        empty_clips=empty,
        other_clips=other,
        other_minutes=options["other_minutes"],
        clips_a_class=options["clips_a_class"],
        sampled=options["sampled"],
        cache=options["cache"] and options["cache"].resolve(),
        model=model,
    )


def _folds(clips: list["Clip"], options: dict[str, Any]) -> list["Fold"]:
    from gwr_ros.evaluation import splits
    from gwr_ros.evaluation.datasets import ANONYMOUS_PARTS

    if set(splits.subjects_of(clips)) <= set(ANONYMOUS_PARTS):
        logging.warning("the dataset names no subjects, so the same person may both teach and test")
    if options["test_subjects"]:
        return [splits.hold_out(clips, options["test_subjects"])]
    if options["split"] == "odd":
        return splits.odd_teach(clips)
    if options["split"] == "kth":
        return splits.kth_official(clips)
    if options["split"] == "random":
        return splits.random_splits(clips, options["seed"])
    return splits.cross_validation(clips, options["folds"])


def _protocols(names: tuple[str, ...], study: "Study") -> list[Protocol]:
    """`all` is every protocol that this study has the material for."""
    from gwr_ros.evaluation.splits import subjects_of

    lacking = {
        Need.VIDEO: study.features and "needs video, not feature files",
        Need.OTHER_VIDEO: not study.other_clips and "needs video of other things: give --other SOURCE",
        Need.THREE_SUBJECTS: len(subjects_of(study.clips)) < 3 and "needs three subjects",
        Need.TEACHING: study.model is not None and "teaches models of its own, so it takes no --model",
    }
    obstacles = {name: why for name, p in PROTOCOLS.items() for need, why in lacking.items() if why and need in p.needs}
    for name in names:
        if name in obstacles:
            raise InputError(f"the protocol {name} {obstacles[name]}")
    return [PROTOCOLS[name] for name in PROTOCOLS if name in names or ("all" in names and name not in obstacles)]
