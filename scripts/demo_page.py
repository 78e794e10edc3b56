"""What the viewer costs, and the picture of the page in the docs. Needs ROS 2, psutil, Playwright and Chromium."""

import asyncio
import io
import json
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil
from PIL import Image

TESTS = Path(__file__).resolve().parents[1] / "test"
sys.path += [str(TESTS), str(TESTS / "viewer")]
from browsing import chromium, visit  # noqa: E402
from ros_harness import Ros, wait_for  # noqa: E402
from viewing import Webcam, open_page, start_viewer  # noqa: E402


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
                await page.until(lambda latest: "results" in latest)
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
@click.argument("path", type=click.Path(path_type=Path))
def screenshot(path: Path) -> None:
    """Save the page of `gwr demo` as a PNG, once it asks about the bow and the punch."""
    with chromium() as browser, TemporaryDirectory() as home, Ros(home) as ros:
        demo = ros.gwr("demo", "--port", 0)
        with visit(browser, wait_for(lambda: re.search(r"page is at (\S+)", demo.log))[1]) as page:
            page.locator(".question").nth(1).wait_for()
            page.set_viewport_size({"width": 1280, "height": int(page.locator(".growth").bounding_box()["y"])})
            time.sleep(1.5)  # for the previews that came into sight
            page.wait_for_selector("#boxes:has([data-state=unknown]):has-text('jumping jacks')")
            picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2).save(path, optimize=True)


if __name__ == "__main__":
    main()
