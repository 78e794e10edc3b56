"""`gwr doctor`. It imports each library only inside a check, since any of them may be broken."""

import os
import platform
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal, NamedTuple

import click

from gwr_ros.cli.options import model_option
from gwr_ros.cli.ros_command import RosCommand
from gwr_ros.errors import GwrError
from gwr_ros.outputs.text import printable

_LIBRARIES = ("numpy", "cv2", "numba", "scipy", "av", "PIL", "aiohttp", "rosbags", "bs4")
_REINSTALL = "run the pip command of the install again"
_LEAST_FREE_BYTES = 10**9
_LOSSY_SHARE = 0.05
_STALE_SECONDS = 0.5


class Diagnosis(NamedTuple):
    level: Literal["ok", "warn", "FAIL"]
    text: str


@click.command("doctor", cls=RosCommand)
@model_option
@click.option("--camera", metavar="TOPIC", help="The image topic to listen to.  [default: image_raw, if it is there]")
@click.option("--seconds", type=click.FloatRange(2, 600), default=5.0, help="How long to listen.")
def command(model: Path, camera: str | None, seconds: float, ros_arguments: list[str]) -> None:
    """Check this machine and a running camera, and say what to do. Exits with 1 if a check fails."""
    checks: dict[str, Callable[[], Iterator[Diagnosis]]] = {
        "versions": _versions,
        "kernels": _kernels,
        "model": partial(_model, model.expanduser()),
        "middleware": _middleware,
    }
    if camera or ros_arguments or find_spec("rclpy"):
        checks["camera"] = partial(_camera, camera, seconds, ros_arguments)
    failed = False
    for name, check in checks.items():
        for level, text in _diagnoses(check):
            click.echo(f"{level:<5}{name:<12}{printable(text)}")
            failed |= level == "FAIL"
    if failed:
        raise SystemExit(1)


def _diagnoses(check: Callable[[], Iterator[Diagnosis]]) -> Iterator[Diagnosis]:
    try:
        yield from check()
    except Exception as error:
        cause = str(error) if isinstance(error, GwrError | OSError) else f"cannot be checked: {error!r}"
        yield Diagnosis("FAIL", " ".join(cause.split()))


def _versions() -> Iterator[Diagnosis]:
    versions = [f"Python {platform.python_version()} on {platform.machine()}"]
    for name in _LIBRARIES:
        try:
            versions.append(f"{name} {getattr(import_module(name), '__version__', '')}".strip())
        except Exception as error:
            yield Diagnosis("FAIL", f"{name} does not import ({error}): {_REINSTALL}")
    yield Diagnosis("ok", ", ".join(versions))


def _kernels() -> Iterator[Diagnosis]:
    from gwr_ros.compiling import announcing_compiles
    from gwr_ros.kernel_cache import cache_folders
    from gwr_ros.precompile import precompile

    announced = []

    def announce(text: str) -> None:
        announced.append(text)
        click.echo(text, err=True)

    with announcing_compiles(announce):
        precompile()
    if announced and not any(map(_is_writable, cache_folders())):
        yield Diagnosis("warn", "every start has to compile them: set NUMBA_CACHE_DIR to a writable folder")
    else:
        yield Diagnosis("ok", "compiled for this machine")


def _model(model: Path) -> Iterator[Diagnosis]:
    from gwr_ros.storage.model import load_recognizer, recognizer_folder

    if not _is_writable(model):
        yield Diagnosis("FAIL", f"{model} cannot be written, so nothing learnt is kept: choose another with --model")
    elif (free := shutil.disk_usage(_nearest_existing(model)).free) < _LEAST_FREE_BYTES:
        yield Diagnosis("warn", f"the disk of {model} has only {free / 1e6:.0f} MB free: make room, or choose another")
    if recognizer_folder(model).exists():
        lessons = load_recognizer(model, lessons_only=True).lessons()
        yield Diagnosis("ok", f"{model} holds {len(lessons)} lessons of {len({one.label for one in lessons})} actions")
    else:
        yield Diagnosis("ok", f"{model} holds no model yet")


def _middleware() -> Iterator[Diagnosis]:
    from gwr_ros.nodes import middleware

    if not find_spec("rclpy"):
        yield Diagnosis("warn", 'no ROS 2, which only run, play and demo need: source yours, or pip install ".[ros]"')
        return
    name = middleware.middleware_name()
    domain = os.environ.get("ROS_DOMAIN_ID") or 0
    yield Diagnosis("ok", f"ROS 2 {os.environ.get('ROS_DISTRO', '')}".strip() + f" with {name}, domain {domain}")
    if not find_spec("vision_msgs"):
        yield Diagnosis("ok", "without vision_msgs: install it to use a person detector's boxes")
    if middleware.socket_buffer_limit() < middleware.LEAST_SOCKET_BYTES and "zenoh" not in name:
        yield Diagnosis("warn", f"socket buffers are smaller than an image: run `{middleware.RAISE_SOCKET_LIMIT}`")


def _camera(topic: str | None, seconds: float, ros_arguments: list[str]) -> Iterator[Diagnosis]:
    from gwr_ros.nodes.process import ros_process

    with ros_process(ros_arguments) as process:
        report = process.add("camera_check", topic or "image_raw", seconds).report
        process.run()
    if not report.arrivals:
        is_expected = topic or report.has_publisher
        advice = "" if report.has_publisher else "; start the camera, and name its topic with --camera"
        yield Diagnosis("FAIL" if is_expected else "warn", "; ".join(report.problems or ["no image came"]) + advice)
        return
    sent = len(report.arrivals) + report.lost
    summary = f"{report.topic}: {report.kind or 'unusable'} at {report.rate:.1f} Hz, {report.lost} of {sent} lost"
    yield Diagnosis("ok" if report.windows else "FAIL", summary)
    yield from (Diagnosis("warn", problem) for problem in report.problems)
    if report.lost > _LOSSY_SHARE * sent:
        yield Diagnosis("warn", "images are lost: lower the camera's resolution, or use its compressed topic")
    if abs(report.age) <= _STALE_SECONDS:
        yield Diagnosis("ok", f"stamps are {report.age * 1e3:.0f} ms old on arrival")
    else:
        yield Diagnosis(
            "warn",
            f"stamps are {abs(report.age):.1f} s {'behind' if report.age > 0 else 'ahead of'} this machine's clock: "
            "unless this is a bag or a simulation, synchronise the clocks; a label_span must go by the camera's",
        )


def _nearest_existing(path: Path) -> Path:
    return next(folder for folder in (path.absolute(), *path.absolute().parents) if folder.exists())


def _is_writable(folder: Path) -> bool:
    try:
        with TemporaryFile(dir=_nearest_existing(folder)):
            return True
    except OSError:
        return False
