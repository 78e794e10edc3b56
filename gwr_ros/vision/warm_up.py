"""Compiles the front end's kernels, which would otherwise stall a stream at its first fan or flicker."""

import cv2
import numpy as np

from gwr_ros.frames import FRAME_PERIOD, make_frame
from gwr_ros.vision.camera_motion.rest import background_rests
from gwr_ros.vision.front_end import FrontEnd
from gwr_ros.vision.motion.screens import enclosing_frame


def warm_up() -> None:
    """Shows it somebody who walks under a flickering lamp."""
    front_end, rows = FrontEnd(), np.arange(96)[:, None]
    for index in range(8):
        picture = np.repeat(128 + 20 * np.sin(rows / 8 + index), 128, axis=1).astype(np.uint8)
        cv2.rectangle(picture, (20 + 4 * index, 20, 12, 50), (0,), -1)
        front_end.see(make_frame(picture, index * FRAME_PERIOD))
    background_rests(picture, picture)
    enclosing_frame(picture, np.zeros(4), 1)
