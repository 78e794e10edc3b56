"""Finds where an unbroken stream of views passes from one episode into the next."""

from collections import deque
from itertools import product
from statistics import median

import numpy as np

from gwr_ros.arrays import Floats, State
from gwr_ros.memory.view_kernels import EDGES, LENGTH, change, drift

_SIDE = 5
"""Frames looked at on each side of a possible cut; a flash or a hand that is gone sooner is no cut."""
_LEAST_CUT = 0.025
_UNREST = 0.006
"""Added to a stream's usual change, so that a camera at rest is not infinitely sensitive."""
_ELSEWHERE = 0.05
_FRAMES_ELSEWHERE = 20
_SAME_LAYOUT = 0.035
_FRAMES_REMEMBERED = 600
"""The place's look follows slower changes than this, such as daylight."""


class Boundaries:
    """A hard cut is a jump that the camera's motion does not explain. A change of place is a lasting new look."""

    def __init__(self) -> None:
        self._stamps: deque[float] = deque(maxlen=2 * _SIDE)
        self._views: deque[Floats] = deque(maxlen=2 * _SIDE)
        self._steps: deque[float] = deque(maxlen=2 * _SIDE - 1)
        self._place = np.zeros(LENGTH, np.float32)
        self._frames_here = self._frames_away = 0
        self._left_at = 0.0

    @property
    def unrest(self) -> float:
        """The usual change from one frame to the next."""
        return median(self._steps) if self._steps else 0.0

    def push(self, stamp: float, view: Floats) -> float | None:
        """The stamp at which a new episode began, once that is certain."""
        if self._views:
            self._steps.append(change(self._views[-1], view))
        self._stamps.append(stamp)
        self._views.append(view)
        if self._was_cut():
            began = self._stamps[-_SIDE]
        elif self._has_left(stamp, view):
            began = self._left_at
        else:
            return None
        self._frames_here = self._frames_away = 0
        return began

    def state(self) -> State:
        return {
            "stamps": np.array(self._stamps),
            "views": np.array(self._views),
            "steps": np.array(self._steps),
            "place": self._place.copy(),
            "counters": np.array([self._frames_here, self._frames_away, self._left_at]),
        }

    def restore(self, state: State) -> None:
        self._stamps.extend(state["stamps"].tolist())
        self._views.extend(state["views"])
        self._steps.extend(state["steps"].tolist())
        self._place = state["place"].copy()
        here, away, self._left_at = state["counters"].tolist()
        self._frames_here, self._frames_away = int(here), int(away)

    def _was_cut(self) -> bool:
        if len(self._steps) < _SIDE + 2 or (jump := self._steps[-_SIDE]) < _LEAST_CUT:
            return False
        steps, views = list(self._steps), list(self._views)
        before, after = median(steps[:-_SIDE]) + _UNREST, median(steps[1 - _SIDE :]) + _UNREST
        # A camera that starts or stops turning has one side as restless as the jump itself.
        if jump < 0.8 * (before + after) or jump < 1.15 * max(before, after):
            return False
        return all(change(old, new) > 0.6 * jump for old, new in product(views[:-_SIDE], views[-_SIDE:]))

    def _has_left(self, stamp: float, view: Floats) -> bool:
        if self._frames_here < _FRAMES_ELSEWHERE // 2 or drift(view, self._place) < _ELSEWHERE:
            self._frames_here, self._frames_away = min(self._frames_here + 1, _FRAMES_REMEMBERED), 0
            self._place += (view - self._place) / np.float32(self._frames_here)
            return False
        if self._frames_away == 0:
            self._left_at = stamp
        self._frames_away += 1
        if self._frames_away < _FRAMES_ELSEWHERE:
            return False
        if np.abs(view - self._place)[:EDGES].mean() < _SAME_LAYOUT:
            # Only the colour of the light has changed.
            self._frames_here = self._frames_away = 0
            return False
        return True
