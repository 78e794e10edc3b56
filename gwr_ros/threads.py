"""Keep the numerical libraries from taking every core of a robot."""

import os
import sys

_POOL_SIZES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def limit_threads() -> None:
    """One thread for OpenCV and BLAS, here and in child processes. Call it first thing in an executable."""
    os.environ.update(dict.fromkeys(_POOL_SIZES, "1"))
    # Libraries that are loaded already have read the environment.
    if "cv2" in sys.modules:
        sys.modules["cv2"].setNumThreads(1)
    if "numpy" in sys.modules:
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)
