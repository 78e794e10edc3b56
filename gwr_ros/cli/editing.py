"""What the commands that change lessons share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwr_ros.errors import ModelError
from gwr_ros.outputs.text import printable

if TYPE_CHECKING:
    from gwr_ros.storage.model import Recognizer
    from gwr_ros.teaching.lesson import Lesson


@contextmanager
def editing(
    model: Path, service: str = "edit_lessons", features: bool | None = None, corrects: bool = False
) -> Iterator["Recognizer"]:
    """The change is saved before the networks are derived, so that stopping the command then loses nothing.

    If it `corrects` lessons, the actions that the memory has of them follow.
    """
    from gwr_ros.compiling import announcing_compiles
    from gwr_ros.memory.corrections import after_edit
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.storage.files import BusyError
    from gwr_ros.storage.model import StoredRecognizer, memory_folder

    try:
        stored = StoredRecognizer(model, features=features, deferred=True)
    except BusyError:
        raise ModelError(f"{model} already has a writer; if that is a node, call its `{service}` service") from None
    with stored, announcing_compiles(partial(click.echo, err=True)):
        before = stored.recognizer.lessons()
        yield stored.recognizer
        stored.save()
        if corrects and memory_folder(model).exists():
            try:
                with EpisodicMemory(memory_folder(model)) as memory:
                    memory.correct(after_edit(before, stored.recognizer.lessons()))
            except ModelError as error:
                click.echo(printable(f"The memory's actions keep their old names: {error}"), err=True)
        stored.recognizer.settle()


def lesson_line(lesson: "Lesson") -> str:
    where = f"{lesson.source}  {lesson.start:.1f} to {lesson.end:.1f} s" if lesson.recording else "from format 1"
    marks = ["self-taught"] * (lesson.teacher == "self") + ["posture"] * lesson.posture
    marks += ["with pictures"] * lesson.has_pictures
    return printable(f"{lesson.id}  {lesson.seconds:6.1f} s  {lesson.label}  ({', '.join([where.strip(), *marks])})")


def report(verb: str, lessons: Sequence["Lesson"]) -> None:
    click.echo(f"{verb} {len(lessons)} lesson{'' if len(lessons) == 1 else 's'}{':' if lessons else '.'}")
    for lesson in lessons:
        click.echo(lesson_line(lesson))
