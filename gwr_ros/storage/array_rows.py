"""Named arrays as rows: one for each array's name, type and shape, and one for each block of its bytes."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from gwr_ros.arrays import Array, State
from gwr_ros.storage.database import DamageError, Layout, Row, Save

MAX_STATE_BYTES = 2**30
BLOCK_BYTES = 2**16
"""A block is the unit of comparison; within one, SQLite itself rewrites only the pages that differ."""
_IDS_AN_ARRAY = MAX_STATE_BYTES // BLOCK_BYTES
_PLAIN_KINDS = "biufSU"


def block_id(array_id: int, number: int) -> int:
    return array_id * _IDS_AN_ARRAY + number


def array_row(array_id: int, name: str, array: Array) -> Row:
    if array.dtype.kind not in _PLAIN_KINDS:
        raise TypeError(f"{name} holds {array.dtype}; only numbers and text can be saved")
    return array_id, name, array.dtype.str, json.dumps(array.shape)


def blocks_of(array: Array) -> Iterator[memoryview]:
    data = np.ravel(array).view(np.uint8).data
    return (data[start : start + BLOCK_BYTES] for start in range(0, len(data), BLOCK_BYTES))


def join(save: Save) -> State:
    """Takes the blocks out of the save, so that a large state is not held twice."""
    blocks = defaultdict(list)
    for row_id, data in save.rows.pop("blocks"):
        blocks[row_id // _IDS_AN_ARRAY].append(data)
    state = {}
    for array_id, name, dtype, shape in save.rows["arrays"]:
        if np.dtype(dtype).kind not in _PLAIN_KINDS:
            raise TypeError(f"{name} is neither numbers nor text")
        state[name] = np.frombuffer(bytearray().join(blocks.pop(array_id, [])), dtype).reshape(json.loads(shape))
    return state


def _read_version_1(database: sqlite3.Connection) -> Save:
    """It had a table `save` with one row for all names, types and shapes, and one SHA-256 over all blocks."""
    try:
        generation, layout, checksum = database.execute("SELECT * FROM save").fetchone()
        blocks = sorted(database.execute("SELECT array, number, data FROM blocks"))
        digests = b"".join(hashlib.sha256(data).digest() for _, _, data in blocks)
        if hashlib.sha256(f"{generation}{layout}".encode() + digests).digest() != checksum:
            raise DamageError("its checksum does not match")
        described = enumerate(json.loads(layout).items(), 1)
        arrays = [(array_id, name, dtype, json.dumps(shape)) for array_id, (name, (dtype, shape)) in described]
        ids = {name: array_id for array_id, name, *_ in arrays}
        numbered = [(block_id(ids[name], number), data) for name, number, data in blocks]
    except (LookupError, TypeError, ValueError) as error:
        raise DamageError(str(error)) from error
    return Save(generation, {}, {"arrays": list(arrays), "blocks": list(numbered)}, version=1)


LAYOUT = Layout(
    ("a.sqlite3", "b.sqlite3"), {"arrays": ("name", "dtype", "shape"), "blocks": ("data",)}, _read_version_1
)
