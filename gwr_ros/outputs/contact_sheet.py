"""Recalled episodes as one picture: a row of key frames for each."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.labels import label_key
from gwr_ros.memory.episodes import Episode, Moment
from gwr_ros.memory.episodic_memory import MAX_REPLAY, EpisodicMemory
from gwr_ros.memory.recorder import WINDOW
from gwr_ros.memory.selection import Selection
from gwr_ros.memory.times import format_time
from gwr_ros.outputs.overlay import FONT
from gwr_ros.outputs.text import printable

COLUMNS = 8
MAX_ROWS = 100
_TILE = (160, 120)
_GAP, _LINE = 6, 20
_PAPER, _INK, _MARK = (24, 26, 30), (228, 230, 235), (255, 190, 60)


@dataclass(frozen=True)
class Strip:
    title: str
    moments: Sequence[Moment]
    marked: float | None = None
    """The stamp of the key frame that matched."""


def strip_of(memory: EpisodicMemory, episode: Episode, selection: Selection, by_image: bool) -> Strip:
    """What led up to and followed an image, each action of a label, or else the whole time that was asked for."""
    moments = memory.replay(episode.id, max_moments=MAX_REPLAY).moments
    shown = [moment for moment in moments if moment.stamp <= episode.at][-1:]
    if by_image:
        first = max(sum(moment.stamp < episode.at for moment in moments) - COLUMNS // 4, 0)
        chosen = list(moments[first : first + COLUMNS])
    else:
        asked = memory.replay(
            episode.id, selection.since, MAX_REPLAY, selection.until, time_of_day=selection.time_of_day
        )
        chosen = list(asked.moments)
        if selection.label is not None:
            chosen = _showing(episode, selection.label, chosen)
    spread = np.linspace(0, len(chosen) - 1, min(COLUMNS, len(chosen))).round().astype(int)
    return Strip(episode.title(by_image), [chosen[index] for index in spread], shown[0].stamp if shown else None)


def draw_sheet(strips: Sequence[Strip], cue: Pixels | None = None) -> Image.Image:
    width, height = _TILE[0] + _GAP, _TILE[1] + 2 * _LINE + _GAP
    sheet = Image.new("RGB", (COLUMNS * width + _GAP, (len(strips) + (cue is not None)) * height + _GAP), _PAPER)
    draw, font = ImageDraw.Draw(sheet), ImageFont.truetype(str(FONT), 13)
    top = _GAP
    if cue is not None:
        draw.text((_GAP, top), "cue", _INK, font)
        sheet.paste(_tile(Image.fromarray(cue[..., ::-1] if cue.ndim == 3 else cue)), (_GAP, top + _LINE))
        top += height
    for strip in strips:
        draw.text((_GAP, top), printable(strip.title), _INK, font)
        for column, moment in enumerate(strip.moments):
            left, upper = _GAP + column * width, top + _LINE
            if moment.picture:
                sheet.paste(_tile(Image.open(io.BytesIO(moment.picture), formats=["JPEG"])), (left, upper))
            else:
                draw.text((left + _TILE[0] // 2, upper + _TILE[1] // 2), "no picture", _INK, font, anchor="mm")
            colour = _MARK if moment.stamp == strip.marked else _INK
            if moment.stamp == strip.marked:
                draw.rectangle((left - 2, upper - 2, left + _TILE[0] + 1, upper + _TILE[1] + 1), None, _MARK, 2)
            caption = printable(f"{format_time(moment.stamp, date=False)}  {moment.action or ''}")
            while font.getlength(caption) > _TILE[0]:
                caption = caption[:-2] + "…"
            draw.text((left, upper + _TILE[1] + 3), caption, colour, font)
        top += height
    return sheet


def animation_of(moments: Sequence[Moment]) -> list[Image.Image]:
    pictures = [_tile(Image.open(io.BytesIO(each.picture), formats=["JPEG"])) for each in moments if each.picture]
    if not pictures:
        raise InputError("no picture of it is stored, so there is nothing to animate")
    return pictures


def _showing(episode: Episode, label: str, moments: list[Moment]) -> list[Moment]:
    """All key frames of the label's actions if they fit a row; otherwise one for each of the latest actions."""
    actions = [action for action in episode.actions if label_key(action.label) == label_key(label)]
    groups = [(action, [each for each in moments if action.start <= each.stamp <= action.end]) for action in actions]
    groups = [(action, group) for action, group in groups if group]
    if len(groups) == 1 or sum(len(group) for _, group in groups) <= COLUMNS:
        return [moment for _, group in groups for moment in group]
    return [min(group, key=lambda each: abs(each.stamp - action.start - WINDOW)) for action, group in groups[-COLUMNS:]]


def _tile(picture: Image.Image) -> Image.Image:
    return ImageOps.pad(picture.convert("RGB"), _TILE, color=_PAPER)
