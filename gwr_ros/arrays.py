"""Names for the array types that cross module borders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Pixels = NDArray[Any]
"""An 8-bit picture: grey (rows, columns) or BGR (rows, columns, 3)."""
State = dict[str, Array]
"""Everything a learner has learnt, as named arrays of numbers or text."""


def nest(prefix: str, state: State) -> State:
    """Put a part's state under its own name."""
    return {f"{prefix}/{name}": array for name, array in state.items()}


def unnest(prefix: str, state: State) -> State:
    """Take out what `nest` put in."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in state.items() if name.startswith(start)}
