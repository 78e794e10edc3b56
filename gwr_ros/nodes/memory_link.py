"""Pass requests on to the memory node, which may be in another process, or gone."""

import time
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from std_srvs.srv import Trigger

from gwr_ros.errors import GwrError
from gwr_ros.srv import Forget

ANSWER_SECONDS = 15.0
NOTHING_FITS = "nothing in the episodic memory fits"


class MemoryLink:
    def __init__(self, node: Node) -> None:
        group = ReentrantCallbackGroup()
        self._clients = {
            "save": node.create_client(Trigger, "memory/save", callback_group=group),
            "forget": node.create_client(Forget, "memory/forget", callback_group=group),
        }
        self._deadlines: dict[Any, float] = {}
        self.seen = False
        """Whether a memory has ever run beside this node."""

    @property
    def present(self) -> bool:
        ready = all(client.service_is_ready() for client in self._clients.values())
        self.seen |= ready
        return ready

    async def call(self, service: str, request: Any) -> str:
        """The memory's message. Raises `GwrError` if it fails, is silent or is not there."""
        if not self.present:
            raise GwrError("the episodic memory is not running")
        client = self._clients[service]
        future = client.call_async(request)
        self._deadlines[future] = time.monotonic() + ANSWER_SECONDS
        response = await future
        del self._deadlines[future]
        if response is None:
            raise GwrError(f"the episodic memory did not answer within {ANSWER_SECONDS:g} s")
        if not response.success:
            raise GwrError(response.message)
        return str(response.message)

    def expire(self) -> None:
        """End the calls that have waited too long."""
        for future, deadline in list(self._deadlines.items()):
            if time.monotonic() > deadline and not future.done():
                future.set_result(None)
