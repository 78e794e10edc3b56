"""`gwr recognize`."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwr_ros.cli import options
from gwr_ros.errors import InputError, ModelError
from gwr_ros.outputs.text import printable, record_line
from gwr_ros.stopping import Stop

if TYPE_CHECKING:
    from gwr_ros.pipeline import Outcome, Pipeline
    from gwr_ros.sources import Clip


@click.command(epilog=options.SOURCE_HELP)
@options.sources_argument
@options.model_option
@options.json_option
@click.option("--tracks", is_flag=True, help="A line for each person in each window, not only for the main actor.")
@click.option("--events", is_flag=True, help="A line for each doing of a taught action, in place of windows.")
@click.option(
    "--output",
    "-o",
    "outputs",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Also write an annotated video (.mp4, .avi...), the lines as a .csv, or a bag (folder, .mcap, .db3).",
)
@options.overwrite_option
@options.boxes_option
@options.fps_option
@options.topic_option
@options.set_option
def command(
    sources: Sequence[str],
    model: Path,
    as_json: bool,
    tracks: bool,
    events: bool,
    outputs: Sequence[Path],
    overwrite: bool,
    boxes: Path | None,
    fps: float | None,
    topic: str | None,
    assignments: Sequence[str],
) -> None:
    """Label every 10-frame window, or list the events. The model is not changed."""
    stop = Stop()
    from gwr_ros.cli.progress import Progress
    from gwr_ros.compiling import announcing_compiles
    from gwr_ros.outputs.recording import record
    from gwr_ros.outputs.rows import EventRows, Rows, TrackRows, WindowRows
    from gwr_ros.outputs.video_writer import CODECS
    from gwr_ros.pipeline import holds_features
    from gwr_ros.sources import open_clips

    clips = open_clips(sources, boxes=boxes, fps=fps, topic=topic)
    options.protect_inputs(outputs, [*sources, *(path for clip in clips for path in (clip.path, clip.boxes))])
    features = holds_features(clips)
    for video in (output for output in outputs if features and output.suffix.lower() in CODECS):
        raise InputError(f"feature files have no pictures for {video}; write a .csv or a bag")
    rows: Rows = EventRows() if events else TrackRows() if tracks else WindowRows()
    windowless = dict.fromkeys(clip.name for clip in clips)
    with ExitStack() as stack:
        stack.enter_context(announcing_compiles(partial(click.echo, err=True)))
        pipeline = _open_model(model, features, assignments)
        recorders = [stack.enter_context(record(output, rows.columns, overwrite)) for output in outputs]
        # On a terminal the windows themselves show the progress.
        progress = stack.enter_context(Progress("Recognising", clips, stop, quiet=sys.stdout.isatty() and not events))
        for clip, outcome in _with_every_end(progress.through(pipeline.run), pipeline):
            if outcome.result:
                stop.defer()  # From the first result on, the outputs are worth completing.
                windowless.pop(clip.name, None)
            lines = rows.of(outcome)
            for recorder in recorders:
                recorder(outcome, lines)
            for line in lines:
                click.echo(json.dumps(line) if as_json else record_line(line, with_track=tracks or events))
    progress.conclude()
    for name in () if stop.requested else windowless:
        click.echo(printable(f"{name} gave no result: a window needs 10 frames in a row, 0.9 s."), err=True)


def _with_every_end(
    run: Iterable[tuple["Clip", "Outcome"]], pipeline: "Pipeline"
) -> Iterator[tuple["Clip", "Outcome"]]:
    """A clip that a signal or damage cuts short gives no outcome that ends its events, so this adds one."""
    lasting: set[int] = set()
    latest: tuple[Clip, Outcome] | None = None
    for item in chain(run, [None]):
        if lasting and latest and (item is None or item[0] is not latest[0]):
            ended = tuple(event for event in pipeline.recognizer.events if event.id in lasting)
            yield latest[0], replace(latest[1], result=None, step=None, events=ended)
            lasting.clear()
        if item is not None:
            for event in item[1].events:
                lasting ^= {event.id}
            yield (latest := item)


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
