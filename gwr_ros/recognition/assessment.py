"""What the default hierarchy makes of a whole stretch."""

from collections import defaultdict
from collections.abc import Generator, Sequence

import numpy as np

from gwr_ros.recognition import neurons
from gwr_ros.recognition.hierarchy import RobotHierarchy
from gwr_ros.recognition.readout import FIRST_AGE, G2, STS
from gwr_ros.recognition.track_state import rank
from gwr_ros.teaching.watching.opinions import Grown, Opinion
from gwr_ros.vision.percept import Percept

_G2_NEURONS, _STS_NEURONS = 8, 4
_JUDGED_STRIDE = 4
_SLICE_FRAMES = 12
_RIPE_AGE = 15


def assess(hierarchy: RobotHierarchy, percepts: Sequence[Percept]) -> Generator[None, None, Opinion]:
    """Yields every few milliseconds. The later a frame is in its movement, the more it says."""
    context, encodings, says = hierarchy.new_context(), [], 0.0
    support: defaultdict[str, float] = defaultdict(float)
    for number, percept in enumerate(percepts):
        encoding = hierarchy.perceive(context, percept, False).encoding
        if percept.moving and encoding.age >= FIRST_AGE:
            encodings.append(encoding)
            if len(encodings) % _JUDGED_STRIDE == 1:
                judgement, say = hierarchy.judge(context), min(encoding.age, _RIPE_AGE) ** 2
                says += say
                for hypothesis in rank(hierarchy, judgement):
                    support[hypothesis.label] += say * hypothesis.score * (1 - judgement.novelty)
        if number % _SLICE_FRAMES == _SLICE_FRAMES - 1:
            yield
    encodings = encodings or [encoding]
    g2 = neurons.grow(np.array([one.g2 for one in encodings]), G2.growth_distance, _G2_NEURONS)
    sts = neurons.grow(np.array([one.sts for one in encodings]), STS.growth_distance, _STS_NEURONS)
    return Opinion(Grown(*g2), Grown(*sts), {label: total / says for label, total in support.items()})
