"""Offer declared settings as ROS parameters."""

from collections.abc import Callable
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from gwr_ros.errors import InputError
from gwr_ros.nodes.settings import constraints
from gwr_ros.settings import Settings

S = TypeVar("S", bound=Settings)


class Parameters:
    """Declares every setting of `groups` on a node. Raises `InputError` if one is given a value it cannot have.

    `refusal(name)` says why a parameter cannot be changed now, or nothing if it can.
    """

    def __init__(
        self,
        node: Node,
        *groups: type[Settings],
        refusal: Callable[[str], str] = lambda name: f"{name} is only read at start",
    ) -> None:
        self._node = node
        self._declarations = {name: entry for group in groups for name, entry in group.declarations().items()}
        self._given: dict[str, Any] = {}
        self._showing = False
        self._refusal = refusal
        for name, declaration in self._declarations.items():
            descriptor = ParameterDescriptor(
                description=declaration.description,
                additional_constraints=constraints(declaration),
                dynamic_typing=True,  # ROS would refuse `5` where it expects `5.0`
            )
            value = node.declare_parameter(name, None, descriptor).value
            if value is not None:
                self._given[name] = self._checked(name, value)
        node.add_on_set_parameters_callback(self._on_set)
        self._show({name: self[name] for name in self._declarations})

    def __getitem__(self, name: str) -> Any:
        return self._given.get(name, self._declarations[name].default)

    def given(self, group: type[Settings]) -> dict[str, Any]:
        """Only what the user set: a stored model supplies the rest."""
        return {name: self._given[name] for name in group.declarations() if name in self._given}

    def settings(self, group: type[S]) -> S:
        return group(**self.given(group))

    def show(self, settings: Settings) -> None:
        """Let `ros2 param get` report the values in force."""
        self._show({name: getattr(settings, name) for name in settings.declarations() if name in self._declarations})

    def _show(self, values: dict[str, Any]) -> None:
        self._showing = True
        self._node.set_parameters_atomically([Parameter(name, value=value) for name, value in values.items()])
        self._showing = False

    def _checked(self, name: str, value: Any) -> Any:
        declaration = self._declarations[name]
        kind = type(declaration.default)
        if type(value) is int and kind in (float, str):
            value = kind(value)  # YAML reads `source:=0` and `rate:=2` as integers.
        declaration.check(name, value)
        return value

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        ours = [] if self._showing else [entry for entry in parameters if entry.name in self._declarations]
        try:
            values = {entry.name: self._checked(entry.name, entry.value) for entry in ours}
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name, value in values.items():
            if value != self._node.get_parameter(name).value and (reason := self._refusal(name)):
                return SetParametersResult(successful=False, reason=reason)
        self._given.update(values)
        return SetParametersResult(successful=True)
