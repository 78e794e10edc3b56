"""What the nodes that own a store have in common: lifecycle, parameters, diagnostics and services."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.qos import QoSProfile

from gwr_ros.errors import GwrError
from gwr_ros.nodes.parameters import Parameters
from gwr_ros.nodes.problems import ERROR, Incidents, Problem
from gwr_ros.nodes.settings import ModelSettings
from gwr_ros.nodes.shared_privacy import SharedPrivacy
from gwr_ros.nodes.worker import Worker
from gwr_ros.privacy import PrivacySettings
from gwr_ros.settings import Settings
from gwr_ros.storage.model import default_model

REQUEST_QUEUE = 100


class ManagedNode(LifecycleNode):
    """Configuring opens the store, activating connects the input. Everything here runs on the executor's thread."""

    SETTINGS: ClassVar[tuple[type[Settings], ...]] = ()
    """Read when the node is configured."""
    LIVE_SETTINGS: ClassVar[tuple[type[Settings], ...]] = ()
    """Read whenever they are needed."""
    RECONFIGURABLE: ClassVar[tuple[str, ...]] = ()
    """The names of those settings whose changes `reconfigure` puts into effect."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.configured = self.active = False
        self.incidents = Incidents(self.get_logger())
        groups: tuple[type[Settings], ...] = (ModelSettings, *self.LIVE_SETTINGS, *self.SETTINGS)
        self.parameters = Parameters(self, *groups, refusal=self._refusal, on_change=self._on_change)
        self.worker = Worker(self, "worker", self.incidents.note)
        self._privacy: SharedPrivacy | None = None
        self._failure: Exception | None = None
        self._conditions = Incidents(self.get_logger())  # apart, so that a flood of bad input cannot silence them
        self._requests = ReentrantCallbackGroup()
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        # A steady clock: under use_sim_time, ROS time stands still without /clock.
        self.create_timer(1.0, self._on_tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def open_store(self, model: Path) -> None:
        raise NotImplementedError

    def close_store(self) -> None:
        raise NotImplementedError

    def connect(self) -> None:
        raise NotImplementedError

    def disconnect(self) -> None:
        raise NotImplementedError

    def tick(self) -> tuple[list[Problem], dict[str, object]]:
        """Once a second while configured: do the upkeep, and return what is wrong and the figures to report."""
        raise NotImplementedError

    def reconfigure(self, changes: dict[str, Any]) -> None:
        """Put new values of `RECONFIGURABLE` settings into effect, and on disk."""
        raise NotImplementedError

    @property
    def model(self) -> Path:
        return Path(self.parameters["model"] or default_model(self.get_namespace())).expanduser()

    def start(self, finish: Callable[..., None]) -> None:
        if not self.parameters["autostart"]:
            return
        for transition in (self.trigger_configure, self.trigger_activate):
            transition()
            if self._failure:
                raise self._failure

    def destroy_node(self) -> None:
        try:
            self._release()
        finally:
            super().destroy_node()

    def serve(self, kind: type, name: str, handler: Callable[[Any, Any], Any]) -> None:
        """Offer a service. `handler(request, response)` returns the message, may be async, and fails by raising."""

        async def answer(request: Any, response: Any) -> Any:
            try:
                if not self.configured:
                    raise GwrError(f"{self.get_name()} is not configured")
                message = handler(request, response)
                response.message = message if isinstance(message, str) else await message
                response.success = True
            except GwrError as error:
                response.message = str(error)
            except Exception as error:
                self.incidents.note(error)
                response.message = f"internal error: {error!r}"
            return response

        qos = QoSProfile(depth=REQUEST_QUEUE)
        self.create_service(kind, name, answer, qos_profile=qos, callback_group=self._requests)

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._configure)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._activate)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._deactivate)

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._release)

    on_shutdown = on_error = on_cleanup

    def _attempt(self, transition: Callable[[], None]) -> TransitionCallbackReturn:
        self._failure = None
        try:
            transition()
        except Exception as error:  # rclpy would swallow it
            self._failure = error
            if self.executor:
                self.incidents.note(error)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _configure(self) -> None:
        self.open_store(self.model)
        self.configured = True
        if set(PrivacySettings.declarations()) <= set(self.RECONFIGURABLE):
            self._privacy = SharedPrivacy(self, self.parameters)

    def _activate(self) -> None:
        self.connect()
        self.active = True

    def _deactivate(self) -> None:
        if self.active:
            self.active = False
            self.disconnect()

    def _release(self) -> None:
        self._deactivate()
        if self._privacy:
            self._privacy.close()
            self._privacy = None
        if self.configured:
            self.worker.drain()
            self.close_store()
            self.configured = False

    def _refusal(self, name: str) -> str:
        is_live = name in self.RECONFIGURABLE or any(name in group.declarations() for group in self.LIVE_SETTINGS)
        if is_live or not self.configured:
            return ""
        return f"{name} is read when the node is configured: deactivate it and clean it up first"

    def _on_change(self, values: dict[str, Any]) -> None:
        changes = {name: value for name, value in values.items() if name in self.RECONFIGURABLE}
        if not (changes and self.configured):
            return
        if self._privacy and changes.keys() & PrivacySettings.declarations():
            self._privacy.announce()
        self.reconfigure(changes)

    def _on_tick(self) -> None:
        problems: list[Problem] = [(ERROR, str(self._failure))] if self._failure else []
        figures: dict[str, object] = {}
        if self.configured:
            try:
                lasting, figures = self.tick()
            except Exception as error:
                self.incidents.note(error)
            else:
                self._conditions.log(lasting)
                problems += lasting
        problems += self.incidents.problems()
        state = "active" if self.active else "inactive" if self.configured else "unconfigured"
        status = DiagnosticStatus(
            level=max((level for level, _ in problems), default=DiagnosticStatus.OK),
            name=self.get_fully_qualified_name(),
            message="; ".join(cause for _, cause in problems) or state,
            hardware_id=self.get_namespace(),
            values=[KeyValue(key=key, value=str(value)) for key, value in {"state": state, **figures}.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
