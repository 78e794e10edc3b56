"""Which frames of a lesson teach its label. People stand about, walk in and fidget while the label is on."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gwr_ros.arrays import Array
from gwr_ros.teaching.recording import Recording
from gwr_ros.vision.descriptors.cells import GRID, POSE_CHANNELS
from gwr_ros.vision.percept import BODY, MOTION_CROP, Percept

LIVELY_SHARE = 0.25
"""A frame teaches a movement if it has this share of the activity of the lesson's lively frames."""
CALM_ACTIVITY = 0.3
"""Below it, in body heights a second, a pose counts as held."""
_PAUSE_FRAMES, _GESTURE_FRAMES = 4, 8
_DIRECTIONS = 8
"""The first pose channels are the outline of what changed, and the first motion channels the flow, by direction."""
_ONE_WAY = 0.5
_LEGS_MOVE, _LEGS_REST = 0.2, 0.12
"""Shares of all change that are in the body's lowest third."""


def acting_frames(recording: Recording) -> Array:
    moving = recording.moving & ~_coming_and_going(recording)
    if not moving.any():
        return np.asarray(moving)
    # The turning points of a swing belong to it.
    activity = sliding_window_view(np.pad(recording.activity, 2), 5).max(axis=1)
    return np.asarray(moving & (activity >= LIVELY_SHARE * np.percentile(activity[moving], 80)))


def holding_frames(recording: Recording) -> Array:
    """The longest calm stretch. One at either end of the lesson may be mere waiting, and counts half."""
    held = np.zeros(len(recording), np.bool_)

    def worth(run: slice) -> float:
        return float((run.stop - run.start) / (2 if run.start == 0 or run.stop == len(held) else 1))

    held[max(_runs(recording.activity < CALM_ACTIVITY), key=worth, default=slice(None))] = True
    return held


def travels(percepts: Sequence[Percept]) -> bool:
    """Whether the flow in these frames goes mostly one way across the picture. A gesture comes back."""
    flows = [
        one.cells[MOTION_CROP, ..., POSE_CHANNELS:][..., :_DIRECTIONS] for one in percepts if one.cells is not None
    ]
    shares = np.square(np.reshape(flows, (-1, _DIRECTIONS))).sum(axis=0)
    return bool(abs(shares @ np.cos(np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS)) > _ONE_WAY * shares.sum())


def _coming_and_going(recording: Recording) -> Array:
    """Walking that opens or closes a lesson whose gesture, between pauses, is made on the spot."""
    walking, lively = np.zeros(len(recording), np.bool_), recording.moving & (recording.activity >= CALM_ACTIVITY)
    bouts = _runs(lively, _PAUSE_FRAMES)
    if len(bouts) < 2:
        return walking
    outlines = recording.descriptors[:, BODY, ..., :_DIRECTIONS].astype(np.float32)
    # The stored values are roots of the cells, which are roots of shares.
    rows = np.square(np.square(outlines)).sum(axis=(2, 3))
    legs = [rows[bout, -GRID // 3 :].sum() / (rows[bout].sum() + 1) for bout in bouts]
    gestures = [
        bout
        for bout, share in zip(bouts, legs, strict=True)
        if share < _LEGS_REST and bout.stop - bout.start >= _GESTURE_FRAMES
    ]
    if gestures and legs[0] > _LEGS_MOVE and bouts[0].start < _PAUSE_FRAMES:
        walking[: bouts[1].start - 1] = True
    if gestures and legs[-1] > _LEGS_MOVE and bouts[-1].stop > len(walking) - _PAUSE_FRAMES:
        walking[bouts[-2].stop + 1 :] = True
    return walking


def _runs(flags: Array, bridged: int = 0) -> list[slice]:
    """The stretches that are flagged, but for gaps of up to `bridged` frames."""
    rows = np.flatnonzero(flags)
    return [
        slice(run[0], run[-1] + 1)
        for run in np.split(rows, np.flatnonzero(np.diff(rows) > bridged + 1) + 1)
        if len(run)
    ]
