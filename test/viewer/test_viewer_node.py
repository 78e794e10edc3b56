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
from viewing import Webcam, fetch, open_page, start_viewer

from gwr_ros.msg import RecognizerStatus
from gwr_ros.sources.stamps import clip_frame_id
from gwr_ros.srv import ListLessons
from gwr_ros.viewer.server import HTTP_BURST, MAX_MESSAGE_BYTES, MAX_PAGES
from gwr_ros.viewer.session import MESSAGE_RATE
from gwr_ros.viewer.settings import DEFAULT_PORT
from gwr_ros.viewer.teaching import MAX_LESSON_SECONDS

REQUESTS = (
    *("check_name", "teach_span", "finish", "previews", "unteach", "relabel", "questions", "answer"),
    *("timeline", "episodes", "occurrences", "replay", "forget", "other"),
)
FIELDS = (
    *("label", "name", "start", "end", "track", "posture", "lesson", "lessons", "loaded", "question", "without"),
    *("ignore", "since", "until", "count", "likeNow", "episode", "occurrence", "at", "dryRun"),
)
TEXT = st.text(st.characters(), max_size=210)
VALUES = st.none() | st.booleans() | st.integers() | st.floats() | TEXT | st.lists(st.none() | TEXT, max_size=2)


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
        return {name for name, _ in subscribed} - {
            "/parameter_events",
            "/teach/_action/feedback",
            "/teach/_action/status",
        }

    async def visit(page):
        wait_for(lambda: {"/frames", "/percept", "/actors"} <= topics())

    wait_for(lambda: "viewer" in robot.node.get_node_names(), "the viewer to be discovered")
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

    @given(st.sampled_from(REQUESTS), st.dictionaries(st.sampled_from(FIELDS), VALUES, min_size=12))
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
            ("needs a name", "teach", {"label": " \u200b", "seconds": 5}),
            ("between 1 and 30", "teach", {"label": "long", "seconds": 3600}),
            ("at most 200", "forget", {"label": "x" * 201}),
            ("last 30 s", "teach_span", {"label": "late", "start": now - 50, "end": now - 45}),
            ("last 30 s", "teach_span", {"label": "early", "start": now + 500, "end": now + 501}),
            ("no lesson", "unteach", {"lesson": "never given"}),
            ("printable", "unteach", {"lesson": "\ud800"}),
            ("no episode 999", "replay", {"episode": "999", "at": 0}),
            ("number", "forget", {"episode": "0"}),
            ("between 1 and", "occurrences", {"count": 10**6}),
        ]:
            assert cause in (await page.ask(what, **fields))["error"]

    on_page(robot.url, visit)


@pytest.mark.parametrize("ending", ["finish", "close", "silence", "loop"])
def test_a_held_lesson_always_ends_and_is_kept(robot, ending):
    statuses = robot.listen(RecognizerStatus, "recognizer_status")
    robot.camera.action = "jumping jacks"

    async def visit(page):
        await page.send("teach", label=f" {ending} ", seconds=MAX_LESSON_SECONDS)
        while (await page.receive("progress"))["progress"]["seconds"] < 1:
            await page.send("next")
        if ending == "finish":
            async with open_page(robot.url) as other:
                assert "being given" in (await other.ask("teach", label="other", seconds=1))["message"]
            await page.send("finish")
        if ending == "loop":
            robot.camera.frame_id = clip_frame_id(1, "once more")
            assert "started over" in (await page.receive("lesson"))["message"]
        elif ending != "close":
            assert (await page.receive("lesson"))["lesson"]

    on_page(robot.url, visit)
    wait_for(lambda: statuses and f"'{ending}'" in statuses[-1].last_lesson, "the lesson's end")
    (lesson,) = robot.call(ListLessons, "list_lessons", label=ending).lessons
    assert lesson.seconds < MAX_LESSON_SECONDS / 2


def test_opened_to_the_network_it_needs_the_token(robot):
    """A proxy's name opens it too, so that the test listens on loopback alone."""
    viewer, url = start_viewer(robot, "__ns:=/opened", host_names="robot.example")
    query = urlsplit(url).query

    async def visit(**headers):
        async with open_page(url, headers=headers) as page:
            return await page.ask("episodes", count=1)

    for path in ("/", "/main.js", "/?token=wrong", "/?token=%FF"):
        assert fetch(url, path, Host="robot.example").status == 401
    with pytest.raises(aiohttp.WSServerHandshakeError, match="401"):
        asyncio.run(visit())
    assert "wrong" not in fetch(url).text
    assert "token is wrong" in fetch(url, method="POST", body=b"token=\xff").text
    assert fetch(url, method="POST", body=query.encode()).status == 303
    assert fetch(url, method="POST", body=b"x" * 2 * MAX_MESSAGE_BYTES).status == 413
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
