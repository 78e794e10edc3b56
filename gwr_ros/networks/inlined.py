"""The short steps that a kernel is composed of."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def inlined(function: F) -> F:
    """A step that only kernels call and that allocates nothing. It is compiled and cached as part of its caller.

    It counts no references: for a tuple of arrays, that would take longer than a small network's whole step.
    """
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(F, njit(error_model="numpy", **options)(function))
