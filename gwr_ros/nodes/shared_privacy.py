"""The recognizer and the memory both store pictures. Whichever is told to keep fewer tells the other."""

from rcl_interfaces.msg import ParameterEvent
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile

from gwr_ros.nodes.parameters import Parameters
from gwr_ros.privacy import PrivacySettings

_TOPIC = "_privacy"
_QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class SharedPrivacy:
    """Only ever tightens: a node that returns with old settings must not switch the other's pictures on."""

    def __init__(self, node: Node, parameters: Parameters) -> None:
        self._node, self._parameters = node, parameters
        self._publisher = node.create_publisher(ParameterEvent, _TOPIC, _QOS)
        self._subscription = node.create_subscription(ParameterEvent, _TOPIC, self._adopt, _QOS)
        self.announce()

    def announce(self) -> None:
        values = [Parameter(name, value=self._parameters[name]) for name in PrivacySettings.declarations()]
        sender = self._node.get_fully_qualified_name()
        self._publisher.publish(ParameterEvent(node=sender, new_parameters=[one.to_parameter_msg() for one in values]))

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
        self._node.destroy_publisher(self._publisher)

    def _adopt(self, event: ParameterEvent) -> None:
        if event.node == self._node.get_fully_qualified_name():
            return
        theirs = {entry.name: Parameter.from_parameter_msg(entry).value for entry in event.new_parameters}
        is_stricter = {
            "store_pictures": self._parameters["store_pictures"] and not theirs["store_pictures"],
            "picture_days": 0 < theirs["picture_days"] < (self._parameters["picture_days"] or float("inf")),
        }
        for name in filter(is_stricter.get, is_stricter):
            self._node.get_logger().info(f"{name} is {str(theirs[name]).lower()} in {event.node}, and so here too")
            self._node.set_parameters([Parameter(name, value=theirs[name])])
