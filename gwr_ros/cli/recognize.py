"""`gwr recognize`."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwr_ros.cli import options
from gwr_ros.errors import ModelError
from gwr_ros.outputs.text import printable, result_json, result_line
from gwr_ros.stopping import Stop

if TYPE_CHECKING:
    from gwr_ros.pipeline import Pipeline


@click.command(epilog=options.SOURCE_HELP)
@options.sources_argument
@options.model_option
@options.json_option
@click.option(
    "--output",
    "-o",
    "outputs",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Also write an annotated video (.mp4, .avi...), a .csv, or a bag of action_label (folder, .mcap, .db3).",
)
@options.overwrite_option
@options.fps_option
@options.topic_option
@options.set_option
def command(
    sources: Sequence[str],
    model: Path,
    as_json: bool,
    outputs: Sequence[Path],
    overwrite: bool,
    fps: float | None,
    topic: str | None,
    assignments: Sequence[str],
) -> None:
    """Label every 10-frame window. The model is not changed."""
    stop = Stop()
    from gwr_ros.cli.progress import Progress
    from gwr_ros.compiling import announcing_compiles
    from gwr_ros.pipeline import holds_features
    from gwr_ros.sources import open_clips

    clips = open_clips(sources, fps=fps, topic=topic)
    options.protect_inputs(outputs, [*sources, *(clip.path for clip in clips)])
    pipeline = _open_model(model, holds_features(clips), assignments)
    describe = result_json if as_json else result_line
    windowless = dict.fromkeys(clip.name for clip in clips)
    with ExitStack() as stack:
        stack.enter_context(announcing_compiles(partial(click.echo, err=True)))
        recorders = []
        for output in outputs:
            from gwr_ros.outputs.recording import record

            recorders.append(stack.enter_context(record(output, overwrite)))
        # On a terminal the results themselves show the progress.
        progress = stack.enter_context(Progress("Recognising", clips, stop, quiet=sys.stdout.isatty()))
        for clip, outcome in progress.through(pipeline.run):
            for recorder in recorders:
                recorder(outcome)
            if outcome.result:
                stop.defer()  # From the first result on, the outputs are worth completing.
                windowless.pop(clip.name, None)
                click.echo(describe(outcome.source, outcome.result))
    progress.conclude()
    for name in () if stop.requested else windowless:
        click.echo(printable(f"{name} gave no result: a window needs 10 frames in a row, 0.9 s."), err=True)


def _open_model(model: Path, features: bool, assignments: Sequence[str]) -> "Pipeline":
    from gwr_ros.pipeline import Pipeline
    from gwr_ros.storage.model import load_recognizer

    if features:
        from gwr_ros.recognition.features import FeatureRecognizer, FeatureSettings

        recognizer = load_recognizer(model, **options.parse_settings(assignments, FeatureSettings)[0])
        if not isinstance(recognizer, FeatureRecognizer):
            raise ModelError(f"{model} has learnt from images, so it cannot take feature files")
    else:
        from gwr_ros.recognition.recognizer import ActionRecognizer
        from gwr_ros.recognition.settings import RecognizerSettings

        recognizer = load_recognizer(model, **options.parse_settings(assignments, RecognizerSettings)[0])
        if not isinstance(recognizer, ActionRecognizer):
            raise ModelError(f"{model} has learnt from feature files, so it cannot take images")
    return Pipeline(recognizer, learn=False)
