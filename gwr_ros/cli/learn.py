"""`gwr learn`."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwr_ros.cli import options
from gwr_ros.cli.stopping import Stop
from gwr_ros.outputs.text import printable

if TYPE_CHECKING:
    from gwr_ros.pipeline import Pipeline
    from gwr_ros.storage.autosave import Autosave

    Learner = tuple[Pipeline, list[Autosave]]


@click.command(epilog=options.SOURCE_HELP)
@options.sources_argument
@options.model_option
@options.label_option
@options.fps_option
@options.topic_option
@options.set_option
def command(
    sources: Sequence[str],
    model: Path,
    label: str | None,
    fps: float | None,
    topic: str | None,
    assignments: Sequence[str],
) -> None:
    """Learn from videos, bags, cameras or datasets, in one pass.

    Creates the model or continues it. Ctrl-C stops early and keeps what was learnt.
    """
    stop = Stop()
    from gwr_ros.cli.progress import Progress
    from gwr_ros.compiling import announcing_compiles
    from gwr_ros.pipeline import holds_features
    from gwr_ros.sources import open_clips

    clips = open_clips(sources, label=label, fps=fps, topic=topic)
    frames = 0
    with ExitStack() as stack:
        stack.enter_context(announcing_compiles(partial(click.echo, err=True)))
        open_model = _open_for_features if holds_features(clips) else _open_for_images
        pipeline, autosaves = open_model(stack, model, assignments, stop)
        before = dict(pipeline.recognizer.labels)
        untaught = {clip.name: clip.label for clip in clips if clip.label}
        with Progress("Learning", clips, stop) as progress:
            for clip, outcome in progress.through(pipeline.run):
                frames += 1
                if outcome.taught:
                    untaught.pop(clip.name, None)
                for autosave in autosaves:
                    autosave.poll()
    _report(model, frames, before, pipeline.recognizer.labels)
    progress.conclude()
    for name, missed in () if stop.requested else untaught.items():
        click.echo(printable(f"{name} did not teach {missed!r}: nobody was seen acting in it."), err=True)


def _open_for_features(stack: ExitStack, model: Path, assignments: Sequence[str], stop: Stop) -> "Learner":
    from gwr_ros.pipeline import Pipeline
    from gwr_ros.recognition.features import FeatureSettings, warm_up
    from gwr_ros.storage.model import StoredRecognizer

    (overrides,) = options.parse_settings(assignments, FeatureSettings)
    stop.defer()
    stored = stack.enter_context(StoredRecognizer(model, features=True, **overrides))
    stop.unless_stopped(warm_up)
    return Pipeline(stored.recognizer), [stored.autosave]


def _open_for_images(stack: ExitStack, model: Path, assignments: Sequence[str], stop: Stop) -> "Learner":
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.memory.settings import MemorySettings
    from gwr_ros.pipeline import Pipeline
    from gwr_ros.recognition.recognizer import warm_up
    from gwr_ros.recognition.settings import RecognizerSettings
    from gwr_ros.storage.autosave import Autosave
    from gwr_ros.storage.model import StoredRecognizer, memory_folder
    from gwr_ros.teaching.schedule import TeachingSettings

    groups = RecognizerSettings, MemorySettings, TeachingSettings
    overrides, memory_overrides, teaching = options.parse_settings(assignments, *groups)
    stop.defer()
    stored = stack.enter_context(StoredRecognizer(model, **overrides))
    memory = stack.enter_context(EpisodicMemory(memory_folder(model), **memory_overrides))
    stop.unless_stopped(warm_up)
    return Pipeline(stored.recognizer, memory, **teaching), [stored.autosave, Autosave(memory, memory.save)]


def _report(model: Path, frames: int, before: dict[str, float], after: dict[str, float]) -> None:
    taught = {name: seconds - before.get(name, 0) for name, seconds in after.items() if seconds > before.get(name, 0)}
    click.echo(f"Learnt {frames} frames into {model}" + (":" if taught else ", without labels."))
    for name, seconds in taught.items():
        click.echo(f"{seconds:8.1f} s  {printable(name)}")
