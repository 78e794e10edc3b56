"""A thread for slow work, so that neither frames nor other requests wait for it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import rclpy.task
from rclpy.node import Node

from gwr_ros.errors import GwrError

T = TypeVar("T")
MAX_WAITING = 100


class Worker:
    """Does one job at a time, in the order given."""

    def __init__(self, node: Node, name: str, on_error: Callable[[Exception], None]) -> None:
        self._thread = ThreadPoolExecutor(1, f"{node.get_name()} {name}")
        self._on_error = on_error
        self._awaited: dict[Future[Any], rclpy.task.Future] = {}
        self._job_ended = node.create_guard_condition(self._resume)

    def submit(self, job: Callable[..., object], *arguments: Any) -> Future[None]:
        """From any thread. What the job raises goes to `on_error`."""

        def attempt() -> None:
            try:
                job(*arguments)
            except Exception as error:
                self._on_error(error)

        return self._thread.submit(attempt)

    async def run(self, job: Callable[..., T], *arguments: Any) -> T:
        """From a coroutine on the node's executor, which serves others meanwhile."""
        if len(self._awaited) >= MAX_WAITING:
            raise GwrError(f"{MAX_WAITING} requests are waiting already; try again later")
        running = self._thread.submit(job, *arguments)
        ended = self._awaited[running] = rclpy.task.Future()
        running.add_done_callback(lambda _: self._job_ended.trigger())
        await ended
        return running.result()

    def drain(self) -> None:
        """Wait for the jobs given so far."""
        self._thread.submit(lambda: None).result()

    def _resume(self) -> None:
        for running in [job for job in self._awaited if job.done()]:
            self._awaited.pop(running).set_result(None)
