"""Call the measuring commands, and give them a tiny dataset."""

import cv2
from click.testing import CliRunner

from gwr_ros.cli.main import main
from gwr_ros.sources.synthetic import BUILDS, actor_clip

SIZE = (160, 120)


def gwr(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def write_videos(parent, subjects=2):
    """Drawn subjects wave and walk, in Weizmann's layout."""
    folder = parent / "videos"
    folder.mkdir()
    for subject, build in list(zip(("ann", "bob", "cy"), BUILDS, strict=False))[:subjects]:
        for label, action in (("wave1", "wave"), ("walk", "walk")):
            writer = cv2.VideoWriter(str(folder / f"{subject}_{label}.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, SIZE)
            for frame in actor_clip(action, build, seconds=2.0, size=SIZE).frames():
                writer.write(frame.image)
            writer.release()
    return folder
