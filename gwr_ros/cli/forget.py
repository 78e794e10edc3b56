"""`gwr forget`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwr_ros.cli import options
from gwr_ros.cli.recall import TIME_HELP, since_option, source_option, until_option
from gwr_ros.errors import InputError, ModelError
from gwr_ros.memory.times import CALENDAR, parse_time
from gwr_ros.outputs.text import printable

if TYPE_CHECKING:
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.memory.selection import Selection
    from gwr_ros.storage.model import StoredRecognizer


@click.command(epilog=TIME_HELP)
@options.model_option
@click.option("--label", metavar="NAME", help="This action. If nothing else is given, the recognizer unlearns it too.")
@click.option("--episode", type=int, metavar="ID", help="This episode, as `gwr recall` numbers it.")
@since_option
@until_option
@source_option
def command(
    model: Path, label: str | None, episode: int | None, since: str | None, until: str | None, source: str | None
) -> None:
    """Remove a label, an episode or a time range, pictures included.

    What fits all the given options goes, for good. While a node has the model open, call its `forget` service instead.
    """
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.memory.selection import Selection
    from gwr_ros.storage.model import memory_folder, recognizer_folder

    selection = Selection(label, parse_time(since), parse_time(until), source or None, episode)
    if selection == Selection() or (label is not None and selection.label is None) or source == "":
        raise InputError(
            "say what to forget, with a --label, --episode, --source, --since or --until that is not empty"
        )
    has_recognizer, has_memory = recognizer_folder(model).exists(), memory_folder(model).exists()
    if not has_recognizer and not has_memory:
        raise ModelError(f"there is no model in {model}")
    done = []
    with ExitStack() as stack:
        # Both stores are opened before either is changed, so that a refusal leaves the model as it was.
        memory = stack.enter_context(EpisodicMemory(memory_folder(model))) if has_memory else None
        if has_recognizer and selection.label is not None and selection == Selection(label):
            stored = stack.enter_context(_open_recognizer(model))
            if stored.recognizer.forget(selection.label):
                done.append(f"The recognizer forgot {selection.label!r}.")
        if memory is not None:
            _require_one_clock(memory, selection)
            if forgotten := memory.forget(label, episode, selection.since, selection.until, source):
                done.append(f"The memory forgot {forgotten}.")
    if not done:
        raise InputError("nothing in the model fits, so nothing was forgotten")
    click.echo("\n".join(map(printable, done)))


def _open_recognizer(model: Path) -> "StoredRecognizer":
    from gwr_ros.recognition.features import FeatureRecognizer
    from gwr_ros.storage.model import StoredRecognizer, load_recognizer

    return StoredRecognizer(model, features=isinstance(load_recognizer(model), FeatureRecognizer))


def _require_one_clock(memory: "EpisodicMemory", selection: "Selection") -> None:
    """Every video starts at 0 s, so a time alone would take a piece out of each."""
    from gwr_ros.memory.recall import MAX_EPISODES

    if selection.source or selection.episode_id is not None or (selection.since is None and selection.until is None):
        return
    episodes = memory.recall(None, selection.label, selection.since, selection.until, MAX_EPISODES)
    sources = sorted({episode.source for episode in episodes})
    if len(sources) > 1 and any(episode.start < CALENDAR for episode in episodes):
        named = printable(", ".join(sources[:3])) + (", ..." if len(sources) > 3 else "")
        raise InputError(f"{len(sources)} sources have such times ({named}); choose with --source or --episode")
