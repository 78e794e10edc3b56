"""Real nodes in processes of their own, on a private ROS domain, and a probe node that talks to them."""

import gc
import itertools
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from importlib import import_module
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from filelock import FileLock, Timeout
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Header
from vision_messages import provide_vision_msgs

from gwr_ros.action import Teach
from gwr_ros.nodes.messages import image_message, time_message
from gwr_ros.nodes.middleware import keep_discovery_local

PATIENCE = float(os.environ.get("GWR_TEST_PATIENCE", 240))
"""Long enough for a first compile on a loaded machine."""


def wait_for(condition, what="a condition", patience=PATIENCE, meanwhile=None):
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        if meanwhile:
            meanwhile()
        time.sleep(0.02)
    return value


def ros_arguments(*remappings, **parameters):
    pairs = [("-r", rule) for rule in remappings] + [("-p", f"{name}:={value}") for name, value in parameters.items()]
    return ["--ros-args", *itertools.chain(*pairs)]


def stamped(pixels, stamp, frame_id="camera"):
    return image_message(pixels, Header(stamp=time_message(stamp), frame_id=frame_id))


class Child(subprocess.Popen):
    """A process whose standard output and error gather in `log`."""

    def __init__(self, command, environment):
        super().__init__(
            list(map(str, command)), env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.log = ""
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        with self.stdout:
            for line in self.stdout:
                self.log += line

    def finish(self, patience=PATIENCE):
        code = self.wait(patience)
        self._reader.join()
        return code

    def stop(self, number=signal.SIGTERM):
        """Signal it, and require a clean exit."""
        self.send_signal(number)
        assert self.finish() == 0, self.log
        assert "Traceback" not in self.log, self.log


class Goal:
    """A goal of `teach` that is under way, or over."""

    def __init__(self, client, **fields):
        self.feedback = []
        accepted = client.send_goal_async(Teach.Goal(**fields), lambda message: self.feedback.append(message.feedback))
        wait_for(accepted.done, "the goal to be accepted")
        self.handle = accepted.result()
        self._outcome = self.handle.get_result_async()
        wait_for(lambda: self.feedback or self.is_over(), "the lesson to begin")

    def is_over(self):
        return self._outcome.done()

    def result(self, meanwhile=None):
        wait_for(self.is_over, "the lesson's result", meanwhile=meanwhile)
        return self._outcome.result().result

    @property
    def status(self):
        self.result()
        return self._outcome.result().status


class Ros:
    """A context manager. `home` becomes the children's ROS_HOME."""

    def __init__(self, home):
        keep_discovery_local()
        self.home = Path(home)
        self.children = []
        self._clients = {}
        self.environment = {**os.environ, "ROS_HOME": str(self.home)}

    def __enter__(self):
        gc.collect()  # An earlier test's publishers can stay in the graph until they are collected.
        domain, self._lock = _free_domain()
        self.environment["ROS_DOMAIN_ID"] = str(domain)
        self._nodes = []
        self.node = self.participant("probe")
        self._executor = SingleThreadedExecutor(context=self.node.context)
        self._executor.add_node(self.node)
        self._reports = self.listen(DiagnosticArray, "/diagnostics")
        self._open = True
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()
        return self

    def __exit__(self, *_):
        for child in self.children:
            child.send_signal(signal.SIGINT)  # after SIGTERM, `ros2 launch` leaves its nodes running
        for child in self.children:
            try:
                child.finish(30)
            finally:
                child.kill()
            if "PYTEST_CURRENT_TEST" in os.environ:
                print(*child.args, child.log, sep="\n")
        self._open = False
        self._executor.create_task(lambda: None)
        self._thread.join()
        for node in self._nodes:
            node.destroy_node()
            node.context.shutdown()
        self._lock.release()

    def provide_vision_msgs(self):
        """From now on, children have that package. Returns its `msg` module."""
        self.environment |= provide_vision_msgs()
        return import_module("vision_msgs.msg")

    def participant(self, name):
        """A node with shared memory of its own, as if in another process."""
        context, domain = rclpy.Context(), int(self.environment["ROS_DOMAIN_ID"])
        quiet = [name, "--ros-args", "--disable-external-lib-logs"]
        rclpy.init(args=quiet, context=context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO)
        self._nodes.append(rclpy.create_node(name, context=context, start_parameter_services=False))
        return self._nodes[-1]

    def _spin(self):
        while self._open:
            self._executor.spin_once()

    def start(self, *command, **environment):
        self.children.append(Child(command, self.environment | environment))
        return self.children[-1]

    def gwr(self, *arguments, **environment):
        return self.start(sys.executable, "-m", "gwr_ros", *arguments, **environment)

    def executable(self, name, *arguments):
        """As `ros2 run gwr_ros NAME` finds it."""
        prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
        paths = [Path(prefix, "lib", "gwr_ros", name) for prefix in prefixes]
        return self.start(next(path for path in paths if path.exists()), *arguments)

    def run(self, *remappings, **parameters):
        """Start `gwr run`, and wait until it reads the default topics."""
        child = self.gwr("run", *ros_arguments(*remappings, **parameters))
        self.await_active(child)
        return child

    def await_active(self, child, name="/recognizer"):
        start = len(self._reports)

        def is_active():
            assert child.poll() is None, child.log
            return (report := self.report(name, start)) and report["state"] == "active"

        wait_for(is_active, f"{name} to be active")

    def play(self, *arguments):
        player = self.gwr("play", *arguments)
        assert player.finish() == 0, player.log

    def listen(self, kind, topic, qos=1000):
        """The list in which a topic's messages gather."""
        messages = []
        self.node.create_subscription(kind, topic, lambda message: messages.append(message), qos)
        return messages

    def publisher(self, kind, topic, qos=100, subscribers=1, node=None):
        publisher = (node or self.node).create_publisher(kind, topic, qos)
        wait_for(lambda: publisher.get_subscription_count() >= subscribers, f"a subscriber on {topic}")
        return publisher

    def client(self, kind, name):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        wait_for(self._clients[name].service_is_ready, f"the service {name}")
        return self._clients[name]

    def call(self, kind, name, /, **fields):
        future = self.client(kind, name).call_async(kind.Request(**fields))
        wait_for(future.done, f"an answer from {name}")
        return future.result()

    def teach(self, **fields):
        if "teach" not in self._clients:
            # On the executor's thread: rclpy lets it see an action client that is only half made.
            making = self._executor.create_task(lambda: ActionClient(self.node, Teach, "teach"))
            wait_for(making.done, "an action client")
            self._clients["teach"] = making.result()
        wait_for(self._clients["teach"].server_is_ready, "the action teach")
        return Goal(self._clients["teach"], **fields)

    def set_parameter(self, name, value, node="recognizer"):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0]

    def parameter(self, name, node="recognizer"):
        return parameter_value_to_python(self.call(GetParameters, f"{node}/get_parameters", names=[name]).values[0])

    def report(self, name="/recognizer", start=0):
        """A node's latest diagnostics as a dict, or None."""
        for array in reversed(self._reports[start:]):
            for status in array.status:
                if status.name == name:
                    values = {pair.key: pair.value for pair in status.values}
                    return {"level": ord(status.level), "message": status.message, **values}
        return None

    def await_report(self, condition, name="/recognizer", meanwhile=None):
        """The first diagnostics from now on that meet the condition."""
        start = len(self._reports)

        def fitting():
            report = self.report(name, start)
            return report if report and condition(report) else None

        return wait_for(fitting, f"diagnostics of {name}", meanwhile=meanwhile)


def _free_domain():
    """Test runs on one machine must not hear each other."""
    for domain in range(100, 80, -1):
        lock = FileLock(Path(tempfile.gettempdir(), f"gwr_ros-domain-{domain}.lock"), timeout=0)
        try:
            lock.acquire()
        except (Timeout, PermissionError):
            continue
        return domain, lock
    raise RuntimeError("every ROS domain for tests is taken")
