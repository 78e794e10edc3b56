"""Which of a detector's boxes belongs to which track."""

from collections.abc import Sequence

import numpy as np

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.tracking.track import Track

_MIN_LIKENESS = 0.15
_STAYED = 0.8


def match(tracks: Sequence[Track], boxes: Sequence[tuple[Bounds, str]], stamp: float) -> dict[int, Track]:
    """The track of each box that has one, by the box's place in `boxes`. Each box comes with the detector's id."""
    from scipy.optimize import linear_sum_assignment  # 22 MB and 0.3 s, which a robot without a detector is spared

    likeness = np.array([[_likeness(track, *box, stamp) for track in tracks] for box in boxes])
    pairs = zip(*linear_sum_assignment(likeness.reshape(len(boxes), len(tracks)), maximize=True), strict=True)
    return {int(box): tracks[track] for box, track in pairs if likeness[box, track]}


def _likeness(track: Track, box: Bounds, name: str, stamp: float) -> float:
    # While two cross, the one who stands may have been carried off by the other's motion.
    stayed = _STAYED * track.detected_box.iou(box) if track.detections and track.crossing_for else 0.0
    box, own = track.brought_forward(box, stamp), track.bounds
    size = max(box.size, own.size)
    distance = float(np.hypot(box.x - own.x, box.y - own.y)) / size
    # Until its speed is known, a track may be well off the next box.
    reach = 0.5 if track.detections > 2 else 1.0
    near = max(1 - distance / reach, 0.0) * min(box.size, own.size) / size
    likeness = max(own.iou(box), stayed) + 0.5 * near + (0.2 * own.cover(box) if not track.detections else 0.0)
    if name and track.detection_id:
        likeness = likeness + 2 if name == track.detection_id and distance < 3 else likeness / 2
    if likeness < _MIN_LIKENESS:
        return 0.0
    # Someone already reported keeps their number, even if a piece of their motion fits the box better.
    return likeness + (0.3 if track.detections and track.number else 0.0)
