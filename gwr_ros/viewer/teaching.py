"""A page's lessons: given as they happen through the `teach` action, or named afterwards."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gwr_ros.errors import GwrError, InputError
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.teaching.schedule import SPAN_HORIZON
from gwr_ros.viewer.fields import Fields
from gwr_ros.viewer.live import Live
from gwr_ros.viewer.payloads import Json
from gwr_ros.viewer.robot import Robot

MAX_LESSON_SECONDS = 30
LEASE_SECONDS = 3.0
"""A page that has frozen or lost its network teaches no longer than this."""
_SILENCE_SECONDS = 10.0
_CHECK_PERIOD = 0.1


class Teaching:
    """One page's. `push` sends it the progress of its lesson."""

    def __init__(self, robot: Robot, live: Live, push: Callable[[Json], object]) -> None:
        self._robot, self._live, self._push = robot, live, push
        self._heard = self._last_feedback = -math.inf
        self._is_running = self._must_finish = False

    def renew(self) -> None:
        """The page is still there."""
        self._heard = time.monotonic()

    def close(self) -> None:
        self._must_finish = True

    async def check_name(self, fields: Fields) -> Json:
        return {"label": fields.label()}

    async def teach(self, fields: Fields) -> Json:
        """Answers when the lesson is over."""
        goal = {**_what_and_whom(fields), "seconds": float(fields.whole("seconds", 1, MAX_LESSON_SECONDS))}
        self._live.require_frame()
        if self._is_running:
            raise InputError("this page is teaching already")
        self._is_running, self._must_finish = True, False
        loop = asyncio.get_running_loop()
        result = asyncio.ensure_future(
            self._robot.teach(lambda feedback: loop.call_soon_threadsafe(self._report, feedback), **goal)
        )
        try:
            return _outcome(await self._see_through(result))
        finally:
            result.cancel()
            self._is_running = False

    async def finish(self, fields: Fields) -> Json:
        self._must_finish = True
        return {}

    async def teach_span(self, fields: Fields) -> Json:
        goal, start, end = _what_and_whom(fields), fields.time("start"), fields.time("end")
        if not 0 <= end - start <= SPAN_HORIZON:
            raise InputError(f"a span lasts from 0 to {SPAN_HORIZON:g} s")
        # A future span would teach whatever happens then.
        if not -0.01 <= to_seconds(self._live.require_frame().header.stamp) - end <= SPAN_HORIZON:
            raise InputError(f"only the last {SPAN_HORIZON:g} s can be taught: do it once more")
        return _outcome(await self._robot.call("teach_span", start=start, end=end, **goal))

    async def _see_through(self, result: "asyncio.Future[Any]") -> Any:
        """End the lesson when the page wants it or has gone. A recognizer that dies sends no result."""
        sent = time.monotonic()
        while not (await asyncio.wait([result], timeout=_CHECK_PERIOD))[0]:
            now = time.monotonic()
            if now - max(self._last_feedback, sent) > _SILENCE_SECONDS:
                raise GwrError("the recognizer stopped answering during the lesson")
            # Before the first feedback, the lesson in progress may be someone else's.
            if self._last_feedback > sent and (self._must_finish or now - self._heard > LEASE_SECONDS):
                with suppress(GwrError):  # it has just ended by itself
                    await self._robot.call("finish_lesson")
        return result.result()

    def _report(self, feedback: Any) -> None:
        self._last_feedback = time.monotonic()
        self._push({"progress": {"seconds": feedback.seconds, "problem": feedback.problem}})


def _what_and_whom(fields: Fields) -> Json:
    return {"label": fields.label(), "track": fields.track(), "posture": fields.flag("posture")}


def _outcome(result: Any) -> Json:
    return {"lesson": result.lesson or None, "seconds": result.seconds, "message": result.message}
