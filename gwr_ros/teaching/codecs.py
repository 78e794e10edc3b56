"""How percepts are kept in lessons."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.errors import InputError
from gwr_ros.teaching.recording import Recording, Sample
from gwr_ros.vision import patches
from gwr_ros.vision.percept import Percept

_LEVELS = np.float32(255**2 / 1.2)
"""A cell's value is kept as a byte, by its root: most values are small, and none passes 1.2."""
_VALUES = np.arange(256, dtype=np.float32) ** 2 / _LEVELS
_COARSE = (15, 15)


class CellCodec:
    """Keeps the cells. If a later front end would make others, it makes them from the pictures."""

    def __init__(self, store_pictures: bool) -> None:
        self.store_pictures = store_pictures

    @property
    def fingerprint(self) -> str:
        return patches.DESCRIPTOR_FINGERPRINT

    def sample(self, percept: Percept) -> Sample:
        patch = percept.patch if self.store_pictures else None
        return Sample(percept.stamp, percept.moving, percept.activity, percept.fresh, self._encode(percept), patch)

    def observations(self, recording: Recording) -> list[Percept]:
        stamps = recording.stamps.tolist()
        if recording.pictures is not None and self._needs_pictures(recording):
            percepts = patches.redescribe(recording.pictures)
            return [replace(percept, stamp=stamp) for percept, stamp in zip(percepts, stamps, strict=True)]
        rows = zip(
            stamps, recording.moving.tolist(), recording.activity.tolist(), recording.fresh.tolist(), strict=True
        )
        return [
            Percept(stamp, moving=moving, activity=activity, fresh=fresh, **self._decode(descriptor))
            for (stamp, moving, activity, fresh), descriptor in zip(rows, recording.descriptors, strict=True)
        ]

    def _needs_pictures(self, recording: Recording) -> bool:
        return recording.fingerprint != self.fingerprint

    def _encode(self, percept: Percept) -> Array:
        assert percept.cells is not None
        roots = np.sqrt(percept.cells.reshape(1, -1) * _LEVELS)
        return np.asarray(cv2.convertScaleAbs(roots).reshape(percept.cells.shape))

    def _decode(self, descriptor: Array) -> dict[str, Any]:
        return {"cells": _VALUES[descriptor]}


class PictureCodec(CellCodec):
    """For the paper's hierarchy, which reads the picture and its flow. Without pictures, a blurred copy serves."""

    def _needs_pictures(self, recording: Recording) -> bool:
        return True

    def _encode(self, percept: Percept) -> Array:
        if percept.pose is None or percept.flow is None:
            raise InputError("the paper preset needs a percept with its pictures")
        layers = np.dstack([percept.pose / np.float32(255), percept.flow * np.float32(_COARSE[0] / len(percept.flow))])
        return cv2.resize(layers, _COARSE, interpolation=cv2.INTER_AREA).astype(np.float16)

    def _decode(self, descriptor: Array) -> dict[str, Any]:
        layers = descriptor.astype(np.float32)
        return {"pose": np.rint(255 * layers[..., 0]).astype(np.uint8), "flow": np.ascontiguousarray(layers[..., 1:])}
