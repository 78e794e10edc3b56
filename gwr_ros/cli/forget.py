"""`gwr forget`."""

from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwr_ros.cli import options
from gwr_ros.cli.recall import TIME_HELP, since_option, source_option, until_option
from gwr_ros.errors import InputError, ModelError
from gwr_ros.memory.episodes import listed
from gwr_ros.memory.times import CALENDAR, parse_range
from gwr_ros.outputs.text import printable

if TYPE_CHECKING:
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.memory.erasure import Erasure
    from gwr_ros.memory.selection import Selection
    from gwr_ros.storage.model import Recognizer


@click.command(epilog=TIME_HELP)
@options.model_option
@click.option("--label", metavar="NAME", help="This action. If nothing else is given, the recognizer unlearns it too.")
@click.option("--episode", type=int, metavar="ID", help="This episode, as `gwr recall` numbers it.")
@since_option
@until_option
@source_option
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
def command(
    model: Path,
    label: str | None,
    episode: int | None,
    since: str | None,
    until: str | None,
    source: str | None,
    dry_run: bool,
) -> None:
    """Remove a label, an episode, a source or a time range, pictures included.

    What fits all the given options goes, for good. While a node has the model open, call its `forget` service instead.
    """
    from gwr_ros.memory.selection import Selection
    from gwr_ros.storage.model import memory_folder, recognizer_folder

    first, last, by_clock = parse_range(since, until)
    selection = Selection(label, first, last, source, episode, by_clock)
    if selection == Selection() or (label is not None and selection.label is None) or source == "":
        raise InputError(
            "say what to forget, with a --label, --episode, --source, --since or --until that is not empty"
        )
    if not recognizer_folder(model).exists() and not memory_folder(model).exists():
        raise ModelError(f"there is no model in {model}")
    erasure = (_preview if dry_run else _erase)(model.expanduser(), selection)
    for sentence in erasure.sentences():
        click.echo(printable(f"{sentence[0].upper()}{sentence[1:]}."))
    if erasure.pending:
        raise ModelError("the rest goes when a node or `gwr forget` next opens the model")


def _preview(model: Path, selection: "Selection") -> "Erasure":
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.memory.erasure import preview
    from gwr_ros.storage.model import load_recognizer, memory_folder, recognizer_folder

    recognizer = load_recognizer(model, lessons_only=True) if recognizer_folder(model).exists() else None
    memory = EpisodicMemory(memory_folder(model), read_only=True)
    return preview(recognizer, memory, _unambiguous(selection, recognizer, memory))


def _erase(model: Path, selection: "Selection") -> "Erasure":
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.memory.erasure import catch_up, erase
    from gwr_ros.storage.files import UnwritableError
    from gwr_ros.storage.model import StoredRecognizer, memory_folder, recognizer_folder

    with ExitStack() as stack:
        # Both stores are opened before either is changed, so that a refusal leaves the model as it was.
        stored = memory = None
        if memory_folder(model).exists():
            memory = stack.enter_context(EpisodicMemory(memory_folder(model)))
        if recognizer_folder(model).exists():
            stored = stack.enter_context(StoredRecognizer(model, features=None, deferred=True))
            catch_up(stored)
        erasure = erase(model, stored, memory, _unambiguous(selection, stored.recognizer if stored else None, memory))
        if stored:
            stored.recognizer.settle()
        with suppress(UnwritableError):  # the answer names it
            stack.close()
    return erasure


def _unambiguous(
    selection: "Selection", recognizer: "Recognizer | None", memory: "EpisodicMemory | None"
) -> "Selection":
    if selection.source is not None:
        known = {lesson.source for lesson in recognizer.lessons()} if recognizer else set()
        selection = replace(
            selection, source=_one_source(selection.source, known | (memory.sources() if memory else set()))
        )
    if memory is not None and selection.episode_id is None:
        _require_one_clock(memory, selection)
    return selection


def _one_source(name: str, known: Collection[str]) -> str:
    """The source of that very name, or else that file under another path, or else the only one that ends in it."""
    from gwr_ros.memory.selection import sources_called

    if name in known:
        return name
    same_file = {source for source in known if Path(source).resolve() == Path(name).resolve()}
    found = sorted(same_file or sources_called(name, known))
    if len(found) > 1:
        raise InputError(f"{len(found)} sources are called {name} ({listed(found, 3)}); give the whole name of one")
    return found[0] if found else name


def _require_one_clock(memory: "EpisodicMemory", selection: "Selection") -> None:
    """Every video starts at 0 s, so seconds alone would take a piece out of each; and all dates lie after them."""
    from gwr_ros.memory.recall import MAX_EPISODES

    seconds = [time for time in (selection.since, selection.until) if time is not None and time <= CALENDAR]
    if not seconds or selection.time_of_day:
        return
    episodes = memory.recall(None, selection.label, selection.since, selection.until, MAX_EPISODES, selection.source)
    sources = sorted({episode.source for episode in episodes})
    if len(sources) > 1:
        raise InputError(
            f"{len(sources)} sources have such times ({listed(sources, 3)}); choose with --source or --episode"
        )
    if max(seconds) > 0 and any(episode.start > CALENDAR for episode in episodes):
        raise InputError(
            f"{sources[0]} is stamped with dates, which all lie after {max(seconds):g} s; give a date or an age"
        )
