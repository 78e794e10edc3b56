"""Short scenes of the synthetic actor, as lists of grey pictures 0.1 s apart."""

from functools import cache

import cv2
import numpy as np

from gwr_ros.frames import make_frame
from gwr_ros.sources.synthetic import draw_scene

SIZE = (320, 240)


@cache
def picture(action, time=0.0, build="average"):
    return cv2.cvtColor(draw_scene(action, build, time, SIZE), cv2.COLOR_BGR2GRAY)


def acting(action, build="average", frames=30, start=0):
    return [picture(action, (start + index) / 10, build) for index in range(frames)]


def mirrored(pictures):
    return [np.ascontiguousarray(one[:, ::-1]) for one in pictures]


def grainy(pictures, gain=1.0, noise=2.0):
    rng = np.random.default_rng(0)
    return [np.clip(gain * one + rng.normal(0, noise, one.shape), 0, 255).astype(np.uint8) for one in pictures]


def shaken(pictures):
    rng = np.random.default_rng(0)
    warps = [cv2.getRotationMatrix2D((160, 120), rng.normal(0, 1), 1.15) for _ in pictures]
    return [
        cv2.warpAffine(one, warp + np.outer(rng.normal(0, 4, 2), (0, 0, 1)), SIZE, borderMode=cv2.BORDER_REFLECT)
        for one, warp in zip(pictures, warps, strict=True)
    ]


def frames_of(pictures, start=0.0):
    return [make_frame(one, start + index / 10, restart=index == 0) for index, one in enumerate(pictures)]


def teach(recognizer, pictures, label, start=0.0):
    for frame in frames_of(pictures, start):
        recognizer.step(frame, label)
    return recognizer


def results(recognizer, pictures):
    steps = [recognizer.step(frame, learn=False) for frame in frames_of(pictures)]
    return [result for result in steps if result is not None]


def share(label, windows):
    return np.mean([window.label == label for window in windows])


def traces_of(text, folder):
    """The names of the files that hold this text or these bytes."""
    forms = [text] if isinstance(text, bytes) else [text.encode(code) for code in ("utf-8", "utf-16-le", "utf-32-le")]
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if any(form in path.read_bytes() for form in forms)]
