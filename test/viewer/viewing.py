"""A viewer to look at, a camera for it, and a page without a browser."""

import asyncio
import http.client
import itertools
import re
import threading
import time
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import aiohttp
from ros_harness import PATIENCE, ros_arguments, stamped, wait_for
from sensor_msgs.msg import Image

from gwr_ros.sources.synthetic import STAND, Actor, draw_actors


def start_viewer(ros, *remappings, **parameters):
    """The process, and the address that it announces."""
    child = ros.executable("viewer", *ros_arguments(*remappings, **{"port": 0, **parameters}))
    wait_for(lambda: "serving" in child.log or child.poll() is not None, "the viewer")
    assert child.poll() is None, child.log
    return child, re.search(r"serving (\S+)", child.log)[1]


def cast(action):
    if isinstance(action, str):
        return [Actor(action)]
    return [Actor(action[0], "average", 0.27, 0.85), Actor(action[1], "tall", 0.73, 0.85)]


class Webcam:
    """Ten images a second of whatever `action` is at the time; none while that is None. A pair is two people."""

    def __init__(self, ros):
        self.action = STAND
        self.frame_id = "camera"
        self._publisher = ros.node.create_publisher(Image, "image_raw", 10)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._film)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def _film(self):
        origin = time.time()
        for index in itertools.count():
            if self._stopping.wait(max(origin + index / 10 - time.time(), 0.05)):
                return
            if (action := self.action) is not None:
                image = draw_actors(cast(action), index / 10, (320, 240))
                self._publisher.publish(stamped(image, origin + index / 10, self.frame_id))


def fetch(url, path="/", method="GET", body=None, **headers):
    """The response, with its text. Whatever the headers claim, the connection goes to `url`."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)
    connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


class Page:
    def __init__(self, socket):
        self.socket = socket
        self.latest = {}

    async def send(self, what, **fields):
        await self.socket.send_json({"id": 1, "do": what, **fields})

    async def receive(self, kind):
        """The next message that has this key."""

        async def first():
            while kind not in (message := await self.socket.receive_json()):
                pass
            return message

        # The socket's own timeout starts anew with each of the server's pings.
        return await asyncio.wait_for(first(), PATIENCE)

    async def ask(self, what, **fields):
        await self.send(what, **fields)
        return await self.receive("update" if what == "next" else "id")

    async def until(self, condition):
        """Follow the updates until the newest of each kind meet the condition."""
        deadline = time.monotonic() + PATIENCE
        while not (self.latest and condition(self.latest)):
            assert time.monotonic() < deadline, self.latest.get("health")
            self.latest |= (await self.ask("next"))["update"]
        return self.latest

    async def close_code(self):
        async def drain():
            async for _ in self.socket:
                pass

        await asyncio.wait_for(drain(), PATIENCE)
        return self.socket.close_code


@asynccontextmanager
async def open_page(url, **options):
    address = f"http://{urlsplit(url).netloc}/live"
    async with aiohttp.ClientSession() as session, session.ws_connect(address, **options) as socket:
        await socket.receive(timeout=PATIENCE)  # the greeting
        yield Page(socket)
