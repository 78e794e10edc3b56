"""All that this package takes from rclpy's private side, as Humble to Kilted have it.

An executor would make a VGA image cost half as much again to receive. It cannot take two topics' messages in the order
in which they arrived, and Humble's keeps a message's times from its callback.
"""

from collections.abc import Collection, Mapping
from contextlib import ExitStack
from importlib import import_module
from operator import attrgetter
from typing import Any

from rclpy.guard_condition import GuardCondition
from rclpy.subscription import Subscription

from gwr_ros.errors import GwrError

_NEEDED = {
    "rclpy.impl.implementation_singleton": (
        "rclpy_implementation.Subscription.take_message",
        "rclpy_implementation.UnknownROSArgsError",
        "rclpy_implementation.WaitSet.add_guard_condition",
        "rclpy_implementation.WaitSet.add_subscription",
        "rclpy_implementation.WaitSet.wait",
    ),
    "rclpy.subscription": ("SubscriptionEventCallbacks",),  # Its own module was renamed after Humble.
}


def _unknown_rclpy(error: Exception) -> GwrError:
    return GwrError(f"this rclpy is not one that gwr_ros knows, which are those of ROS 2 Humble to Kilted: {error}")


try:
    for _module, _names in _NEEDED.items():
        attrgetter(*_names)(import_module(_module))
except (AttributeError, ImportError) as _error:
    raise _unknown_rclpy(_error) from None

_bindings = import_module("rclpy.impl.implementation_singleton").rclpy_implementation
UnknownArgumentsError: type[Exception] = _bindings.UnknownROSArgsError


def no_event_callbacks() -> Any:
    return import_module("rclpy.subscription").SubscriptionEventCallbacks(use_default_callbacks=False)


def take(subscription: Subscription) -> tuple[Any, Mapping[str, Any]] | None:
    """The oldest queued message and its message info."""
    try:
        with subscription.handle:
            taken: Any = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    except TypeError as error:
        raise _unknown_rclpy(error) from None
    return taken or None


def wait(context: Any, subscriptions: Collection[Subscription], wake: GuardCondition, seconds: float) -> None:
    """Until one of the subscriptions has a message, or `wake` is triggered."""
    try:
        wait_set = _bindings.WaitSet(len(subscriptions), 1, 0, 0, 0, 0, context.handle)
        with ExitStack() as in_use:
            wait_set.add_guard_condition(wake.handle)
            for subscription in subscriptions:
                in_use.enter_context(subscription.handle)
                wait_set.add_subscription(subscription.handle)
            wait_set.wait(round(seconds * 1e9))
    except TypeError as error:
        raise _unknown_rclpy(error) from None
