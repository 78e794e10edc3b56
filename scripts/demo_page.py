"""Measure the live page: what the viewer costs, and how long a newcomer needs. Needs ROS 2 and psutil."""

import asyncio
import io
import json
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import psutil
from live_rig import Ros, wait_for
from PIL import Image

from gwr_ros.sources.synthetic import STAND

sys.path.append(str(Path(__file__).resolve().parents[1] / "test" / "viewer"))
from browsing import DESKTOP, chromium
from viewing import Webcam, open_page, start_viewer

THINKING_SECONDS = 1.5
"""A person's pause before each click."""
KEY_MS = 200
STEADY_SECONDS = 1.0


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--seconds", default=15.0, show_default=True)
def cost(seconds: float) -> None:
    """The viewer process's CPU time with no page and with one, and what it sends."""
    with TemporaryDirectory() as home, Ros(home) as ros, Webcam(ros) as camera:
        camera.action = "jumping jacks"
        ros.run()
        viewer, url = start_viewer(ros)
        process = psutil.Process(viewer.pid)

        def used() -> float:
            return sum(process.cpu_times()[:2])

        async def watch() -> None:
            async with open_page(url) as page:
                await page.until(lambda latest: "result" in latest)
                start, end, updates = used(), time.monotonic() + seconds, []
                while time.monotonic() < end:
                    updates.append((await page.ask("next"))["update"])
                share, size = (used() - start) / seconds, len(json.dumps(updates)) / seconds
                rate = sum("frame" in update for update in updates) / seconds
                click.echo(f"one page: {share:.1%} of a core, {rate:.1f} pictures/s, {size / 1e3:.0f} kB/s")

        asyncio.run(watch())
        wait_for(lambda: ros.node.count_subscribers("percept") == 0)
        before = used()
        time.sleep(seconds)
        click.echo(f"no page:  {(used() - before) / seconds:.1%} of a core, {process.memory_info().rss / 1e6:.0f} MB")


@main.command()
@click.option("--screenshot", type=click.Path(path_type=Path), help="Save the page as a PNG at the end.")
def newcomer(screenshot: Path | None) -> None:
    """Seconds from opening the page to two actions taught and recognised, at a person's pace, in Chromium."""
    with chromium() as browser:
        with TemporaryDirectory() as home, Ros(home) as ros, Webcam(ros) as camera:
            ros.run()
            page, start = _open(browser, start_viewer(ros)[1])
            _count_down(page, camera)
            click.echo(f"own camera, by countdown:     {time.monotonic() - start:.0f} s")
            page.close()
        with TemporaryDirectory() as home, Ros(home) as ros:
            demo = ros.gwr("demo", "--port", 0)
            page, start = _open(browser, wait_for(lambda: re.search(r"page is at (\S+)", demo.log))[1])
            _name_afterwards(page)
            click.echo(f'gwr demo, by "That was a...": {time.monotonic() - start:.0f} s')
            if screenshot:
                page.click("h1")  # away with the focus ring
                picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
                picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2).save(screenshot, optimize=True)


def _open(browser: Any, url: str) -> tuple[Any, float]:
    page = browser.new_page(**DESKTOP)
    page.set_default_timeout(90_000)
    page.goto(url)
    return page, time.monotonic()


def _count_down(page: Any, camera: Webcam) -> None:
    for action in ("wave", "squat"):
        for name in (action, "Count down and act"):
            time.sleep(THINKING_SECONDS)
            page.locator("#teach").get_by_role("button", name=name, exact=True).click()
        page.wait_for_selector("#cue[data-state=teaching]")
        camera.action = action
        page.wait_for_selector(f"#guide.good:has-text('{action}')")
        camera.action = STAND
    for action in ("wave", "squat"):
        time.sleep(THINKING_SECONDS)
        camera.action = action
        _await_steady(page, action)


def _name_afterwards(page: Any) -> None:
    for action in ("bow", "punch"):
        page.wait_for_selector(f"#source:has-text('{action}')")
        time.sleep(2 * THINKING_SECONDS)  # to see what it is
        page.click("#that-was")
        time.sleep(THINKING_SECONDS)
        page.keyboard.type(f"{action}\n", delay=KEY_MS)
    page.wait_for_selector("#source:has-text('wave')")  # the next round
    for action in ("bow", "punch"):
        page.wait_for_selector(f"#source:has-text('{action}')")
        _await_steady(page, action)


def _await_steady(page: Any, label: str) -> None:
    since = time.monotonic()

    def is_steady() -> bool:
        nonlocal since
        if page.text_content("#verdict") != label:
            since = time.monotonic()
        time.sleep(0.1)
        return time.monotonic() - since > STEADY_SECONDS

    wait_for(is_steady, f"{label!r} to be recognised")


if __name__ == "__main__":
    main()
