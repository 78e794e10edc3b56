"""One open page's WebSocket: updates go out when the page asks for the next, and requests get answers."""

import asyncio
import json
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from aiohttp import WSCloseCode, WSMsgType, web

from gwr_ros.errors import GwrError
from gwr_ros.viewer.access import RateLimit
from gwr_ros.viewer.live import Live
from gwr_ros.viewer.payloads import Json
from gwr_ros.viewer.requests import Requests
from gwr_ros.viewer.robot import Robot
from gwr_ros.viewer.teaching import Teaching

MESSAGE_RATE = 100
REQUEST_RATE = 10
REQUEST_BURST = 40
MAX_UNANSWERED = 16


class Session:
    def __init__(self, socket: web.WebSocketResponse, robot: Robot, live: Live) -> None:
        self._socket, self._live = socket, live
        self._teaching = Teaching(robot, live, lambda news: self._spawn(self._send(news)))
        self._requests = Requests(robot, live, self._teaching)
        self._message_limit = RateLimit(MESSAGE_RATE, 2 * MESSAGE_RATE)
        self._request_limit = RateLimit(REQUEST_RATE, REQUEST_BURST)
        self._wants_update = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, greeting: Json) -> None:
        await self._send(greeting)
        updates = asyncio.create_task(self._send_updates())
        try:
            async for message in self._socket:
                request = _parsed(message.data) if message.type is WSMsgType.TEXT else None
                if request is None:
                    await self._socket.close(code=WSCloseCode.UNSUPPORTED_DATA, message=b"not a JSON object")
                elif not self._message_limit.allows():
                    await self._socket.close(code=WSCloseCode.POLICY_VIOLATION, message=b"too many messages")
                else:
                    await self._take(request)
        finally:
            updates.cancel()
            self._teaching.close()
        # A lesson under way has yet to be ended.
        await asyncio.gather(*self._tasks)

    async def _take(self, request: Json) -> None:
        self._teaching.renew()
        if request.get("do") == "next":
            self._wants_update.set()
        elif request.get("do") == "finish" or (len(self._tasks) < MAX_UNANSWERED and self._request_limit.allows()):
            self._spawn(self._answer(request))
        else:
            await self._reply(request, {"error": "too many requests: wait a moment"})

    async def _answer(self, request: Json) -> None:
        try:
            answer = await self._requests.answer(request)
        except GwrError as error:
            answer = {"error": str(error)}
        await self._reply(request, answer)

    async def _send_updates(self) -> None:
        sent: dict[str, object] = {}
        while await self._wants_update.wait():
            self._wants_update.clear()
            await self._send({"update": await self._live.update(sent)})

    async def _reply(self, request: Json, answer: Json) -> None:
        number = request.get("id")
        await self._send({"id": number if isinstance(number, int) else None, **answer})

    async def _send(self, value: Json) -> None:
        with suppress(ConnectionError):  # `run` ends by itself
            await self._socket.send_json(value)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _parsed(text: str) -> Json | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
