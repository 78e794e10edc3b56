"""Run `gwr` in this process, and make footage for it."""

import json
import signal

from click.testing import CliRunner
from recordings import write_video

from gwr_ros.cli.main import main
from gwr_ros.sources.synthetic import draw_scene


def run(*arguments):
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def gwr(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def records(*arguments):
    return [json.loads(line) for line in gwr(*arguments, "--json").splitlines()]


def refusal(*arguments):
    result = run(*arguments)
    assert result.exit_code != 0
    (line,) = result.stderr.splitlines()
    return line


def film(path, action, build="average", seconds=3, fps=15):
    return write_video(path, [draw_scene(action, build, i / fps, (240, 180)) for i in range(seconds * fps)], fps)


def lesson_list(folder):
    """Two actions, each by two actors."""
    rows = [
        f"{film(folder / f'{action}_{build}.avi', action, build).name},{action}\n"
        for action in ("wave", "squat")
        for build in ("average", "stocky")
    ]
    (folder / "lessons.csv").write_text("file,label\n" + "".join(rows))
    return folder / "lessons.csv"
