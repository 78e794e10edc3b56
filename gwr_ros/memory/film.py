"""A few seconds of small pictures in little room: one JPEG of the blocks that change from each picture to the next.

Before a fixed camera that is a fraction of a JPEG for each, and the nodes need not load a video codec.
"""

import struct
from collections.abc import Sequence

import cv2
import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.memory.snapshots import jpeg_of

_HEADER = struct.Struct("<4H")
_BLOCK, _ACROSS = 16, 16
"""A block is one of JPEG's own units, so that neighbours in the mosaic do not disturb each other."""
_QUALITY = 40
_VISIBLE, _FEW = 24, 4
"""A block has changed once more than a few of its values differ visibly from those last stored."""


def encode(stamps: Sequence[float], images: Sequence[Pixels]) -> bytes:
    """The header (pictures, height, width, channels), the stamps, a bit for each block of each picture, the mosaic."""
    height, width, channels = np.atleast_3d(images[0]).shape
    pictures = [
        _blocks(cv2.copyMakeBorder(image, 0, -height % _BLOCK, 0, -width % _BLOCK, cv2.BORDER_REPLICATE))
        for image in images
    ]
    shown = pictures[0].copy()
    changed, kept = np.ones((len(pictures), len(shown)), bool), pictures[:1]
    for marks, blocks in zip(changed[1:], pictures[1:], strict=True):
        visible = cv2.threshold(cv2.absdiff(blocks, shown), _VISIBLE, 1, cv2.THRESH_BINARY)[1]
        marks[:] = cv2.reduce(visible, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0] > _FEW
        shown[marks] = blocks[marks]
        kept.append(blocks[marks])
    kept.append(np.zeros((-int(changed.sum()) % _ACROSS, shown.shape[1]), np.uint8))
    mosaic = jpeg_of(_picture(np.concatenate(kept), _ACROSS, channels), _QUALITY)
    header = _HEADER.pack(len(images), height, width, channels)
    return header + np.array(stamps, "<f8").tobytes() + np.packbits(changed).tobytes() + mosaic


def decode(film: bytes) -> list[tuple[float, Pixels]]:
    count, height, width, channels = _HEADER.unpack_from(film)
    down, across = -(-height // _BLOCK), -(-width // _BLOCK)
    stamps = np.frombuffer(film, "<f8", count, _HEADER.size)
    rest = np.frombuffer(film, np.uint8, offset=_HEADER.size + stamps.nbytes)
    bits, mosaic = np.split(rest, [-(-count * down * across // 8)])
    changed = np.unpackbits(bits, count=count * down * across).reshape(count, -1).astype(bool)
    stored = _blocks(np.asarray(cv2.imdecode(mosaic, cv2.IMREAD_UNCHANGED)))
    # Each block of each picture is the one last stored for its place.
    latest = np.maximum.accumulate(np.where(changed, changed.cumsum().reshape(changed.shape) - 1, 0))
    images = (_picture(stored[blocks], across, channels)[:height, :width] for blocks in latest)
    return list(zip(stamps.tolist(), images, strict=True))


def _blocks(image: Pixels) -> Pixels:
    """A row for each block."""
    down, across = image.shape[0] // _BLOCK, image.shape[1] // _BLOCK
    return image.reshape(down, _BLOCK, across, -1).swapaxes(1, 2).reshape(down * across, -1)


def _picture(blocks: Pixels, across: int, channels: int) -> Pixels:
    lines = blocks.reshape(-1, across, _BLOCK, _BLOCK * channels).swapaxes(1, 2)
    return lines.reshape((-1, across * _BLOCK, channels) if channels > 1 else (-1, across * _BLOCK))
