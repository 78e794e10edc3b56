"""A simulated person detector, for staged scenes: slow, late, and wrong now and then."""

from collections.abc import Sequence

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.evaluation.footage import Footage
from gwr_ros.frames import Detection, Detections, Frame

PERIOD_FRAMES, MAX_DELAY_FRAMES = 5, 4
MISS_RATE, FALSE_ALARM_RATE = 0.1, 0.1
"""Of people, and of runs."""
JITTER = 0.03
"""Standard deviation of each side of a box, in body heights."""


def simulate_detector(footage: Footage, rng: np.random.Generator) -> list[tuple[Detections, ...]]:
    """The runs that arrive with each image. The first is on time and misses nobody: it stands for all before."""
    height, width = footage.images[0].shape[:2]
    arrivals: list[tuple[Detections, ...]] = [()] * (len(footage.images) + MAX_DELAY_FRAMES)
    delay = int(rng.integers(MAX_DELAY_FRAMES + 1))
    for index in range(0, len(footage.images), PERIOD_FRAMES):
        true = [] if footage.boxes is None else [box for box in footage.boxes[index] if np.isfinite(box).all()]
        boxes = [
            box + rng.normal(0, JITTER * (box[3] - box[1]), 4) for box in true if rng.random() > MISS_RATE * (index > 0)
        ]
        if rng.random() < FALSE_ALARM_RATE:
            corner = rng.uniform(0, (0.85 * width, 0.6 * height))
            boxes.append(np.concatenate([corner, corner + np.array([0.15, 0.4]) * height]))
        boxes = [np.clip(box, 0, (width, height) * 2) for box in boxes]
        people = [
            Detection((*box[:2].tolist(), *(box[2:] - box[:2]).tolist()), 0.6)
            for box in boxes
            if min(box[2:] - box[:2]) > 2
        ]
        arrivals[index + delay * (index > 0)] += (Detections(footage.stamps[index], tuple(people)),)
    return arrivals


def boxes_of_detections(frames: Sequence[Frame]) -> Array | None:
    """The surest box of each run, interpolated to every frame, in the form of `Footage.boxes`."""
    runs = [run for frame in frames for run in frame.detections if run.people]
    if not runs:
        return None
    boxes = np.array([max(run.people, key=lambda person: person.score).box for run in runs])
    boxes[:, 2:] += boxes[:, :2]
    stamps, scale = [frame.stamp for frame in frames], frames[0].grey.shape[1] / frames[0].source_size[0]
    return np.array([scale * np.interp(stamps, [run.stamp for run in runs], side) for side in boxes.T]).T[:, None]
