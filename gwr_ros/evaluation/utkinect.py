"""The skeletons of UTKinect (Xia, Chen and Aggarwal, 2012) as clips of feature vectors."""

import re
from pathlib import Path

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.sources import Clip
from gwr_ros.sources.feature_files import FeatureFile
from gwr_ros.sources.tables import read_text

LABEL_FILE = "actionLabel.txt"
JOINTS = 20
_RECORDING = re.compile(r"(s\d+)_e\d+")
_ACTION = re.compile(r"(\w+):\s*(\d+|NaN)\s+(\d+|NaN)")


def utkinect_clips(folder: Path) -> list[Clip]:
    """One clip for each published range that has frames, with every joint relative to the hip's centre."""
    clips, recording = [], None
    for number, line in enumerate(map(str.strip, read_text(folder / LABEL_FILE).splitlines()), 1):
        if heading := _RECORDING.fullmatch(line):
            recording = heading
            path = next(folder.rglob(f"joints_{line}.txt"), folder / f"joints_{line}.txt")
            frames, joints = _read_joints(path)
        elif recording and (action := _ACTION.fullmatch(line)):
            inside = (frames >= float(action[2])) & (frames <= float(action[3]))
            if inside.any():
                reader = FeatureFile(path, joints[inside], columns=(), fps=1 / FRAME_PERIOD)
                clips.append(Clip(f"{recording[0]} {action[1]}", reader, action[1], recording[1], path=path))
        elif line:
            raise InputError(f"{folder / LABEL_FILE}, line {number}: neither a recording nor an action with two frames")
    return clips


def _read_joints(path: Path) -> tuple[Array, Array]:
    table = FeatureFile.check(path, 1 / FRAME_PERIOD).vectors
    if table.shape[1] != 1 + 3 * JOINTS:
        raise InputError(f"{path} must have a frame number and {JOINTS} joints a row, not {table.shape[1]} values")
    # Some frames are listed twice.
    frames, rows = np.unique(table[:, 0], return_index=True)
    joints = table[rows, 1:].reshape(len(rows), JOINTS, 3)
    return frames, (joints[:, 1:] - joints[:, :1]).reshape(len(rows), -1)
