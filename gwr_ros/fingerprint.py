"""Tell whether something derived was made with today's constants."""

import hashlib
import sys

import numpy as np

from gwr_ros import __version__


def fingerprint(*values: object, modules: tuple[str, ...] = ()) -> str:
    """A hash of the package's version, these values, and the upper-case constants of these imported modules."""
    constants = [
        (name, value.tolist() if isinstance(value, np.ndarray) else value)
        for module in modules
        for name, value in sorted(vars(sys.modules[module]).items())
        if name.isupper() and isinstance(value, int | float | str | tuple | dict | np.ndarray)
    ]
    return hashlib.sha256(repr((__version__, values, constants)).encode()).hexdigest()[:16]
