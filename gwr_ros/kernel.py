"""How this package compiles its numba kernels, and the steps that they are composed of."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

from gwr_ros.kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


def kernel(function: F) -> F:
    """Compile on first call, release the GIL, and cache on disk where there is somewhere to write."""
    dispatcher = njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(dispatcher)
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """A step that only kernels call and that allocates nothing. It is compiled and cached as part of its caller.

    It counts no references: for a tuple of arrays, that would take longer than a small network's whole step.
    """
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(F, njit(error_model="numpy", **options)(function))
