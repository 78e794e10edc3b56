"""Declare a setting once; validation, ROS parameters and the reference page follow from it."""

import math
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, TypeVar, cast

from gwr_ros.errors import InputError, ModelError

T = TypeVar("T", bool, int, float, str)
S = TypeVar("S", bound="Settings")
_ACCEPTED: dict[type, type] = {bool: bool, int: Integral, float: Real, str: str}


@dataclass(frozen=True)
class Declaration:
    """A setting's default, range and meaning. A `stored` one shapes the model and is fixed with it."""

    default: Any
    description: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    stored: bool = False

    def check(self, name: str, value: Any) -> None:
        kind = type(self.default)
        if not isinstance(value, _ACCEPTED[kind]) or isinstance(value, bool) != (kind is bool):
            raise InputError(f"{name} must be of type {kind.__name__}, not {value!r}")
        if self.choices and value not in self.choices:
            raise InputError(f"{name} must be one of {', '.join(self.choices)}, not {value!r}")
        if kind in (int, float) and not self.low <= cast(float, value) <= self.high:
            raise InputError(f"{name} must be between {self.low:g} and {self.high:g}, not {value!r}")


def setting(default: T, description: str, *limits: float, choices: tuple[str, ...] = (), stored: bool = False) -> T:
    """A field of a `Settings` dataclass; `limits` are the lowest and the highest value."""
    low, high = limits or (-math.inf, math.inf)
    declaration = Declaration(default, description, low, high, choices, stored)
    return field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Settings:
    """Base of every group of settings: refuses a value outside its declaration."""

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            declaration.check(name, getattr(self, name))

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        return {entry.name: entry.metadata["declaration"] for entry in fields(cls)}

    def overridden(self: S, overrides: dict[str, Any]) -> S:
        for name in overrides.keys() - self.declarations().keys():
            raise InputError(f"there is no setting {name!r}; there are {', '.join(self.declarations())}")
        return replace(self, **overrides)

    def continued(self: S, overrides: dict[str, Any]) -> S:
        """A stored model's settings with those that the user gave, which must not contradict the model."""
        settings = self.overridden(overrides)
        for name, declaration in self.declarations().items():
            stored, wanted = getattr(self, name), getattr(settings, name)
            if declaration.stored and wanted != stored:
                raise ModelError(f"the model was made with {name} = {stored!r}, so it cannot go on with {wanted!r}")
        return settings
