"""Which lessons give way when there are too many."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gwr_ros.teaching.lesson import Lesson


def most_redundant(lessons: Sequence[Lesson]) -> Lesson | None:
    """Of the label that takes the most room, the older of its two most alike lessons. Never a label's last."""
    by_label = defaultdict(list)
    for lesson in lessons:
        if lesson.recording is not None:
            by_label[lesson.label, lesson.recording.descriptors.shape[1:]].append(lesson)
    crowded = [fellows for fellows in by_label.values() if len(fellows) > 1]
    if not crowded:
        return None
    fellows = max(crowded, key=lambda fellows: sum(lesson.frames for lesson in fellows))
    signatures = np.array([lesson.signature for lesson in fellows])
    signatures -= signatures.mean(axis=0)
    products = signatures @ signatures.T
    gaps = products.diagonal()[:, None] + products.diagonal() - 2 * products
    gaps[np.tril_indices(len(gaps))] = np.inf
    return fellows[int(gaps.min(axis=1).argmin())]
