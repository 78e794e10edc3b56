"""`gwr learn`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwr_ros.cli import options
from gwr_ros.errors import InputError
from gwr_ros.outputs.text import printable
from gwr_ros.stopping import Stop

if TYPE_CHECKING:
    from gwr_ros.pipeline import Outcome, Pipeline
    from gwr_ros.sources import Clip
    from gwr_ros.storage.autosave import Autosave
    from gwr_ros.teaching.lesson import Lesson

    Session = tuple[Pipeline, list[Autosave]]


@click.command(epilog=options.SOURCE_HELP)
@options.sources_argument
@options.model_option
@options.label_option
@click.option("--posture", is_flag=True, help="The lesson is a held pose, not a movement.")
@options.boxes_option
@options.fps_option
@options.topic_option
@options.set_option
def command(
    sources: Sequence[str],
    model: Path,
    label: str | None,
    posture: bool,
    boxes: Path | None,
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
    from gwr_ros.memory.corrections import after_teaching
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.pipeline import holds_features
    from gwr_ros.recognition.recognizer import ActionRecognizer
    from gwr_ros.sources import open_clips

    clips = open_clips(sources, label=label, fps=fps, topic=topic, boxes=boxes)
    frames = 0
    with ExitStack() as stack:
        stack.enter_context(announcing_compiles(partial(click.echo, err=True)))
        open_model = _open_for_features if holds_features(clips) else _open_for_images
        labels = [clip.label for clip in clips if clip.label]
        pipeline, autosaves = open_model(stack, model, assignments, posture, stop, bool(labels))
        recognizer = pipeline.recognizer
        recognizer.require_room(labels)
        before = recognizer.lessons()
        with Progress("Learning", clips, stop) as progress:
            for _ in progress.through(partial(_learn, pipeline)):
                frames += 1
                for autosave in autosaves:
                    autosave.poll()
        pipeline.finish()
        if isinstance(pipeline.memory, EpisodicMemory):
            pipeline.memory.correct(after_teaching(before, recognizer.lessons()))
        if not stop.requested:
            if isinstance(recognizer, ActionRecognizer):
                recognizer.reflect()
            recognizer.settle()
    earlier = {lesson.id for lesson in before}
    _report(model, frames, [lesson for lesson in recognizer.lessons() if lesson.id not in earlier])
    if isinstance(pipeline.memory, EpisodicMemory):
        shown = "; the lessons show people too" * any(lesson.has_pictures for lesson in recognizer.lessons())
        click.echo(printable(f"Note: {pipeline.memory.settings.describe_pictures(model)}{shown}."))
    progress.conclude()


def _learn(pipeline: "Pipeline", clip: "Clip") -> Iterator["Outcome"]:
    yield from (outcome for outcome in pipeline.run(clip) if outcome.step or clip.has_features)
    reports = pipeline.recognizer.take_reports()
    learnt = {report.label for report in reports if report.lesson}
    for report in reports:
        if report.remark and (report.lesson or report.label not in learnt):
            outcome = "taught" if report.lesson else "did not teach"
            click.echo(printable(f"{clip.name} {outcome} {report.label!r}: {report.remark}."), err=True)


def _open_for_features(
    stack: ExitStack, model: Path, assignments: Sequence[str], posture: bool, stop: Stop, labelled: bool
) -> "Session":
    from gwr_ros.pipeline import Pipeline
    from gwr_ros.recognition.features import FeatureSettings, warm_up
    from gwr_ros.storage.model import StoredRecognizer

    (overrides,) = options.parse_settings(assignments, FeatureSettings)
    _refuse_frozen_lessons(overrides, labelled)
    stop.defer()
    stored = stack.enter_context(StoredRecognizer(model, features=True, **overrides))
    stop.unless_stopped(warm_up)
    return Pipeline(stored.recognizer, posture=posture), [stored.autosave]


def _open_for_images(
    stack: ExitStack, model: Path, assignments: Sequence[str], posture: bool, stop: Stop, labelled: bool
) -> "Session":
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.memory.erasure import catch_up
    from gwr_ros.memory.settings import MemorySettings
    from gwr_ros.pipeline import Pipeline
    from gwr_ros.recognition.recognizer import warm_up
    from gwr_ros.recognition.settings import RecognizerSettings
    from gwr_ros.storage.autosave import Autosave
    from gwr_ros.storage.model import StoredRecognizer, memory_folder
    from gwr_ros.teaching.schedule import TeachingSettings

    groups = RecognizerSettings, MemorySettings, TeachingSettings
    overrides, memory_overrides, teaching = options.parse_settings(assignments, *groups)
    _refuse_frozen_lessons(overrides, labelled)
    stop.defer()
    stored = stack.enter_context(StoredRecognizer(model, **overrides))
    memory = stack.enter_context(EpisodicMemory(memory_folder(model), **memory_overrides))
    if not memory.settings.store_pictures:  # A model of format 1 had that switch in its memory alone.
        stored.recognizer.configure(store_pictures=False)
    catch_up(stored)
    stop.unless_stopped(warm_up)
    return Pipeline(stored.recognizer, memory, posture=posture, **teaching), [
        stored.autosave,
        Autosave(memory, memory.save_routinely),
    ]


def _refuse_frozen_lessons(overrides: Mapping[str, object], labelled: bool) -> None:
    """Before the model is opened, which would save the setting."""
    if labelled and overrides.get("freeze"):
        raise InputError("a frozen model takes no lessons: teach first, then freeze it with a source without labels")


def _report(model: Path, frames: int, lessons: Sequence["Lesson"]) -> None:
    taught: dict[str, float] = {}
    for lesson in lessons:
        name = lesson.label + " (self-taught)" * (lesson.teacher == "self")
        taught[name] = taught.get(name, 0) + lesson.seconds
    click.echo(f"Learnt {frames} frames into {model}" + (":" if taught else ", without labels."))
    for name, seconds in taught.items():
        click.echo(f"{seconds:8.1f} s  {printable(name)}")
