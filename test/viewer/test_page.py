"""The page in real Chromium, against real nodes."""

import re
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

pytest.importorskip("rclpy", reason='needs ROS 2: pip install ".[ros]"')
pytest.importorskip("playwright", reason="needs Playwright: pip install playwright")

from browsing import CHROMIUM, DESKTOP, PHONE, chromium
from playwright.sync_api import expect
from ros_harness import PATIENCE
from viewing import Webcam, start_viewer

from gwr_ros.sources.synthetic import EMPTY

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH: apt install chromium")
MARKUP = "<img src=x onerror=alert(1)> Ü"
HAS_PICTURE = """canvas => {
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Set(data).size > 20;
}"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=1000 * PATIENCE)
    with chromium() as browser:
        yield browser


@contextmanager
def visit(browser, url, device):
    """The page, which must raise no error and ask nothing of another address."""
    with browser.new_context(**device) as context:
        page, errors, hosts = context.new_page(), [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and errors.append(message.text))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        page.goto(url)
        yield page
        assert not errors
        assert hosts <= {"", urlsplit(url).netloc}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def await_picture(page, selector):
    page.wait_for_function(HAS_PICTURE, arg=page.query_selector(selector), polling=100)


def await_seconds(page, label, seconds):
    amount = page.locator("#known li", has_text=label).locator(".amount")
    expect(amount).to_have_text(re.compile(rf"^([{seconds}-9]|\d\d+)\.\d s"))


def test_a_newcomer_teaches_recognises_recalls_and_forgets(ros, browser):
    ros.gwr("run")
    _, url = start_viewer(ros)
    with Webcam(ros) as camera, visit(browser, url, DESKTOP) as page:
        verdict, known = page.locator("#verdict"), page.locator("#known li")
        expect(verdict).to_have_text("Idle")
        expect(page.locator("#synthetic")).to_be_hidden()
        button(page, "Count down and act").click()
        expect(page.locator("#guide")).to_contain_text("give the action a name")

        camera.action = "wave"
        expect(verdict).to_have_text("Unknown")
        for view in ("#picture", "#pose", "#flow"):
            await_picture(page, view)
        expect(page.locator("#box")).to_be_visible()
        button(page, "wave").click()
        button(page, "Count down and act").click()
        expect(page.locator("#guide")).to_contain_text(re.compile(r"Learnt .* of “wave”"))
        expect(verdict).to_have_text("wave")

        camera.action = "jumping jacks"
        page.locator("#name").fill(MARKUP)
        button(page, "Hold to teach").focus()
        page.keyboard.down(" ")
        await_seconds(page, MARKUP, 3)
        page.keyboard.up(" ")
        expect(verdict).to_have_text(MARKUP)
        camera.action = "wave"
        expect(verdict).to_have_text("wave")
        expect(page.locator("#rivals li")).to_have_count(2)
        expect(page.locator("#layers b").first).to_have_text(re.compile(r"^[1-9]"))
        expect(page.locator("#latency")).to_contain_text("ms")

        page.locator("#recall-name").fill("WAVE")
        button(page, "Recall").click()
        expect(page.locator("#found")).to_contain_text("1 episode with")
        button(page, "Recall what looks like now").click()
        page.locator(".episode", has_text="alike").first.click()
        await_picture(page, "#replay-picture")
        page.locator("#replay-actions button", has_text=MARKUP).first.click()
        expect(page.locator("#replay-action")).to_have_text(MARKUP)
        assert page.locator("img[src=x]").count() == 0
        page.keyboard.press("Escape")

        button(page, f"Forget {MARKUP}").click()
        button(page, "Forget").click()
        expect(known).to_have_count(1)
        expect(known).to_contain_text("wave")


def test_on_a_phone_it_takes_a_token_teaches_by_touch_and_says_what_is_gone(ros, browser):
    recognizer, memory = (ros.executable(name) for name in ("recognizer", "episodic_memory"))
    viewer, url = start_viewer(ros, host_names="robot.example", synthetic=True)
    address, token = url.split("?token=")
    with Webcam(ros) as camera, visit(browser, address, PHONE) as page:
        page.get_by_label("Token").fill(token)
        button(page, "Open").tap()
        expect(page.locator("#synthetic")).to_contain_text("Synthetic actor")
        expect(page.locator("#synthetic")).to_be_visible()
        assert page.url == address

        camera.action = "squat"
        expect(page.locator("#lately")).to_contain_text("unknown")
        button(page, "That was a…").tap()
        camera.action = EMPTY
        page.get_by_label("What that was").fill("w" * 200)
        button(page, "Teach it").tap()
        await_seconds(page, "www", 1)

        camera.action = "bow"
        button(page, "bow").tap()
        hold, touch = button(page, "Hold to teach").bounding_box(), page.context.new_cdp_session(page)
        finger = {"x": hold["x"] + 20, "y": hold["y"] + 20}
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
        await_seconds(page, "bow", 1)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(page.locator("#guide")).to_contain_text("of “bow”")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

        outage = page.locator("#outage")
        camera.action = None
        memory.stop()
        expect(outage).to_contain_text("No picture from the camera")
        expect(button(page, "Hold to teach")).to_be_disabled()
        expect(page.locator("#found")).to_contain_text("memory is not running")
        camera.action = EMPTY
        expect(outage).to_be_hidden()
        recognizer.stop()
        expect(outage).to_contain_text("The recognizer is not running")
        viewer.stop()
        expect(outage).to_contain_text("The viewer is gone")
        start_viewer(ros, port=urlsplit(url).port, token=f"'{token}'")
        expect(outage).to_contain_text("recognizer")
