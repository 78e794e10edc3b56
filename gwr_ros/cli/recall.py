"""`gwr recall`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwr_ros.cli import options
from gwr_ros.errors import InputError, ModelError
from gwr_ros.labels import label_key
from gwr_ros.memory.episodes import Episode
from gwr_ros.memory.times import format_span, format_time, parse_time
from gwr_ros.outputs.staging import staged
from gwr_ros.outputs.text import printable

if TYPE_CHECKING:
    from PIL.Image import Image

    from gwr_ros.memory.episodic_memory import EpisodicMemory

TIME_HELP = 'A TIME is seconds (12.5), a local date ("2026-05-01 14:30") or an age ("10m ago"; s, m, h or d).'
since_option = click.option("--since", metavar="TIME", help="From this time on.")
until_option = click.option("--until", metavar="TIME", help="Up to this time.")
source_option = click.option("--source", metavar="NAME", help="Only from this file or topic.")
_SHOWN_ACTIONS = 10


@click.command(epilog=TIME_HELP)
@click.argument("image", required=False, type=click.Path(path_type=Path))
@options.model_option
@click.option("--label", metavar="NAME", help="Only where this action was taught or recognised.")
@since_option
@until_option
@source_option
@click.option("--max-episodes", "-n", default=5, help="List at most so many.")
@click.option("--episode", type=int, metavar="ID", help="Replay this episode, from --since on, instead of searching.")
@click.option("--sheet", type=click.Path(path_type=Path), metavar="FILE", help="Write a contact sheet (.png or .jpg).")
@options.overwrite_option
@options.json_option
def command(
    image: Path | None,
    model: Path,
    label: str | None,
    since: str | None,
    until: str | None,
    source: str | None,
    max_episodes: int,
    episode: int | None,
    sheet: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """List the episodes that look like IMAGE, or the newest."""
    from gwr_ros.memory.recall import FITS
    from gwr_ros.memory.selection import Selection
    from gwr_ros.sources.image_files import read_image

    selection = Selection(label, parse_time(since), parse_time(until), source)
    if episode is not None and (image or label or source):
        raise InputError("--episode replays one episode; it takes no IMAGE, --label or --source")
    if sheet and sheet.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"a contact sheet is a .png or .jpg file, not {sheet.name}")
    options.protect_inputs([sheet] if sheet else [], [image])
    cue = read_image(image) if image else None
    memory = _open(model)
    if episode is not None:
        _replay(memory, episode, selection.since, selection.last, as_json, sheet, overwrite)
        return
    episodes = memory.recall(cue, label, selection.since, selection.until, max_episodes, source)
    if sheet and episodes:
        from gwr_ros.memory.contact_sheet import MAX_ROWS, draw_sheet, strip_of

        strips = [strip_of(memory, found, selection, cue is not None) for found in episodes[:MAX_ROWS]]
        _write(draw_sheet(strips, cue), sheet, overwrite)
    for found in episodes:
        click.echo(_json(found) if as_json else _text(found, selection.label, cue is not None))
    if not episodes:
        click.echo(printable(_why_none(memory, selection.label)), err=True)
    elif episodes[0].score < FITS:
        click.echo(f"Nothing remembered looks like this image: every score is below {FITS}.", err=True)


def _open(model: Path) -> "EpisodicMemory":
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.storage.model import memory_folder, recognizer_folder

    if not memory_folder(model).exists() and not recognizer_folder(model).exists():
        raise ModelError(f"there is no model in {model}; `gwr learn` or `gwr run` makes one")
    return EpisodicMemory(memory_folder(model), read_only=True)


def _replay(
    memory: "EpisodicMemory",
    episode: int,
    since: float | None,
    until: float,
    as_json: bool,
    sheet: Path | None,
    overwrite: bool,
) -> None:
    replay = memory.replay(episode, since, until=until)
    title, moments = printable(replay.episode.title()), replay.moments
    if sheet:
        from gwr_ros.memory.contact_sheet import COLUMNS, Strip, draw_sheet

        rows = range(0, max(len(moments), 1), COLUMNS)
        _write(
            draw_sheet([Strip("" if row else title, moments[row : row + COLUMNS]) for row in rows]), sheet, overwrite
        )
    if not as_json:
        click.echo(title)
    for moment in moments:
        record = json.dumps({"id": episode, "stamp": round(moment.stamp, 6), "action": moment.action})
        click.echo(record if as_json else printable(f"    {format_time(moment.stamp)}  {moment.action or ''}".rstrip()))


def _write(picture: "Image", path: Path, overwrite: bool) -> None:
    with staged(path, overwrite) as target:
        # It shows people, as the memory does.
        target.touch(mode=0o600)
        picture.save(target, quality=90)


def _json(episode: Episode) -> str:
    times = {name: round(getattr(episode, name), 6) for name in ("start", "end", "at")}
    actions = [
        {"label": each.label, "start": round(each.start, 6), "end": round(each.end, 6)} for each in episode.actions
    ]
    score = round(episode.score, 4)
    return json.dumps({"id": episode.id, "source": episode.source, **times, "score": score, "actions": actions})


def _text(episode: Episode, label: str | None, scored: bool) -> str:
    wanted = [action for action in episode.actions if label is None or label_key(action.label) == label_key(label)]
    nearest = sorted(wanted, key=lambda action: abs(action.start - episode.at))[:_SHOWN_ACTIONS]
    lines = [printable(f"{episode.title(scored)}  at {format_time(episode.at)}")]
    for action in sorted(nearest, key=lambda action: action.start):
        how = "taught" if action.taught else "recognised"
        lines.append(printable(f"    {format_span(action.start, action.end)}  {action.label} ({how})"))
    if len(wanted) > len(nearest):
        lines.append("    and more; narrow the time with --since and --until")
    return "\n".join(lines)


def _why_none(memory: "EpisodicMemory", label: str | None) -> str:
    summary = memory.summary()
    if not summary.episodes:
        return "The memory is empty."
    if label is not None and label_key(label) not in map(label_key, summary.labels):
        return f"No episode has the action {label!r}. Remembered actions: {', '.join(summary.labels[:30]) or 'none'}."
    return f"None of the {summary.episodes} episodes fits."
