"""Video as a robot gets it, composed from trimmed clips: unbroken, with pauses, and each action's true time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np

from gwr_ros.evaluation.staging import Staging
from gwr_ros.evaluation.takes import Occurrence, Take, restamped, see_all
from gwr_ros.frames import FRAME_PERIOD, Frame
from gwr_ros.sources import Clip

PAUSE_SECONDS = (1.0, 3.0)
LESSON_PAUSES = (2.5, 3.0)
"""How long a teacher stands about before and after the action."""
_DETECTOR_FRAMES = 5
_SENSOR_NOISE = 1.5
_CHANGED_LEVELS = 15
_MOVING_SHARE = 0.15
"""Of the change in a clip's lively frames."""


def observe_with_pauses(clips: Sequence[Clip], staging: Staging) -> Take:
    """One stream in which the actor rests between the clips. It restarts only where the picture's size changes."""
    rng = np.random.default_rng(staging.seed)
    occurrences: list[Occurrence] = []

    def stream() -> Iterator[Frame]:
        count, before = 0, None
        for clip in clips:
            frames = list(clip.frames())
            restart = before is None or not _same_camera(before[-1], frames[0])
            pause = _pause(
                frames[:1] if restart or before is None else before, frames, rng.uniform(*PAUSE_SECONDS), rng
            )
            first, last = (FRAME_PERIOD * (count + len(pause) + index) for index in movement(frames))
            occurrences.append(Occurrence(clip, first, last))
            yield from _in_sequence([*pause, *frames], count, restart)
            count, before = count + len(pause) + len(frames), frames
        if before is not None:
            yield from _in_sequence(_pause(before, before[-1:], max(PAUSE_SECONDS), rng), count, restart=False)

    return Take(None, see_all(stream(), staging), f"stream of {clips[0].subject}", occurrences)


def observe_timed(clips: Sequence[Clip], staging: Staging) -> Take:
    """The whole of the file that these clips are cut from."""
    whole = replace(clips[0], label=None, start=0.0, end=np.inf)
    steps = see_all(whole.frames(), staging)
    # A clip's times count from the file's beginning, and stamps need not.
    starts = [next(clip.frames()).stamp for clip in clips]
    occurrences = [
        Occurrence(clip, start, min(start + clip.end - clip.start, steps[-1].stamp))
        for clip, start in zip(clips, starts, strict=True)
    ]
    return Take(None, steps, whole.name, occurrences)


def observe_untrimmed(clip: Clip, staging: Staging) -> Take:
    """A lesson as people give it: the label is on while they stand about before and after the action."""
    rng, frames = np.random.default_rng(staging.seed), list(clip.frames())
    before, after = (
        _pause(frames[:1], frames, LESSON_PAUSES[0], rng),
        _pause(frames, frames[-1:], LESSON_PAUSES[1], rng),
    )
    return Take(clip.label, see_all(_in_sequence([*before, *frames, *after], 0, restart=True), staging), clip.name)


def movement(frames: Sequence[Frame]) -> tuple[int, int]:
    """The first and the last frame that differs much from the one before. The front end has no part in this truth."""
    greys = np.array([cv2.blur(frame.grey, (3, 3)) for frame in frames], np.int16)
    changed = (np.abs(np.diff(greys, axis=0)) > _CHANGED_LEVELS).sum(axis=(1, 2))
    if not changed.any():
        return 0, len(frames) - 1
    moving = np.flatnonzero(changed > _MOVING_SHARE * np.percentile(changed, 90)) + 1
    return int(moving[0]), int(moving[-1])


def _pause(before: Sequence[Frame], after: Sequence[Frame], seconds: float, rng: np.random.Generator) -> list[Frame]:
    """The last picture of one clip fades into the first of the next, with a sensor's noise; a detector goes on."""
    last, first, count = before[-1], after[0], round(seconds / FRAME_PERIOD)
    runs = (run for frame in chain(reversed(before), after) for run in frame.detections)
    latest = next(runs, None)
    frames = []
    for index, share in enumerate(np.linspace(0, 1, count + 2)[1:-1].tolist()):
        grain = _SENSOR_NOISE * rng.standard_normal(last.grey.shape, np.float32)
        grey = np.clip(cv2.addWeighted(last.grey, 1 - share, first.grey, share, 0) + grain + 0.5, 0, 255).astype(
            np.uint8
        )
        detections = (replace(latest, stamp=last.stamp),) if latest and index % _DETECTOR_FRAMES == 0 else ()
        frames.append(replace(last, image=grey, grey=grey, detections=detections))
    return frames


def _in_sequence(frames: Sequence[Frame], first: int, restart: bool) -> list[Frame]:
    return [restamped(frame, (first + n) * FRAME_PERIOD, restart and not n) for n, frame in enumerate(frames)]


def _same_camera(one: Frame, other: Frame) -> bool:
    return (one.source_size, one.grey.shape) == (other.source_size, other.grey.shape)
