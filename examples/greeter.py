"""Greets whoever waves: python examples/greeter.py --ros-args -p gesture:=wave"""

from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import String

from gwr_ros.msg import ActionEvent


class Greeter(Node):
    def __init__(self) -> None:
        super().__init__("greeter")
        self._gesture = self.declare_parameter("gesture", "wave").value
        self._speech = self.create_publisher(String, "say", 10)
        self.create_subscription(ActionEvent, "action_events", self._on_event, 10)

    def _on_event(self, event: ActionEvent) -> None:
        if event.label == self._gesture and event.phase == ActionEvent.BEGAN:
            greeting = f"Hello, person {event.track}!"
            self.get_logger().info(greeting)
            self._speech.publish(String(data=greeting))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Greeter())
