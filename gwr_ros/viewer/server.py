"""Serves the page and its WebSocket, on a thread of its own."""

import asyncio
import errno
import logging
import socket
import threading
from collections.abc import Coroutine
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from aiohttp import WSCloseCode, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from gwr_ros.errors import GwrError
from gwr_ros.viewer.access import Access, RateLimit
from gwr_ros.viewer.live import Live
from gwr_ros.viewer.robot import Robot
from gwr_ros.viewer.session import Session
from gwr_ros.viewer.settings import DEFAULT_PORT, ViewerSettings

MAX_PAGES = 16
MAX_MESSAGE_BYTES = 8192
HTTP_RATE = 30
HTTP_BURST = 300
_PING_SECONDS = 10.0
_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_WITHOUT_TOKEN = ("/base.css", "/icon.svg", "/token.js")
"""What the form that asks for the token needs."""
_WRONG_TOKEN = "That token is wrong. Unless one is set, the viewer makes a new one each time it starts."


class Server:
    """Listens from its creation until `close`. The robot is watched only while a page is open."""

    def __init__(self, settings: ViewerSettings, robot: Robot) -> None:
        self._access, self._robot = Access(settings), robot
        self._greeting = {"greeting": {"synthetic": settings.synthetic}}
        self._files = {path.name: path for path in _PAGE.iterdir() if path.suffix in _TYPES}
        self._live = Live()
        self._limit = RateLimit(HTTP_RATE, HTTP_BURST)
        self._pages: set[web.WebSocketResponse] = set()
        listener = _listen(self._access.host, settings.port)
        port = listener.getsockname()[1]
        self.url = self._access.url(port)
        # A browser sends a host's cookies to all its ports.
        self._cookie = f"gwr_token_{port}"
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="page", daemon=True)
        self._thread.start()
        self._run(self._start(listener))

    def close(self) -> None:
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self, listener: socket.socket) -> None:
        app = web.Application(middlewares=[self._guard], client_max_size=MAX_MESSAGE_BYTES)
        app.add_routes([web.get("/live", self._open_page), web.get("/{name:[^/]*}", self._send_file)])
        app.on_response_prepare.append(_add_headers)
        app.on_shutdown.append(self._close_pages)
        logger = logging.getLogger(__name__)
        logger.addFilter(_is_our_fault)
        self._runner = web.AppRunner(app, access_log=None, logger=logger, keepalive_timeout=15, shutdown_timeout=1.0)
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if refusal := self._access.refusal(request.headers):
            return web.Response(status=403, text=refusal)
        if not self._limit.allows(request.remote):
            return web.Response(status=429, text="Too many requests.", headers={"Retry-After": "1"})
        offered = request.query.get("token")
        if self._access.token and (request.method, request.path) == ("POST", "/"):
            offered = parse_qs((await request.read()).decode(errors="replace")).get("token", [""])[0]
        elif request.body_exists:
            return web.Response(status=413, text="Only the token's form has a body.")
        token = (request.cookies.get(self._cookie, "") if offered is None else offered).strip()
        if not self._access.accepts(token) and request.path not in _WITHOUT_TOKEN:
            return self._token_form("" if offered is None else _WRONG_TOKEN)
        if self._access.token and request.path == "/" and offered is not None:
            # Off the address bar, where a shared screen would show it.
            response = web.Response(status=303, headers={"Location": "./"})
            response.set_cookie(self._cookie, token, httponly=True, samesite="Lax")
            return response
        return await handler(request)

    async def _send_file(self, request: web.Request) -> web.Response:
        name = request.match_info["name"] or "index.html"
        if name not in self._files:
            raise web.HTTPNotFound
        path = self._files[name]
        return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8")

    def _token_form(self, complaint: str) -> web.Response:
        form = self._files["token.html"].read_text(encoding="utf-8").replace("<!--complaint-->", complaint)
        return web.Response(status=401, text=form, content_type="text/html")

    async def _open_page(self, request: web.Request) -> web.StreamResponse:
        page = web.WebSocketResponse(heartbeat=_PING_SECONDS, max_msg_size=MAX_MESSAGE_BYTES, compress=False, timeout=1)
        await page.prepare(request)
        if len(self._pages) >= MAX_PAGES:
            await page.close(code=WSCloseCode.TRY_AGAIN_LATER, message=f"{MAX_PAGES} pages are open already".encode())
            return page
        if not self._pages:
            self._live.start_over()
            self._robot.watch(lambda kind, message: self._loop.call_soon_threadsafe(self._live.receive, kind, message))
        self._pages.add(page)
        try:
            await Session(page, self._robot, self._live).run(self._greeting)
        finally:
            self._pages.remove(page)
            if not self._pages:
                self._robot.watch(None)
        return page

    async def _close_pages(self, app: web.Application) -> None:
        await asyncio.gather(*(page.close(code=WSCloseCode.GOING_AWAY) for page in self._pages))


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A malformed request or a dropped connection gets no traceback in the log."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | ConnectionError))


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if port == DEFAULT_PORT and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _listen(host, 0)
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise GwrError(f"the page cannot be served on {host}, port {port}: {cause}") from None
