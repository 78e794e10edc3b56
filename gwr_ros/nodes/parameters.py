"""Offer declared settings as ROS parameters."""

import sys
from array import array
from collections.abc import Callable
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from gwr_ros.errors import InputError, ModelError
from gwr_ros.nodes.settings import constraints
from gwr_ros.settings import Settings

S = TypeVar("S", bound=Settings)
PERMISSIVE = {"learning": True, "store_pictures": True, "picture_days": 0.0}
"""The value of each privacy switch that keeps the most about people."""


class Parameters:
    """Declares every setting of `groups` on a node. Raises `InputError` if one is given a value it cannot have.

    `refusal(name)` says why a parameter cannot be changed now, or nothing if it can. `on_change(values)` puts changes
    into effect: an `InputError` refuses them, and a `ModelError` says that they hold but could not be saved.
    """

    def __init__(
        self,
        node: Node,
        *groups: type[Settings],
        refusal: Callable[[str], str] = lambda name: f"{name} is only read at start",
        on_change: Callable[[dict[str, Any]], None] = lambda values: None,
    ) -> None:
        self._node = node
        self._declarations = {name: entry for group in groups for name, entry in group.declarations().items()}
        self._given: dict[str, Any] = {}
        self._in_force = {name: entry.default for name, entry in self._declarations.items()}
        self._showing = False
        self._refusal, self._on_change = refusal, on_change
        for name, declaration in self._declarations.items():
            descriptor = ParameterDescriptor(
                description=declaration.description,
                additional_constraints=constraints(declaration),
                dynamic_typing=True,  # ROS would refuse `5` where it expects `5.0`
            )
            value = node.declare_parameter(name, None, descriptor).value
            if value is not None and not self._repeats_permissive_default(name, self._checked(name, value)):
                self._given[name] = self._checked(name, value)
        node.add_on_set_parameters_callback(self._on_set)
        self.show_values(self._in_force | self._given)

    def __getitem__(self, name: str) -> Any:
        return self._in_force[name]

    def given(self, *groups: type[Settings]) -> dict[str, Any]:
        """Only what the user set: a stored model supplies the rest."""
        return {name: self._given[name] for group in groups for name in group.declarations() if name in self._given}

    def settings(self, group: type[S]) -> S:
        return group(**self.given(group))

    def show(self, settings: Settings) -> None:
        """Let `ros2 param get` report the values in force."""
        self.show_values({name: getattr(settings, name) for name in settings.declarations() if name in self._in_force})

    def show_values(self, values: dict[str, Any]) -> None:
        self._in_force |= values
        self._showing = True
        self._node.set_parameters_atomically([Parameter(name, value=value) for name, value in values.items()])
        self._showing = False

    def _repeats_permissive_default(self, name: str, value: Any) -> bool:
        """A file is read at every start, so only `-p name:=value` undoes what a user has switched off since."""
        is_typed = any(argument.partition(":=")[0].rpartition(":")[2] == name for argument in sys.argv)
        return value == PERMISSIVE.get(name) == self._declarations[name].default and not is_typed

    def _checked(self, name: str, value: Any) -> Any:
        declaration = self._declarations[name]
        kind = type(declaration.default)
        if type(value) is int and kind in (float, str):
            value = kind(value)  # YAML reads `source:=0` and `rate:=2` as integers.
        elif isinstance(value, list | array) and kind is str:
            value = ",".join(map(str, value))
        declaration.check(name, value)
        return value

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        ours = [] if self._showing else [entry for entry in parameters if entry.name in self._declarations]
        try:
            values = {entry.name: self._checked(entry.name, entry.value) for entry in ours}
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        before, warning = self._in_force, ""
        changes = {name: value for name, value in values.items() if value != before[name]}
        if reason := next(filter(None, map(self._refusal, changes)), ""):
            return SetParametersResult(successful=False, reason=reason)
        self._in_force = before | changes
        try:
            self._on_change(changes)
        except InputError as error:
            self._in_force = before
            return SetParametersResult(successful=False, reason=str(error))
        except ModelError as error:
            warning = f"it holds for now, but not after a restart: {error}"
        self._given |= values
        return SetParametersResult(successful=True, reason=warning)
