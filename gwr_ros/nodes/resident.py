"""Keeps a long-running process's resident memory to what it uses. Without Linux and glibc, this does nothing."""

import ctypes
import mmap
import re
from contextlib import suppress
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_COMPILER_PAGES = re.compile(
    r"^([0-9a-f]+)-([0-9a-f]+) r-.p .*/libllvmlite\.so\n(?:[A-Z].*\n)*?Anonymous: +(\d+) kB", re.MULTILINE
)


def tune_allocator() -> None:
    """glibc would map and clear fresh pages for every large image."""
    with suppress(AttributeError, OSError, TypeError):
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        mallopt(_M_TRIM_THRESHOLD, 32 << 20)
        mallopt(_M_ARENA_MAX, 1)  # so that saving reuses the memory that loading freed on another thread


def trim_heap() -> None:
    """Give back the holes that loading, a rebuild or a crowd has left."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def unmap_compiler() -> None:
    """Loading the kernels has touched much of LLVM. Its pages come back from their file if it is ever needed again."""
    with suppress(AttributeError, OSError, TypeError):
        madvise = ctypes.CDLL(None).madvise
        for start, end, written in _COMPILER_PAGES.findall(Path("/proc/self/smaps").read_text(errors="replace")):
            if written == "0":  # Relocated pages differ from the file.
                first, size = int(start, 16), int(end, 16) - int(start, 16)
                madvise(ctypes.c_void_p(first), ctypes.c_size_t(size), mmap.MADV_DONTNEED)
