"""What the hierarchy starts from. All of it is made from the drawn actor, by `evaluation.fitting`."""

import hashlib
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gwr_ros.arrays import Floats

PRIORS_FILE = Path(__file__).with_name("priors.npz")
_EXACT = ("cell_mean", "code_mean")
"""The other arrays are stored at a byte a value."""


@dataclass(frozen=True, eq=False)
class Priors:
    """An `_axes` array, as (view, half, inputs, axes), maps to a space in which bodies and rooms differ little."""

    g1_neurons: Floats
    """A column each."""
    cell_mean: Floats
    cell_axes: Floats
    code_mean: Floats
    code_axes: Floats
    g2_everyday: Floats
    sts_everyday: Floats
    """Samples of everyday movement, as each of these layers sees it."""

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for field in fields(self):
            digest.update(np.ascontiguousarray(getattr(self, field.name)).data)
        return digest.hexdigest()

    def save(self, path: Path) -> None:
        stored: dict[str, Any] = {name: getattr(self, name) for name in _EXACT}
        for name in (field.name for field in fields(self) if field.name not in _EXACT):
            values = getattr(self, name)
            steps = np.abs(values).max(axis=0 if name.endswith("everyday") else -2, keepdims=True) / 127
            stored |= {name: np.rint(values / steps).astype(np.int8), f"{name}_steps": steps}
        np.savez_compressed(path, **stored)


@cache
def load_priors(path: Path = PRIORS_FILE) -> Priors:
    with np.load(path) as stored:
        names = [field.name for field in fields(Priors)]
        return Priors(*(stored[name] if name in _EXACT else stored[name] * stored[f"{name}_steps"] for name in names))
