"""What a process tells its middleware through the environment, before ROS 2 starts. A user's own choices stand."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from gwr_ros.errors import GwrError

_SEGMENT_BYTES = 2**24
"""As in large_images.xml."""
LEAST_SOCKET_BYTES = 2**22
RAISE_SOCKET_LIMIT = f"sudo sysctl -w net.core.rmem_max={LEAST_SOCKET_BYTES}"
_MOST_SOCKET_BYTES = 2**24
_PROFILE_BEFORE_KILTED, _PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_OWN_TRANSPORTS = (_PROFILE, _PROFILE_BEFORE_KILTED, "FASTDDS_BUILTIN_TRANSPORTS", "ROS2_EASY_MODE")
_PEERS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_SUPER_CLIENT", "ROS2_EASY_MODE", "CYCLONEDDS_URI")
_CONFINABLE = ("rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp", "rmw_cyclonedds_cpp")


def middleware_name() -> str:
    if name := os.environ.get("RMW_IMPLEMENTATION"):
        return name
    return str(import_module("rclpy").get_rmw_implementation_identifier()) if find_spec("rclpy") else ""


def keep_discovery_local() -> None:
    """Let only this host find the process's nodes. Raises `GwrError` under a middleware that would not obey."""
    if (name := middleware_name()) and name not in _CONFINABLE:
        raise GwrError(
            f"{name} cannot be confined to this host, so others could watch and teach: "
            "run this command with RMW_IMPLEMENTATION=rmw_fastrtps_cpp"
        )
    for variable in (*_PEERS, _PROFILE, _PROFILE_BEFORE_KILTED):  # A profile can name other hosts too.
        os.environ.pop(variable, None)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


def has_own_transports() -> bool:
    files = ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml")
    return any(map(os.environ.get, _OWN_TRANSPORTS)) or any(Path(name).exists() for name in files)


def socket_buffer_limit() -> int:
    limit = Path("/proc/sys/net/core/rmem_max")
    return int(limit.read_text()) if limit.exists() else 0


class Transports:
    """Fast DDS's default shared-memory segment is smaller than a VGA image, which delays it or, as best effort, loses
    it. So a process that publishes images gets a larger segment, and any other asks to be sent to by UDP.
    """

    def __init__(self, stack: ExitStack, publishes_images: bool) -> None:
        self._stack = stack
        self._until_started = stack.enter_context(ExitStack())
        self._has_segment = publishes_images and use_large_shared_memory()
        # A socket does better only where the kernel lets it hold several images.
        if not publishes_images and not has_own_transports() and socket_buffer_limit() >= LEAST_SOCKET_BYTES:
            self._until_started.enter_context(_udp_profile())

    def started(self) -> None:
        """Call it when a node exists. With the first, Fast DDS has read its profile and made its segments."""
        self._until_started.close()
        if self._has_segment:
            self._stack.enter_context(_segments_removed_after_a_kill())
            self._has_segment = False


def use_large_shared_memory() -> bool:
    has_room = Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free >= 2 * _SEGMENT_BYTES
    if is_used := has_room and not has_own_transports():
        os.environ[_profile_variable()] = str(Path(__file__).with_name("large_images.xml"))
    return is_used


@contextmanager
def _udp_profile() -> Iterator[None]:
    only_local = os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    profile = Template(Path(__file__).with_name("udp_receiver.xml").read_text()).substitute(
        buffer_bytes=min(socket_buffer_limit(), _MOST_SOCKET_BYTES),
        interfaces="<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>" if only_local else "",
    )
    with ExitStack() as stack:
        with suppress(OSError):  # A full or read-only disk must not keep a node from starting.
            path = Path(stack.enter_context(TemporaryDirectory(prefix="gwr_")), "profile.xml")
            path.write_text(profile)
            os.environ[variable := _profile_variable()] = str(path)
            stack.callback(os.environ.pop, variable)
        yield


@contextmanager
def _segments_removed_after_a_kill() -> Iterator[None]:
    """A shell waits for a line from this process, and removes the segments if its input ends without one."""
    mapped = re.findall(r"/dev/shm/fast(?:dds|rtps)_[0-9a-f]{16}$", Path("/proc/self/maps").read_text(), re.MULTILINE)
    # Only its owner holds a segment's lock file open.
    held = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
    files = [name for segment in set(mapped) if f"{segment}_el" in held for name in (segment, f"{segment}_el")]
    command = ["sh", "-c", 'read -r _ || rm -f -- "$@"', "sh", *files]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as janitor:
        try:
            yield
        finally:
            janitor.communicate(b"\n")


def _profile_variable() -> str:
    is_new = any(int(package.version.partition(".")[0]) >= 9 for package in distributions(name="rclpy"))
    return _PROFILE if is_new else _PROFILE_BEFORE_KILTED
