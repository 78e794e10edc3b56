"""Patches as they are stored with a lesson, and described again from there."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels, State
from gwr_ros.errors import ModelError
from gwr_ros.fingerprint import fingerprint
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.vision.descriptors import cells, crop, flow
from gwr_ros.vision.descriptors.crop import SIDE, Crop, denoise, halve
from gwr_ros.vision.descriptors.views import describe_views
from gwr_ros.vision.percept import MOTION_CROP, Patch, Percept

DESCRIPTOR_FINGERPRINT = fingerprint(modules=(cells.__name__, crop.__name__, flow.__name__))
"""Changes with the constants that shape the cells."""

# A patch is stored as one picture with these tiles. Each view's earlier picture is kept as its difference from the
# later one, so that what JPEG does to the background is the same in both and does not pass for motion.
_SHEET = (2 * SIDE, 4 * SIDE)
_PORTRAIT = np.s_[:, : 2 * SIDE]
_MOTION_PICTURE = np.s_[:SIDE, 2 * SIDE : 3 * SIDE]
_DIFFERENCES = np.s_[SIDE:, 2 * SIDE : 3 * SIDE], np.s_[SIDE:, 3 * SIDE :]
_DIFFERENCE_GAIN = 0.75
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 80, cv2.IMWRITE_JPEG_OPTIMIZE, 1)


def pack(patches: Sequence[Patch]) -> State:
    """A JPEG for each patch, end to end, and a row of numbers for each."""
    sheets = [_encode(_sheet(patch)) for patch in patches]
    geometry = [[(c.noise, c.zoom, c.speed, c.steps, c.clearness) for c in patch.crops] for patch in patches]
    return {
        "jpeg": np.frombuffer(b"".join(sheets), np.uint8),
        "jpeg_sizes": np.array([len(sheet) for sheet in sheets], np.int32),
        "geometry": np.array(geometry, np.float32).reshape(-1, 2, 5),
        "motion": np.array([(p.moving, p.activity, p.fresh) for p in patches], np.float32).reshape(-1, 3),
    }


def select(state: State, frames: Sequence[int] | Array) -> State:
    """The packed patches with these numbers, without encoding them again."""
    sheets, rows = _jpegs(state), np.asarray(frames, int)
    selected = {name: state[name][rows] for name in ("jpeg_sizes", "geometry", "motion")}
    return {"jpeg": np.frombuffer(b"".join(sheets[row].tobytes() for row in rows), np.uint8), **selected}


def previews(state: State) -> list[bytes]:
    """A small JPEG of the body for each frame."""
    return [_encode(_decode(jpeg)[_PORTRAIT]) for jpeg in _jpegs(state)]


def redescribe(state: State) -> list[Percept]:
    """The percepts of packed patches. Stamps count from 0."""
    percepts = []
    for row, jpeg in enumerate(_jpegs(state)):
        motion, body = _crops(_decode(jpeg), state["geometry"][row])
        moving, activity, fresh = state["motion"][row].tolist()
        views = describe_views((motion, body))
        percept = Percept(row * FRAME_PERIOD, moving=bool(moving), activity=activity, fresh=bool(fresh))
        percepts.append(replace(percept, cells=views.cells, pose=motion.picture, flow=views.flows[MOTION_CROP]))
    return percepts


def _sheet(patch: Patch) -> Pixels:
    motion, body = patch.crops
    assert body.portrait is not None
    sheet = np.full(_SHEET, 128, np.uint8)
    sheet[_PORTRAIT], sheet[_MOTION_PICTURE] = body.portrait, motion.picture
    for tile, one in zip(_DIFFERENCES, patch.crops, strict=True):
        sheet[tile] = cv2.addWeighted(one.before, _DIFFERENCE_GAIN, one.picture, -_DIFFERENCE_GAIN, 128)
    return sheet


def _crops(sheet: Pixels, geometry: Array) -> list[Crop]:
    pictures = sheet[_MOTION_PICTURE].copy(), denoise(halve(sheet[_PORTRAIT]), *geometry[1, :2].tolist())
    return [
        Crop(picture, cv2.addWeighted(picture, 1, sheet[tile], 1 / _DIFFERENCE_GAIN, -128 / _DIFFERENCE_GAIN), *numbers)
        for picture, tile, numbers in zip(pictures, _DIFFERENCES, geometry.tolist(), strict=True)
    ]


def _jpegs(state: State) -> list[Array]:
    return np.split(state["jpeg"], np.cumsum(state["jpeg_sizes"]))[:-1]


def _encode(picture: Pixels) -> bytes:
    return cv2.imencode(".jpg", picture, _JPEG)[1].tobytes()


def _decode(jpeg: Array) -> Pixels:
    sheet = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE) if len(jpeg) else None
    if sheet is None or sheet.shape != _SHEET:
        raise ModelError("a lesson's stored picture is damaged")
    return sheet
