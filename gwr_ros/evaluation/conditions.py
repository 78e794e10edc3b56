"""Viewing conditions: seeded changes to a clip's images, made before the pipeline sees them."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.errors import InputError
from gwr_ros.evaluation.distractions import dot_pattern, fan, lamp_bands, lead_in, screen
from gwr_ros.evaluation.driving import drive_at, drive_past
from gwr_ros.evaluation.footage import Change, Footage, moved_boxes, paste
from gwr_ros.evaluation.scenery import cluttered_room, empty_plate

SHAKE_SHIFT = 0.015
"""Standard deviation of each image's own displacement, in image widths."""
SHAKE_DEGREES = 1.0
PAN_REACH = (0.15, 0.04)
"""Amplitude of the sweep to the side and upward, in image widths."""
ZOOM_REACH = 1.25
SWEEP_SECONDS = (3.0, 5.0)
DIM_GAIN = 0.3
DIM_NOISE = 5.0
SENSOR_NOISE = 2.0
EXPOSURE_REACH = 1.6
EXPOSURE_SECONDS = (1.0, 2.5)
PASSER_DELAY = 8


def stage(condition: str, footage: Footage, name: str, seed: int = 0) -> Footage:
    """The footage under a condition. The name and the seed decide all that is random."""
    if condition not in CONDITIONS:
        raise InputError(f"the condition must be one of {', '.join(CONDITIONS)}, not {condition!r}")
    rng = seeded(f"{condition} {name}", seed)
    for change in CONDITIONS[condition] if footage.images else ():
        footage = change(footage, rng)
    return footage


def seeded(name: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode(errors="replace"))])


def _swing(footage: Footage, rng: np.random.Generator, periods: tuple[float, float]) -> Array:
    """A sine between -1 and 1 with a random period and phase, one value an image."""
    seconds = np.asarray(footage.stamps) - footage.stamps[0]
    return np.asarray(np.sin(2 * np.pi * (seconds / rng.uniform(*periods) + rng.random())))


def _refilm(footage: Footage, transforms: Sequence[Array], scale: int = 1) -> Footage:
    """Warp each image; what lies beyond its borders is the empty background, mirrored."""
    plate = empty_plate(footage.images, footage.masks)
    height, width = plate.shape[:2]
    size = (width * scale, height * scale)
    images = []
    for image, transform in zip(footage.images, transforms, strict=True):
        scene = cv2.warpAffine(plate, transform, size, borderMode=cv2.BORDER_REFLECT)
        images.append(cv2.warpAffine(image, transform, size, dst=scene, borderMode=cv2.BORDER_TRANSPARENT))
    return replace(footage, images=images, masks=None, boxes=moved_boxes(footage.boxes, transforms))


def _move_camera(
    footage: Footage, rng: np.random.Generator, shake: bool = False, pan: bool = False, zoom: bool = False
) -> Footage:
    height, width = footage.images[0].shape[:2]
    count = len(footage.images)
    scales = ZOOM_REACH ** (zoom * _swing(footage, rng, SWEEP_SECONDS))
    sweeps = pan * width * np.stack([reach * _swing(footage, rng, SWEEP_SECONDS) for reach in PAN_REACH], axis=1)
    jolts = shake * rng.normal(0, SHAKE_SHIFT * width, (count, 2))
    rolls = shake * rng.normal(0, SHAKE_DEGREES, count)
    transforms = []
    for index in range(count):
        transform = cv2.getRotationMatrix2D((width / 2, height / 2), rolls[index], scales[index])
        transform[:, 2] += sweeps[index]
        if footage.masks is not None and index < len(footage.masks) and (pan or zoom):
            transform[:, 2] += _shift_into_view(footage.masks[index], transform)
        transform[:, 2] += jolts[index]
        transforms.append(transform)
    return _refilm(footage, transforms)


def _shift_into_view(mask: Array, transform: Array) -> Array:
    """How far the camera must follow the actor, since nothing can name an action that is out of view."""
    left, top, width, height = cv2.boundingRect((mask > 0).astype(np.uint8))
    if not width:
        return np.zeros(2)
    first, last = transform @ (left, top, 1), transform @ (left + width, top + height, 1)
    return np.asarray(np.maximum(-first, 0) - np.maximum(last - mask.shape[::-1], 0))


def _widen(footage: Footage, rng: np.random.Generator) -> Footage:
    """A view twice as wide and high with the same number of pixels, the actor anywhere in it."""
    height, width = footage.images[0].shape[:2]
    placement = np.array([[1.0, 0, rng.integers(width + 1)], [0, 1.0, rng.integers(height + 1)]])
    wide = _refilm(footage, [placement] * len(footage.images), scale=2)
    images = [cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA) for image in wide.images]
    return replace(wide, images=images, boxes=None if wide.boxes is None else wide.boxes / 2)


def _light(
    footage: Footage, rng: np.random.Generator, gain: float | Array = 1.0, noise: float = SENSOR_NOISE
) -> Footage:
    """Scale the brightness and add noise, the same in each channel so that turning grey does not average it out."""
    images = []
    for image, factor in zip(footage.images, np.broadcast_to(gain, len(footage.images)), strict=True):
        grain = noise * rng.standard_normal(image.shape[:2] + (1,) * (image.ndim - 2), np.float32)
        images.append(np.clip(image * np.float32(factor) + grain + 0.5, 0, 255).astype(np.uint8))
    return replace(footage, images=images)


def _swing_exposure(footage: Footage, rng: np.random.Generator) -> Footage:
    return _light(footage, rng, EXPOSURE_REACH ** _swing(footage, rng, EXPOSURE_SECONDS), noise=0.0)


def _clutter(footage: Footage, rng: np.random.Generator) -> Footage:
    if footage.masks is None:
        raise InputError("a cluttered room needs the actor's masks, which only the Weizmann layout has")
    room = cluttered_room(footage.images[0], footage.rooms, rng)
    return replace(footage, images=[paste(*pair, room) for pair in zip(footage.images, footage.masks, strict=False)])


def _vacate(footage: Footage, rng: np.random.Generator) -> Footage:
    """An empty room, or as often the clip's own background where masks make sure that the actor is gone."""
    if footage.masks is not None and rng.random() < 0.5:
        scene = empty_plate(footage.images, footage.masks)
    else:
        scene = cluttered_room(footage.images[0], footage.rooms, rng)
    return replace(footage, images=[scene] * len(footage.images), masks=None, boxes=None)


def _pass_behind(footage: Footage, _: np.random.Generator) -> Footage:
    """A second person enters once the actor has been seen for a moment, and walks past behind them."""
    passer = footage.passer
    if footage.masks is None or passer is None or passer.masks is None:
        raise InputError("a second person needs masks and a walk by another subject, as in the Weizmann layout")
    images = list(footage.images[: len(footage.masks)])
    for index, other, mask in zip(range(PASSER_DELAY, len(images)), passer.images, passer.masks, strict=False):
        images[index] = paste(other, (mask > 0) & (footage.masks[index] == 0), images[index])
    return replace(footage, images=images)


def _turn(footage: Footage, _: np.random.Generator, turn: Callable[[Pixels], Pixels]) -> Footage:
    # Where the turn takes the picture's corners tells what it does to boxes.
    places = turn(np.dstack(list(np.indices(footage.images[0].shape[:2])[::-1])))
    last_row, last_column = (length - 1 for length in places.shape[:2])
    corners = np.array([(0, 0), (last_column, 0), (0, last_row)], np.float32)
    transform = cv2.getAffineTransform(places[[0, 0, -1], [0, -1, 0]].astype(np.float32), corners)
    images = [np.ascontiguousarray(turn(image)) for image in footage.images]
    return Footage(images, footage.stamps, boxes=moved_boxes(footage.boxes, [transform] * len(images)))


_ROAM = partial(_move_camera, shake=True, pan=True, zoom=True)
DISTRACTIONS = {"fan": fan, "screen": screen, "lamp": lamp_bands, "dots": dot_pattern}
DRIVES = ("drive_at", "drive_past")
CONDITIONS: dict[str, tuple[Change, ...]] = {
    "clean": (),
    "shake": (partial(_move_camera, shake=True),),
    "pan": (partial(_move_camera, pan=True),),
    "zoom": (partial(_move_camera, zoom=True),),
    "moving": (_ROAM,),
    "dim": (partial(_light, gain=DIM_GAIN, noise=DIM_NOISE),),
    "exposure": (_swing_exposure,),
    "clutter": (_clutter, _light),
    "small": (_widen,),
    "passer": (_pass_behind,),
    "mirror": (partial(_turn, turn=np.fliplr),),
    "upside_down": (partial(_turn, turn=np.flipud),),
    "sideways": (partial(_turn, turn=np.rot90),),
    "nobody_still": (_vacate, _light),
    "nobody_moving": (_vacate, _ROAM, _light),
    "drive_at": (drive_at, _light),
    "drive_past": (drive_past, _light),
    "undisturbed": (lead_in, _light),
    **{name: (lead_in, change, _light) for name, change in DISTRACTIONS.items()},
    **{f"nobody_{name}": (_vacate, lead_in, change, _light) for name, change in DISTRACTIONS.items()},
}
HARD_VIEWS = ("shake", "pan", "zoom", "moving", "dim", "exposure", "clutter", "small", "passer")
MASKED_VIEWS = ("clutter", "passer")
"""These need masks, and end where the masks end."""
EMPTY_VIEWS = ("nobody_still", "nobody_moving")
