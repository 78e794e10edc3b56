"""`gwr recall`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gwr_ros.cli import options
from gwr_ros.errors import InputError, ModelError
from gwr_ros.labels import label_key
from gwr_ros.memory.episodes import Action, Episode, Replay
from gwr_ros.memory.times import format_time, parse_range
from gwr_ros.outputs.staging import staged
from gwr_ros.outputs.text import printable

if TYPE_CHECKING:
    from PIL.Image import Image

    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.memory.selection import Selection

TIME_HELP = (
    'A TIME is a time of day (10:00, "yesterday 22:30"), a local date ("2026-05-01 14:30"), '
    'an age ("10m ago"; s, m, h, d or w) or the seconds of a file (12.5).'
)
since_option = click.option("--since", metavar="TIME", help="From this time on.")
until_option = click.option("--until", metavar="TIME", help="Up to this time.")
source_option = click.option("--source", metavar="NAME", help="Only from this file or topic.")
_FEW_EPISODES, _FEW_ACTIONS = 5, 10


@click.command(epilog=TIME_HELP)
@click.argument("image", required=False, type=click.Path(path_type=Path))
@options.model_option
@click.option("--label", metavar="NAME", help="Only where this action was taught or recognised.")
@since_option
@until_option
@source_option
@click.option("--actions", "by_action", is_flag=True, help="A line for each action, in place of episodes.")
@click.option("--max-episodes", "-n", type=int, help="List at most so many.  [default: 5; for a label or a time, 1000]")
@click.option("--episode", type=int, metavar="ID", help="Replay this episode, from --since on, instead of searching.")
@click.option("--action", type=int, metavar="ID", help="Replay this action instead of searching.")
@click.option(
    "--sheet",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write a contact sheet (.png, .jpg), or a replay as a .gif.",
)
@options.overwrite_option
@options.json_option
def command(
    image: Path | None,
    model: Path,
    label: str | None,
    since: str | None,
    until: str | None,
    source: str | None,
    by_action: bool,
    max_episodes: int | None,
    episode: int | None,
    action: int | None,
    sheet: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """List the episodes that look like IMAGE, or the newest, with their actions."""
    from gwr_ros.memory.recall import FITS, MAX_EPISODES
    from gwr_ros.memory.selection import Selection
    from gwr_ros.sources.image_files import read_image

    first, last, by_clock = parse_range(since, until)
    selection = Selection(label, first, last, source, None, by_clock)
    replays = episode is not None or action is not None
    if replays and (
        image or label or source or by_action or (action is not None and (episode is not None or selection.has_range))
    ):
        raise InputError("--episode or --action replays one thing; only --episode takes a cue, and only a time")
    if by_action and (image or sheet):
        raise InputError("--actions lists actions by label, time and source; it takes no IMAGE or --sheet")
    if sheet and sheet.suffix.lower() not in (".png", ".jpg", ".jpeg", *[".gif"] * replays):
        raise InputError(f"a contact sheet is a .png or .jpg file, and only a replay a .gif; not {sheet.name}")
    options.protect_inputs([sheet] if sheet else [], [image])
    cue = read_image(image) if image else None
    memory = _open(model)
    if action is not None:
        return _replay(memory.replay_action(action), True, as_json, sheet, overwrite)
    if episode is not None:
        return _replay(
            memory.replay(episode, first, until=last, time_of_day=by_clock), False, as_json, sheet, overwrite
        )
    is_question = cue is None and (by_action or selection.label is not None or selection.has_range)
    count = (MAX_EPISODES if is_question else _FEW_EPISODES) if max_episodes is None else max_episodes
    if by_action:
        return _list_actions(memory, selection, count, as_json)
    episodes = memory.recall(cue, label, first, last, count, source, time_of_day=by_clock)
    if sheet and episodes:
        from gwr_ros.outputs.contact_sheet import MAX_ROWS, draw_sheet, strip_of

        strips = [strip_of(memory, found, selection, cue is not None) for found in episodes[:MAX_ROWS]]
        _write([draw_sheet(strips, cue)], sheet, overwrite)
    for found in episodes:
        click.echo(_json(found) if as_json else _text(found, selection.label, cue is not None, is_question))
    if not episodes:
        click.echo(printable(_why_none(memory, selection.label)), err=True)
    elif episodes[0].score < FITS:
        click.echo(f"Nothing remembered looks like this image: every score is below {FITS}.", err=True)
    elif cue is None and not as_json:
        total, actions = memory.count_episodes(selection), memory.select_actions(selection, 1).total
        more = f"; these are the newest {len(episodes)} episodes, and -n lists more" if len(episodes) < total else ""
        click.echo(f"{actions} action(s) in {total} episode(s){more}.", err=True)
    return None


def _open(model: Path) -> "EpisodicMemory":
    from gwr_ros.memory.episodic_memory import EpisodicMemory
    from gwr_ros.storage.model import memory_folder, recognizer_folder

    if not memory_folder(model).exists() and not recognizer_folder(model).exists():
        raise ModelError(f"there is no model in {model}; `gwr learn` or `gwr run` makes one")
    return EpisodicMemory(memory_folder(model), read_only=True)


def _list_actions(memory: "EpisodicMemory", selection: "Selection", count: int, as_json: bool) -> None:
    found = memory.select_actions(selection, count)
    for action in found.actions:
        record = {**_action_record(action), "episode": action.episode_id, "source": action.source}
        click.echo(json.dumps(record) if as_json else printable(f"{action.title()}  {action.source}"))
    if not found.total:
        click.echo(printable(_why_none(memory, selection.label)), err=True)
    elif len(found.actions) < found.total or not as_json:
        more = f"; these are the newest {len(found.actions)}" if len(found.actions) < found.total else ""
        click.echo(f"{found.total} action(s){more}.", err=True)


def _replay(replay: Replay, of_action: bool, as_json: bool, sheet: Path | None, overwrite: bool) -> None:
    episode, moments = replay.episode, replay.moments
    title = printable(episode.actions[0].title() if of_action else episode.title())
    if sheet:
        from gwr_ros.outputs.contact_sheet import COLUMNS, Strip, animation_of, draw_sheet

        rows = range(0, max(len(moments), 1), COLUMNS)
        strips = [Strip("" if row else title, moments[row : row + COLUMNS]) for row in rows]
        _write(animation_of(moments) if sheet.suffix.lower() == ".gif" else [draw_sheet(strips)], sheet, overwrite)
    if not as_json:
        click.echo(title)
    for moment in moments:
        record = json.dumps({"id": episode.id, "stamp": round(moment.stamp, 6), "action": moment.action})
        click.echo(record if as_json else printable(f"    {format_time(moment.stamp)}  {moment.action or ''}".rstrip()))


def _write(pictures: "list[Image]", path: Path, overwrite: bool) -> None:
    motion: dict[str, Any] = (
        {"save_all": True, "append_images": pictures[1:], "duration": 200, "loop": 0} if pictures[1:] else {}
    )
    with staged(path, overwrite) as target:
        # It shows people, as the memory does.
        target.touch(mode=0o600)
        pictures[0].save(target, quality=90, **motion)


def _json(episode: Episode) -> str:
    times = {name: round(getattr(episode, name), 6) for name in ("start", "end", "at")}
    record = {"id": episode.id, "source": episode.source, **times, "score": round(episode.score, 4)}
    record |= {"time_of_day": episode.start_time_of_day, "people": episode.people, "action_count": episode.action_count}
    return json.dumps({**record, "actions": [_action_record(action) for action in episode.actions]})


def _action_record(action: Action) -> dict[str, object]:
    span = {"label": action.label, "start": round(action.start, 6), "end": round(action.end, 6)}
    return {
        **span,
        "id": action.id,
        "track": action.track,
        "taught": action.taught,
        "time_of_day": action.start_time_of_day,
    }


def _text(episode: Episode, label: str | None, scored: bool, in_full: bool) -> str:
    wanted = [action for action in episode.actions if label is None or label_key(action.label) == label_key(label)]
    nearest = sorted(wanted, key=lambda action: abs(action.start - episode.at))[: None if in_full else _FEW_ACTIONS]
    lines = [printable(f"{episode.title(scored)}  at {format_time(episode.at)}")]
    for action in sorted(nearest, key=lambda action: action.start, reverse=label is not None):
        lines.append(printable(f"    {action.title()}"))
    if len(wanted) > len(nearest) or episode.action_count > len(episode.actions):
        lines.append("    and more; narrow the time with --since and --until")
    return "\n".join(lines)


def _why_none(memory: "EpisodicMemory", label: str | None) -> str:
    summary = memory.summary()
    if not summary.episodes:
        return "The memory is empty."
    if label is not None and label_key(label) not in map(label_key, summary.labels):
        return f"No episode has the action {label!r}. Remembered actions: {', '.join(summary.labels[:30]) or 'none'}."
    return f"None of the {summary.episodes} episodes fits."
