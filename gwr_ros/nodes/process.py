"""Run nodes in this process until a signal or their work ends it. Imports nothing heavy until the process is set up."""

import gc
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gwr_ros.errors import GwrError, InputError
from gwr_ros.nodes import resident
from gwr_ros.nodes.middleware import Transports
from gwr_ros.stopping import Stop
from gwr_ros.threads import limit_threads

_TRIM_SECONDS = 30.0


class Process:
    """Gives each node a thread of its own. Nodes start in the order they are added, and stop in reverse."""

    def __init__(self, stack: ExitStack, stop: Stop, transports: Transports) -> None:
        self._stack, self._stop, self._transports = stack, stop, transports
        self._nodes: list[Any] = []
        self._finished = threading.Event()
        self._failure: BaseException | None = None

    def add(self, name: str, *arguments: Any, **parameters: Any) -> Any:
        """Create the node in gwr_ros.nodes.<name>. Parameters that are not None override the command line's."""
        from rclpy.node import Node
        from rclpy.parameter import Parameter

        node_class = getattr(import_module(f"{__package__}.{name}"), name.title().replace("_", "") + "Node")
        overrides = [Parameter(key, value=value) for key, value in parameters.items() if value is not None]
        node = node_class.__new__(node_class)
        try:
            node.__init__(*arguments, parameter_overrides=overrides)
        except Exception:
            # Or else rclpy, at shutdown, calls the half-built node's own destroy_node.
            with suppress(AttributeError):
                Node.destroy_node(node)
            raise
        self._transports.started()
        self._stack.callback(node.destroy_node)
        self._nodes.append(node)
        return node

    def run(self, duration: float | None = None, on_start: Callable[[], None] = lambda: None) -> None:
        """Call each node's `start(finish)`, then serve until a signal, the duration or `finish(error=None)`.

        A node's `stop()`, if it has one, is called while all are still served.
        """
        for node in self._nodes:
            node.start(self.finish)
        # What exists now lives to the end. Scanning it again would stall a frame for tens of milliseconds.
        gc.freeze()
        gc.enable()
        with ExitStack() as threads:
            self._stop.defer()
            for node in self._nodes:
                threads.enter_context(self._spinning(node))
            on_start()
            self._serve(time.monotonic() + (math.inf if duration is None else duration))
            for node in reversed(self._nodes):
                getattr(node, "stop", lambda: None)()
        if self._failure:
            raise self._failure

    def finish(self, error: BaseException | None = None) -> None:
        self._failure = self._failure or error
        self._finished.set()

    def _serve(self, deadline: float) -> None:
        trimmed = -math.inf
        while not (self._stop.requested or time.monotonic() > deadline or self._finished.wait(0.1)):
            if time.monotonic() - trimmed > _TRIM_SECONDS:
                resident.trim_heap()
                trimmed = time.monotonic()

    @contextmanager
    def _spinning(self, node: Any) -> Iterator[None]:
        from rclpy.executors import SingleThreadedExecutor

        from gwr_ros.nodes.problems import Incidents

        executor, incidents = SingleThreadedExecutor(), Incidents(node.get_logger())
        executor.add_node(node)
        done = threading.Event()

        def spin() -> None:
            while not done.is_set():
                try:
                    executor.spin_once()
                except Exception as error:
                    # rclpy raises for others' faults too, such as a caller that left before its answer.
                    incidents.note(error)

        thread = threading.Thread(target=spin, name=node.get_name())
        thread.start()
        try:
            yield
        finally:
            done.set()
            executor.create_task(lambda: None)  # spin_once only returns after some work
            thread.join()
            executor.remove_node(node)


@contextmanager
def ros_process(ros_arguments: Sequence[str], publishes_images: bool = False) -> Iterator[Process]:
    stop = Stop()
    gc.disable()  # until the nodes run: imports make much to scan and little to free
    limit_threads()
    _tune_for_frames()
    rclpy = _import_rclpy()
    from gwr_ros.nodes.rclpy_internals import UnknownArgumentsError

    arguments = ["gwr", *ros_arguments, *_logging_arguments()]
    try:
        rclpy.init(args=arguments, signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
    except UnknownArgumentsError as error:
        raise InputError(f"ROS 2 does not know the arguments {error}") from None
    except RuntimeError as error:
        raise InputError(f"ROS 2 cannot start: {' '.join(str(error).split(', at ')[0].split())}") from None
    with ExitStack() as stack:
        transports = Transports(stack, publishes_images)
        stack.callback(rclpy.try_shutdown)
        yield Process(stack, stop, transports)


def main(name: str) -> None:
    """The executable of one node."""
    try:
        with ros_process(sys.argv[1:], publishes_images=name == "player") as process:
            process.add(name)
            process.run()
    except (GwrError, OSError) as error:
        sys.exit(f"Error: {error}")


def _tune_for_frames() -> None:
    # A thread that computes in Python keeps the frame thread waiting for this long, after each of its calls into C.
    sys.setswitchinterval(1e-4)
    resident.tune_allocator()


def _import_rclpy() -> Any:
    if not find_spec("rclpy"):
        raise GwrError(
            'this command needs ROS 2: run pip install ".[ros]" in the gwr_ros folder '
            "(Linux x86_64, Python up to 3.14), or source your own ROS 2 and build with colcon"
        )
    if not find_spec("gwr_ros.msg"):
        raise GwrError(
            "gwr_ros was installed without its messages: install it again with make and a C++ compiler at hand"
        )
    return import_module("rclpy")


def _logging_arguments() -> list[str]:
    """ROS 2 refuses to start where it cannot write its log files."""
    from gwr_ros.storage.model import ros_home

    folder = Path(os.environ.get("ROS_LOG_DIR") or ros_home() / "log").expanduser()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return [] if os.access(folder, os.W_OK) else ["--ros-args", "--disable-external-lib-logs"]
