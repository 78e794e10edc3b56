"""Scenes for the front end, and ways to read what it made of them."""

from dataclasses import replace

import cv2
from acting import SIZE, frames_of, picture

from gwr_ros.frames import Detection, Detections
from gwr_ros.sources.synthetic import EMPTY, draw_actors
from gwr_ros.vision.front_end import FrontEnd

ROOM = picture(EMPTY)


def seen(pictures, runs=None, front_end=None):
    """`runs` gives the detector's runs that arrive with each frame, by its number."""
    front_end, runs = front_end or FrontEnd(), runs or {}
    return [front_end.see(replace(one, detections=runs.get(n, ()))) for n, one in enumerate(frames_of(pictures))]


def drawn(actors, frames):
    return [cv2.cvtColor(draw_actors(actors, n / 10, SIZE), cv2.COLOR_BGR2GRAY) for n in range(frames)]


def with_figure(scene, x, shade=30, height=140):
    """Somebody upright in a striped coat, whose middle is at `x`."""
    scene = cv2.ellipse(scene.copy(), (int(x), 130), (height // 10, height // 2), 0, 0, 360, shade, -1)
    for y in range(130 - height // 3, 130 + height // 3, 12):
        cv2.line(scene, (int(x) - height // 20, y), (int(x) + height // 20, y + 6), shade + 70, 2)
    return scene


def detector(boxes_at, frames, period=5, delay=0):
    """Runs for `seen`. `boxes_at(frame number)` gives boxes, or Detections."""
    return {
        n + delay: (
            Detections(n / 10, tuple(b if isinstance(b, Detection) else Detection(b, 0.8) for b in boxes_at(n))),
        )
        for n in range(0, frames, period)
    }


def middle(percept):
    return percept.box[0] + percept.box[2] / 2


def numbers(scenes):
    return {percept.track for scene in scenes for percept in scene.percepts}


def nearest(scene, x):
    return min(scene.percepts, key=lambda percept: abs(middle(percept) - x))
