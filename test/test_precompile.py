"""A kernel that the build leaves out is compiled on a live frame, and stalls the stream for seconds."""

import subprocess
import sys

PROGRAM = """
import gc
from gwr_ros.kernel_cache import KernelCache
from gwr_ros.precompile import precompile

precompile()
kernels = [cache._dispatcher for cache in gc.get_objects() if isinstance(cache, KernelCache)]
called_by_kernels = {name for kernel in kernels for name in kernel.py_func.__code__.co_names}
print(*sorted(k.__name__ for k in kernels if not k.signatures and k.__name__ not in called_by_kernels))
"""


def test_the_build_compiles_every_kernel():
    left_out = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True).stdout
    assert left_out.split() == []
