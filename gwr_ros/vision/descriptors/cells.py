"""A crop as a grid of cells, each with the strength of its edges and its motion by direction."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels
from gwr_ros.kernel import kernel
from gwr_ros.vision.descriptors.crop import SIDE, Crop

GRID = 6
_CHANGE_RANGE = 13.5
_EDGE_KNEE = 22.0
_NOISE_MARGIN = 3.2
_QUIET = 1.5


class Group(NamedTuple):
    """The channels that one field of vectors gives."""

    directions: int
    signed: bool
    """Whether opposite directions differ."""
    weight: float
    negated: bool = False
    """Whether it is the slope of something that changes its sign in a mirror."""


_POSE = (
    Group(8, True, 1.15),  # the outline of what changed
    Group(6, False, 1.0),  # edges that moved
    Group(6, False, 0.55),  # all edges, which is what is left of a held posture
)
_MOTION = (
    Group(8, True, 0.7),  # flow
    Group(4, True, 0.5, negated=True),  # the slope of sideways flow
    Group(4, True, 0.5),  # the slope of vertical flow
)
POSE_CHANNELS, MOTION_CHANNELS = (sum(group.directions for group in groups) for groups in (_POSE, _MOTION))
CHANNELS = POSE_CHANNELS + MOTION_CHANNELS
EDGE_CHANNELS = slice(POSE_CHANNELS - _POSE[-1].directions, POSE_CHANNELS)
"""The only ones that show what does not move."""


def _mirror_channels(groups: tuple[Group, ...]) -> Array:
    """For each channel, the one that takes its place in a mirror."""
    order: list[int] = []
    for count, signed, _, negated in groups:
        half_turn = count // 2 if signed and not negated else 0
        order += [len(order) + (half_turn - direction) % count for direction in range(count)]
    return np.array(order)


POSE_MIRROR, MOTION_MIRROR = _mirror_channels(_POSE), _mirror_channels(_MOTION)
MIRROR = _mirror_channels(_POSE + _MOTION)
"""`cells[..., ::-1, MIRROR]` describes the scene as seen in a mirror."""
_GROUPS = np.array(_POSE + _MOTION, np.float32)
_CENTRES = np.clip((np.arange(SIDE) + 0.5) * GRID / SIDE - 0.5, 0, GRID - 1)
_POOLING = (np.maximum(1 - abs(_CENTRES - np.arange(GRID)[:, None]), 0) * GRID / SIDE).astype(np.float32)


def describe(crop: Crop, flow: Floats) -> tuple[Floats, Floats]:
    """The cells, as (GRID, GRID, CHANNELS); and for each pixel, from 0 to 1, whether something moved there."""
    difference = np.subtract(crop.picture, crop.before, dtype=np.float32)
    floor, slack = _NOISE_MARGIN * crop.noise, 0.1 * max(crop.zoom, 1.0)
    changed = _changed(crop.picture, crop.before, cv2.GaussianBlur(difference, (3, 3), 0), floor, slack)
    # Weighting by where something changed keeps the room behind the actor out of most channels.
    figure = np.minimum(cv2.blur(changed, (3, 3)) * np.float32(1.5), np.float32(1))
    fields = _fields(cv2.GaussianBlur(changed, (3, 3), 0), difference, crop.picture, flow, figure)
    return _pool_by_direction(fields, _GROUPS, _POOLING, _QUIET) * np.float32(crop.clearness), figure


@kernel
def _changed(picture: Pixels, before: Pixels, difference: Array, floor: float, slack: float) -> Floats:
    changed = np.zeros((SIDE, SIDE), np.float32)
    for y in range(1, SIDE - 1):
        for x in range(1, SIDE - 1):
            now = (np.float32(picture[y, x + 1]) - picture[y, x - 1]) ** 2
            now += (np.float32(picture[y + 1, x]) - picture[y - 1, x]) ** 2
            then = (np.float32(before[y, x + 1]) - before[y, x - 1]) ** 2
            then += (np.float32(before[y + 1, x]) - before[y - 1, x]) ** 2
            excess = abs(difference[y, x]) - floor - slack * math.sqrt(min(now, then))
            changed[y, x] = min(max(excess / _CHANGE_RANGE, 0.0), 1.0)
    return changed


@kernel
def _fields(changed: Array, difference: Floats, picture: Pixels, flow: Floats, figure: Floats) -> Floats:
    """One field of vectors for each group of channels, as (group, axis, row, column)."""
    fields = np.zeros((6, 2, SIDE, SIDE), np.float32)
    for y in range(1, SIDE - 1):
        for x in range(1, SIDE - 1):
            weight = figure[y, x]
            fields[0, 0, y, x] = changed[y, x + 1] - changed[y, x - 1]
            fields[0, 1, y, x] = changed[y + 1, x] - changed[y - 1, x]
            across, down = difference[y, x + 1] - difference[y, x - 1], difference[y + 1, x] - difference[y - 1, x]
            scale = weight / (math.sqrt(across * across + down * down) + np.float32(_EDGE_KNEE))
            fields[1, 0, y, x], fields[1, 1, y, x] = across * scale, down * scale
            fields[2, 0, y, x] = (np.float32(picture[y, x + 1]) - picture[y, x - 1]) / np.float32(45)
            fields[2, 1, y, x] = (np.float32(picture[y + 1, x]) - picture[y - 1, x]) / np.float32(45)
            for axis in range(2):
                fields[3, axis, y, x] = weight * flow[y, x, axis]
                fields[4 + axis, 0, y, x] = weight * (flow[y, x + 1, axis] - flow[y, x - 1, axis])
                fields[4 + axis, 1, y, x] = weight * (flow[y + 1, x, axis] - flow[y - 1, x, axis])
    return fields


@kernel
def _pool_by_direction(fields: Floats, groups: Floats, pooling: Floats, quiet: float) -> Floats:
    """The root of each cell's share of its group's strength; a group much weaker than `quiet` stays near zero."""
    cells = np.zeros((GRID, GRID, CHANNELS), np.float32)
    lengths, bands = np.empty(SIDE, np.float32), np.empty((int(groups[:, 0].max()), GRID, SIDE), np.float32)
    first = 0
    for group in range(len(groups)):
        count, signed = int(groups[group, 0]), groups[group, 1] > 0
        spacing = (2 if signed else 1) * math.pi / count
        cutoff, sign, total = np.float32(math.cos(spacing)), np.float32(1 if signed else -1), quiet * quiet
        angles = np.arange(count) * spacing
        cosines, sines = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        bands[:] = 0
        for y in range(1, SIDE - 1):
            any_length = np.float32(0)
            for x in range(SIDE):
                across, down = fields[group, 0, y, x], fields[group, 1, y, x]
                lengths[x] = cutoff * math.sqrt(across * across + down * down)
                any_length += abs(across) + abs(down)
            # A row of pixels is shared between two rows of cells.
            row = min(max(2 * y + 1 - SIDE // GRID, 0) * GRID // (2 * SIDE), GRID - 2)
            upper, lower = pooling[row, y] / (np.float32(1) - cutoff), pooling[row + 1, y] / (np.float32(1) - cutoff)
            for direction in range(count if any_length else 0):
                cos, sin = cosines[direction], sines[direction]
                for x in range(SIDE):
                    along = cos * fields[group, 0, y, x] + sin * fields[group, 1, y, x]
                    strength = max(max(along, sign * along) - lengths[x], np.float32(0))
                    bands[direction, np.uint64(row), x] += upper * strength
                    bands[direction, np.uint64(row + 1), x] += lower * strength
        for direction in range(count):
            for row in range(GRID):
                for column in range(GRID):
                    strength = np.float32(0)
                    for x in range(SIDE):
                        strength += pooling[column, x] * bands[direction, row, x]
                    cells[row, column, first + direction] = strength
                    total += float(strength)
        for row in range(GRID):
            for column in range(GRID):
                for channel in range(first, first + count):
                    cells[row, column, channel] = groups[group, 2] * math.sqrt(cells[row, column, channel] / total)
        first += count
    return cells
