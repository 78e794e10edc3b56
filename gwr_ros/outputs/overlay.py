"""Each track's box and result, drawn on a picture: for debug_image and for annotated videos."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gwr_ros.arrays import Pixels
from gwr_ros.recognition.results import Result

Colour = tuple[int, int, int]
MIN_HEIGHT = 360
"""Smaller pictures are enlarged, so that the text can be read."""
_STATE_COLOURS = {"recognized": (120, 210, 70), "unknown": (50, 180, 250), "idle": (190, 190, 190)}
_TEACHING = (100, 100, 255)
_WHITE = (245, 245, 245)
_RIVALS = 3
_LONGEST_TEXT = 28
# OpenCV's fonts have ASCII only. matplotlib ships this one and need not be imported for it;
# where a distribution has moved it, Pillow finds it by name among the system's fonts.
FONT = Path(str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")))


def draw_overlay(
    image: Pixels,
    result: Result | None,
    actors: Sequence[Result] = (),
    taught: str | None = None,
    source_size: tuple[int, int] | None = None,
) -> Pixels:
    """A new BGR picture with the main actor's `result` in its corner.

    `source_size` is that of the image in which the rois lie, if this one was shrunk.
    """
    height, width = image.shape[:2]
    source_width, source_height = source_size or (width, height)
    zoom = max(min(MIN_HEIGHT / height, 2 * MIN_HEIGHT / width), 1.0)
    canvas = cv2.resize(image, (round(width * zoom), round(height * zoom)))
    if canvas.ndim == 2:
        canvas = cv2.cvtColor(canvas, cv2.COLOR_GRAY2BGR)
    height, width = canvas.shape[:2]
    unit = max(min(height, width) // 26, 10)
    scale = np.array([width / source_width, height / source_height] * 2)
    for actor in reversed(actors):
        if actor.roi is not None:
            _draw_track(canvas, actor, (np.array(actor.roi) * scale).round().astype(int).tolist(), unit)
    if result is not None:
        _draw_result(canvas, result, unit)
    if taught is not None:
        text = _text(f"● teaching {_short(taught)}", unit)
        top = height - text.shape[0] - unit
        _darken(canvas, unit // 2, top - unit // 3, text.shape[1] + unit, text.shape[0] + 2 * unit // 3)
        _paint(canvas, text, unit, top, _TEACHING)
    return canvas


def _draw_track(canvas: Pixels, actor: Result, box: list[int], unit: int) -> None:
    colour = _STATE_COLOURS[actor.state]
    cv2.rectangle(canvas, box, colour, max(unit // 7, 2), cv2.LINE_AA)
    tag = _text(f"#{actor.track} {_short(actor.label or actor.state)}", unit)
    left = max(min(box[0], canvas.shape[1] - tag.shape[1]), 0)
    top = max(min(box[1] + box[3] + 2, canvas.shape[0] - tag.shape[0]), 0)
    _darken(canvas, left, top, tag.shape[1], tag.shape[0])
    _paint(canvas, tag, left, top, colour)


def _draw_result(canvas: Pixels, result: Result, unit: int) -> None:
    colour = _STATE_COLOURS[result.state]
    headline = _text(_short(result.label or result.state), unit * 3 // 2)
    rivals = () if result.state == "idle" else result.hypotheses[:_RIVALS]
    names = [_text(_short(rival.label), unit) for rival in rivals]
    bar, row = 4 * unit, unit * 4 // 3
    width = max([headline.shape[1], *(bar + unit // 2 + name.shape[1] for name in names)])
    top = unit * 3 // 4 + headline.shape[0]
    _darken(canvas, unit // 2, unit // 2, width + unit, top + row * len(rivals) - unit // 5)
    _paint(canvas, headline, unit, unit * 3 // 4, colour)
    for index, (rival, name) in enumerate(zip(rivals, names, strict=True)):
        y = top + index * row
        gauge = canvas[y + unit // 3 : y + unit * 9 // 10, unit : unit + bar]
        gauge[:] = 96
        gauge[:, : round(bar * min(max(rival.score, 0.0), 1.0))] = colour if index == 0 else _WHITE
        _paint(canvas, name, unit + bar + unit // 2, y, _WHITE)


def _short(label: str) -> str:
    line = " ".join(label.split())
    return line if len(line) <= _LONGEST_TEXT else line[: _LONGEST_TEXT - 1] + "…"


@lru_cache(maxsize=256)
def _text(text: str, size: int) -> Pixels:
    """How much of each pixel the text covers, 0 to 1."""
    font = ImageFont.truetype(str(FONT), size)
    mask = Image.new("L", (int(font.getlength(text)) + 1, sum(font.getmetrics())))
    ImageDraw.Draw(mask).text((0, 0), text, 255, font)
    return np.asarray(mask, np.float32)[..., None] / 255


def _darken(canvas: Pixels, left: int, top: int, width: int, height: int) -> None:
    canvas[max(top, 0) : top + height, left : left + width] //= 4


def _paint(canvas: Pixels, cover: Pixels, left: int, top: int, colour: Colour) -> None:
    patch = canvas[max(top, 0) :, left:][: cover.shape[0], : cover.shape[1]]
    cover = cover[: patch.shape[0], : patch.shape[1]]
    patch[:] = patch + cover * (np.array(colour, np.float32) - patch)
