"""Machine code on disk, named after everything that went into it.

numba's own cache goes by the date of a kernel's file. It misses a change to a function or constant from another file,
and it loses what was compiled at build time as soon as the package is copied.
"""

import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumMeta
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numba
import numpy as np
from numba.core import caching, compiler, serialize, types
from numba.core.runtime import rtsys


def cache_folders() -> list[Path]:
    """All are read, and the first that can be is written."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen)]
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111, homeless users
    return [Path(__file__).with_name("__pycache__"), Path(user_cache, "gwr_ros")]


class KernelCache(caching.NullCache):
    """One file for each kernel, signature and processor, so that processes that compile at once cannot clash."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Machine code needs only the runtime. Readying the whole compiler would take 0.3 s and import SciPy.
        rtsys.initialize(context)
        name = self._file_name(signature, context.codegen())
        for folder in cache_folders():
            with suppress(OSError, EOFError, pickle.UnpicklingError), (folder / name).open("rb") as file:
                return compiler.CompileResult._rebuild(context, *_Unpickler(file).load())
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return  # It holds addresses in this process.
        name, content = self._file_name(signature, compiled.codegen), serialize.dumps(compiled._reduce())
        for folder in cache_folders():
            with suppress(OSError):
                _write(folder / name, content)
                break

    def _file_name(self, signature: Any, codegen: Any) -> str:
        tools = sys.implementation.cache_tag, numba.__version__, np.__version__.rsplit(".", 1)[0]
        debugging = numba.config.BOUNDSCHECK, numba.config.DEBUGINFO_DEFAULT
        inputs = tools, debugging, codegen.magic_tuple(), signature, self._dispatcher
        function = self._dispatcher.py_func
        text = "\n".join(_Ingredients(function.__module__.partition(".")[0]).of(inputs))
        return f"{function.__name__}.{hashlib.sha256(text.encode()).hexdigest()[:32]}.nbc"


class _Unpickler(pickle.Unpickler):
    """numba imports the module of every function that went into a kernel, and so SciPy, for globals that go unused."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return (lambda _, *rest: found("numba", *rest)) if name == "_rebuild_env" else found


class _Ingredients:
    """Spells out a value, and all that the package's functions in it refer to, the same way in every process."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._seen: set[Callable[..., Any]] = set()

    def of(self, value: Any) -> Iterator[str]:
        yield type(value).__name__
        if isinstance(value, tuple | list):
            yield f"{len(value)} {getattr(value, '_fields', '')}"
            for item in value:
                yield from self.of(item)
        elif isinstance(value, dict):
            yield from self.of(sorted(value.items()))
        elif isinstance(value, set | frozenset):
            yield from sorted(map(repr, value))
        elif isinstance(value, np.ndarray):
            yield f"{value.dtype} {value.shape} {value.strides} {hashlib.sha256(value.tobytes()).hexdigest()}"
        elif isinstance(value, types.BaseTuple):
            yield from self.of((getattr(value, "instance_class", None), value.types))
        elif isinstance(value, types.Type):
            yield str(value)
        elif isinstance(value, EnumMeta):
            yield repr(dict(value.__members__))
        elif isinstance(value, type):
            yield f"{value.__module__}.{value.__qualname__} {getattr(value, '_fields', '')}"
            yield from self.of(getattr(value, "_field_defaults", None))
        elif isinstance(value, CodeType):
            yield from self.of((value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_argcount))
        elif callable(value):
            yield from self.of(getattr(value, "targetoptions", None))
            yield from self._function(inspect.unwrap(value))
        else:
            yield value.__name__ if isinstance(value, ModuleType) else repr(value)

    def _function(self, function: Any) -> Iterator[str]:
        yield f"{getattr(function, '__module__', '')}.{function.__name__}"
        if isinstance(function, FunctionType) and self._is_ours(function.__module__) and function not in self._seen:
            self._seen.add(function)
            cells = [cell.cell_contents for cell in function.__closure__ or ()]
            yield from self.of((function.__code__, function.__defaults__, cells))
            yield from self._named(sorted(_names(function.__code__)), function.__globals__)

    def _named(self, names: list[str], scope: dict[str, Any]) -> Iterator[str]:
        for name in filter(scope.__contains__, names):
            value = scope[name]
            yield from self.of((name, value))
            if isinstance(value, ModuleType) and self._is_ours(value.__name__):
                yield from self._named([other for other in names if other != name], vars(value))

    def _is_ours(self, module: str) -> bool:
        return module.partition(".")[0] == self._package


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, also when the power fails."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
