"""The viewer's server, spoken to without a browser."""

import asyncio
import socket
from contextlib import AsyncExitStack, suppress
from urllib.parse import urlsplit

import aiohttp
import pytest
from aiohttp import WSCloseCode
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("rclpy", reason='needs ROS 2: pip install ".[ros]"')

from ros_harness import Ros, ros_arguments, wait_for
from std_msgs.msg import String
from viewing import Webcam, fetch, open_page, start_viewer

from gwr_ros.sources.stamps import clip_frame_id
from gwr_ros.viewer.server import HTTP_BURST, MAX_MESSAGE_BYTES, MAX_PAGES
from gwr_ros.viewer.session import MESSAGE_RATE
from gwr_ros.viewer.settings import DEFAULT_PORT

REQUESTS = ("hold", "teach_span", "set_learning", "forget_label", "forget_episode", "recall", "replay", "other")
FIELDS = ("label", "source", "start", "end", "learning", "episode", "count", "at", "likeNow")
VALUES = st.none() | st.integers() | st.floats() | st.text(st.characters(), max_size=210) | st.lists(st.none())


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    with Ros(tmp_path_factory.mktemp("robot")) as ros, Webcam(ros) as ros.camera:
        nodes = ros.gwr("run")
        viewer, ros.url = start_viewer(ros)
        ros.await_active(nodes)
        yield ros
        viewer.stop()


def on_page(url, visit):
    """Run `visit(page)` on a page that has its first picture."""

    async def run():
        async with open_page(url) as page:
            await page.until(lambda latest: "frame" in latest and latest["health"]["memory"]["state"] == "ok")
            return await visit(page)

    return asyncio.run(run())


def test_it_subscribes_only_while_a_page_is_open(robot):
    def topics():
        subscribed = robot.node.get_subscriber_names_and_types_by_node("viewer", "/")
        return {name for name, _ in subscribed} - {"/parameter_events"}

    async def visit(page):
        wait_for(lambda: {"/frames", "/percept", "/action_label"} <= topics())

    for _ in range(2):
        on_page(robot.url, visit)
        wait_for(lambda: not topics(), "the subscriptions to end")


def test_foreign_requests_are_refused(robot):
    assert "default-src 'self'" in fetch(robot.url).headers["Content-Security-Policy"]
    assert fetch(robot.url, Host="other.example").status == 403
    assert fetch(robot.url, Origin="http://other.example").status == 403
    assert fetch(robot.url, method="POST", body=b"x" * 100).status == 413
    for path in ("/__init__.py", "/..%2Fserver.py", "/../server.py"):
        assert fetch(robot.url, path).status == 404

    async def visit():
        async with open_page(robot.url, origin="http://other.example"):
            pass

    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        asyncio.run(visit())


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        (["[]"], WSCloseCode.UNSUPPORTED_DATA),
        (["[" * 8000], WSCloseCode.UNSUPPORTED_DATA),
        (["x" * (MAX_MESSAGE_BYTES + 1)], WSCloseCode.MESSAGE_TOO_BIG),
        (['{"do": "next"}'] * 10 * MESSAGE_RATE, WSCloseCode.POLICY_VIOLATION),
    ],
    ids=["list", "nested", "large", "flood"],
)
def test_what_no_page_sends_closes_the_connection(robot, messages, code):
    async def visit():
        async with open_page(robot.url) as page:
            with suppress(ConnectionError):
                for message in messages:
                    await page.socket.send_str(message)
            return await page.close_code()

    assert asyncio.run(visit()) == code


def test_pages_are_limited(robot):
    async def visit():
        async with AsyncExitStack() as stack:
            pages = [await stack.enter_async_context(open_page(robot.url)) for _ in range(MAX_PAGES + 1)]
            return pages[-1].socket.close_code

    assert asyncio.run(visit()) == WSCloseCode.TRY_AGAIN_LATER


def test_any_request_gets_an_answer(robot):
    requests = []

    @given(st.sampled_from(REQUESTS), st.dictionaries(st.sampled_from(FIELDS), VALUES, min_size=5))
    def gather(what, fields):
        requests.append((what, fields))

    async def visit(page):
        return [await page.ask(what, **fields) for what, fields in requests]

    gather()
    for answer in on_page(robot.url, visit):
        assert answer["id"] == 1
        assert "internal" not in answer.get("error", "")


def test_a_bad_request_names_its_cause(robot):
    async def visit(page):
        now = page.latest["frame"]["stamp"]
        for cause, what, fields in [
            ("needs a name", "hold", {"label": " ", "source": ""}),
            ("at most 200", "forget_label", {"label": "x" * 201}),
            ("does not know", "forget_label", {"label": "never taught"}),
            ("last 30 s", "teach_span", {"label": "late", "start": now - 50, "end": now - 45}),
            ("last 30 s", "teach_span", {"label": "early", "start": now + 500, "end": now + 501}),
            ("no episode 999", "replay", {"episode": "999", "at": 0}),
            ("number", "forget_episode", {"episode": "0"}),
            ("between 1 and", "recall", {"count": 10**6}),
        ]:
            assert cause in (await page.ask(what, **fields))["error"]

    on_page(robot.url, visit)


@pytest.mark.parametrize("ending", ["release", "close", "silence", "next clip"])
def test_a_held_label_always_ends(robot, ending):
    labels = robot.listen(String, "label")

    def has_ended():
        return labels and labels[-1].data == ""

    async def visit(page):
        held = {"label": " Nod ", "source": page.latest["frame"]["source"]}
        while not labels:
            assert await page.ask("hold", **held) == {"id": 1, "key": "nod"}
            await asyncio.sleep(0.15)
        if ending == "release":
            async with open_page(robot.url) as other:
                await page.ask("hold", **held)
                assert "another page" in (await other.ask("hold", **held))["error"]
            await page.ask("release")
        if ending == "next clip":
            robot.camera.frame_id = clip_frame_id(1, "next")
            for _ in range(100):  # renewals for the clip before must not keep it alive
                await page.ask("hold", **held)
                await asyncio.sleep(0.15)
                if has_ended():
                    break
            assert has_ended()
        if ending != "close":
            wait_for(has_ended)

    on_page(robot.url, visit)
    wait_for(has_ended)
    assert labels[0].data == "Nod"


def test_opened_to_the_network_it_needs_the_token(robot):
    """A proxy's name opens it too, so that the test listens on loopback alone."""
    viewer, url = start_viewer(robot, "__ns:=/opened", host_names="robot.example")
    query = urlsplit(url).query

    async def visit(**headers):
        async with open_page(url, headers=headers) as page:
            return await page.ask("recall", count=1)

    for path in ("/", "/main.js", "/?token=wrong", "/?token=%FF"):
        assert fetch(url, path, Host="robot.example").status == 401
    with pytest.raises(aiohttp.WSServerHandshakeError, match="401"):
        asyncio.run(visit())
    assert fetch(url, f"/?{query}", Host="other.example").status == 403
    cookie = fetch(url, f"/?{query}", Host="robot.example").headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert asyncio.run(visit(Cookie=cookie.partition(";")[0]))["error"] == "the episodic memory is not running"
    assert any(fetch(url, "/?token=wrong").status == 429 for _ in range(10 * HTTP_BURST))
    viewer.stop()


def test_a_taken_port_is_an_error_unless_it_is_the_default(robot):
    with socket.socket() as taken:
        with suppress(OSError):  # it is taken already
            taken.bind(("127.0.0.1", DEFAULT_PORT))
        refused = robot.executable("viewer", *ros_arguments("__ns:=/second", port=urlsplit(robot.url).port))
        viewer, url = start_viewer(robot, "__ns:=/third", port=DEFAULT_PORT)
    assert urlsplit(url).port != DEFAULT_PORT
    assert fetch(url).status == 200
    viewer.stop()
    assert refused.finish() == 1
    assert "Address already in use" in refused.log
    assert "Traceback" not in refused.log
