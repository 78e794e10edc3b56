"""Headless Chromium, as found on PATH, and what tests do in it."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright
from ros_harness import PATIENCE, wait_for

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
PATIENCE_MS = 1000 * PATIENCE
_CHECKSUM = """canvas => {
    canvas.scrollIntoView({block: "nearest"});
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Set(data).size > 20 ? data.reduce((sum, value) => sum + value) : null;
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*FLAGS, "--disable-sync"])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def visit(browser, url, device=DESKTOP):
    """The page, which must raise no error and ask nothing of another address."""
    with browser.new_context(**device) as context:
        page, errors, hosts = context.new_page(), [], set()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and errors.append(message.text))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        page.goto(url)
        yield page
        assert not errors
        assert hosts <= {"", urlsplit(url).netloc}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def await_pictures(canvas, count=1):
    """Until the canvas has shown so many different pictures."""
    seen = set()
    wait_for(lambda: len(seen - {None}) >= count, "pictures", meanwhile=lambda: seen.add(canvas.evaluate(_CHECKSUM)))
