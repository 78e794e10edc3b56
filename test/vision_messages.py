"""vision_msgs has no wheel, so where it is missing the tests generate a package with the same fields."""

import ctypes
import hashlib
import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

SOURCE = Path(__file__).with_name("vision_msgs_package")


@cache
def provide_vision_msgs():
    """Make it importable here. Returns the variables with which a child process finds it too."""
    if find_spec("vision_msgs"):
        return {}
    prefix = _built()
    packages = next(prefix.glob("lib/python*/site-packages"))
    sys.path.append(str(packages))
    # The middleware opens these by name, and this process has read its library path already.
    for library in prefix.glob("lib/*.so"):
        ctypes.CDLL(str(library))
    added = {"PYTHONPATH": packages, "LD_LIBRARY_PATH": prefix / "lib"}
    return {name: os.pathsep.join(filter(None, [os.environ.get(name), str(path)])) for name, path in added.items()}


def _built():
    """Kept with the Python environment, but off its path: the other tests must run without it."""
    definitions = b"".join(path.read_bytes() for path in sorted(SOURCE.rglob("*.*")))
    prefix = Path(sys.prefix, "test_packages", f"vision_msgs-{hashlib.sha256(definitions).hexdigest()[:12]}")
    prefix.parent.mkdir(exist_ok=True)
    with FileLock(f"{prefix}.lock"), TemporaryDirectory() as build:
        if not (prefix / "complete").exists():
            ros = os.environ.get("AMENT_PREFIX_PATH", sys.prefix)
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            environment = {**os.environ, "AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros, "PATH": path}
            options = {
                "BUILD_TESTING": "OFF",
                "CMAKE_INSTALL_PREFIX": prefix,
                "CMAKE_INSTALL_RPATH": prefix / "lib",
                "Python3_EXECUTABLE": sys.executable,
            }
            configure = ["-S", SOURCE, "-B", build, *(f"-D{name}={value}" for name, value in options.items())]
            for arguments in (configure, ["--build", build, "--target", "install"]):
                subprocess.run(["cmake", *arguments], env=environment, check=True)
            (prefix / "complete").touch()
    return prefix
