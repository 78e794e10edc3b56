"""The label that a page teaches for as long as it keeps asking."""

import asyncio

from gwr_ros.errors import InputError
from gwr_ros.viewer.robot import Robot

LEASE_SECONDS = 1.5
"""A page that has frozen or lost its network teaches no longer than this."""


class HeldLabel:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._page: object = None
        self._label = self._source = ""
        self._lease: asyncio.TimerHandle | None = None

    def hold(self, page: object, label: str, source: str) -> None:
        if self._page not in (None, page):
            raise InputError(f"another page is teaching {self._label!r}")
        if self._lease:
            self._lease.cancel()
        self._page, self._label, self._source = page, label, source
        self._lease = asyncio.get_running_loop().call_later(LEASE_SECONDS, self.release, page)
        self._robot.publish_label(label)

    def release(self, page: object) -> None:
        if self._lease and page is self._page:
            self._lease.cancel()
            self._page = self._lease = None
            self._robot.publish_label("")

    def follow(self, source: str) -> None:
        """At each frame. The label times out in image time, which a replay may run fast; a new clip ends it."""
        if source != self._source:
            self.release(self._page)
        elif self._lease:
            self._robot.publish_label(self._label)
