"""What the networks accept as input."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gwr_ros.arrays import Array, Floats
from gwr_ros.errors import InputError

MAX_DIMENSION = 2**16
MAX_MAGNITUDE = 1e15
"""Squared distances between such values still fit a float32."""


def as_rows(values: ArrayLike, dimension: int | None, *, single: bool = False, dtype: DTypeLike = np.float32) -> Floats:
    """A contiguous matrix with one finite vector a row; `single` makes one row of one vector."""
    try:
        rows = np.asarray(values)
        if rows.dtype.kind not in "biuf":
            raise TypeError(f"these are of type {rows.dtype}")
    except (TypeError, ValueError) as error:
        raise InputError(f"a sample must be a vector of numbers: {error}") from error
    if single and rows.ndim <= 1:
        rows = rows.reshape(1, -1)
    elif single or rows.ndim != 2:
        wanted = "one vector" if single else "a matrix with one vector a row"
        raise InputError(f"expected {wanted}, not an array of shape {rows.shape}")
    if not 0 < rows.shape[1] <= MAX_DIMENSION:
        raise InputError(f"a sample must have 1 to {MAX_DIMENSION} values, not {rows.shape[1]}")
    if dimension not in (None, rows.shape[1]):
        raise InputError(f"this model takes samples of {dimension} values, not {rows.shape[1]}")
    require_finite(rows)
    # Read-only input would make numba compile every kernel a second time.
    return rows.astype(dtype, order="C", copy=not rows.flags.writeable)


def require_finite(rows: Array) -> None:
    """Also refuses values so large that their distances would not be."""
    values = rows.reshape(-1)
    if (
        values.size
        and not -MAX_MAGNITUDE <= values.item(values.argmin()) <= values.item(values.argmax()) <= MAX_MAGNITUDE
    ):
        raise InputError(f"a sample's values must be finite and within {MAX_MAGNITUDE:g} of zero")
