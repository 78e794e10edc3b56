"""Teaching, windows and results: what every recognizer does around its hierarchy."""

from collections import deque
from dataclasses import dataclass
from typing import Generic

import numpy as np

from gwr_ros.arrays import State, nest, unnest
from gwr_ros.errors import InputError
from gwr_ros.fair_lock import FairLock
from gwr_ros.frames import FRAME_PERIOD, WINDOW_FRAMES
from gwr_ros.labels import clean_label, label_key
from gwr_ros.recognition.contract import Hierarchy, Seen
from gwr_ros.recognition.lessons import History, LabelGuard, Recalled
from gwr_ros.recognition.results import Hypothesis, Result, WindowState

MAX_HYPOTHESES = 10
_ACTING_FRAMES = 3
"""Frames of a window in which the actor must move for it not to be idle."""


@dataclass
class _Taught:
    frames: int = 0
    still_frames: int = 0

    @property
    def is_posture(self) -> bool:
        """A rest within a wave's lesson must not make standing still a wave."""
        return 2 * self.still_frames > self.frames


class OnlineRecognizer(Generic[Seen]):
    """`teach_span`, `consolidate`, `forget` and `state` may run on one other thread than the frames."""

    def __init__(self, hierarchy: Hierarchy[Seen], stride: int, novelty_threshold: float, deferred: bool) -> None:
        self.hierarchy = hierarchy
        self.taught: str | None = None
        """The label that the latest frame taught."""
        self.lessons = 0
        """Rises whenever something is taught or forgotten."""
        self._stride, self._novelty_threshold, self._deferred = stride, novelty_threshold, deferred
        self._lock = FairLock()
        self._history = History()
        self._amounts: dict[str, _Taught] = {}
        self._start_stream()

    @property
    def labels(self) -> dict[str, float]:
        """Each label as first spelt, with the seconds taught of it."""
        with self._lock:
            return {name: round(amount.frames * FRAME_PERIOD, 1) for name, amount in self._amounts.items()}

    @property
    def layer_sizes(self) -> dict[str, int]:
        return self.hierarchy.sizes

    @property
    def layer_budgets(self) -> dict[str, int]:
        return self.hierarchy.budgets

    @property
    def consolidation_due(self) -> bool:
        return self.hierarchy.stale

    def step_percept(self, percept: Seen, label: str | None = None, learn: bool = True) -> Result | None:
        """Take in one frame. Returns the result of the window that it ends, if it ends one."""
        label = clean_label(label)
        with self._lock:
            if percept.restart:
                self._start_stream()
            self._take_in(percept, label if learn else None, learn)
            windows = self._frames - WINDOW_FRAMES
            result = self._result(percept) if windows >= 0 and windows % self._stride == 0 else None
        if learn and not self._deferred and self.consolidation_due:
            self.consolidate()
        return result

    def teach_span(self, label: str, start: float, end: float) -> int:
        """Teach the recent frames with stamps from `start` to `end`. Returns how many that were not yet so taught."""
        name = clean_label(label)
        if name is None:
            raise InputError("a span needs a label")
        if not start <= end:
            raise InputError(f"a span cannot end ({end}) before it starts ({start})")
        with self._lock:
            frames = [frame for frame in self._history.between(start, end) if frame.taught != label_key(name)]
        for frame in frames:
            with self._lock:
                self._teach(frame, name)
        if not self._deferred and self.consolidation_due:
            self.consolidate()
        return len(frames)

    def consolidate(self) -> None:
        """Do the hierarchy's slow work, holding up no frame."""
        adopt = self.hierarchy.consolidate()
        with self._lock:
            adopt()

    def forget(self, label: str) -> bool:
        """Remove a label with the neurons that carry it. False if it is not known."""
        with self._lock:
            name = self._spelling(label)
            if name is None:
                return False
            self.hierarchy.forget(name)
            del self._amounts[name]
            for frame in self._history.between(-np.inf, np.inf):
                frame.taught = None if frame.taught == label_key(name) else frame.taught
            self.lessons += 1
            return True

    def reset_context(self) -> None:
        """Take the next frame as the first of a stream."""
        with self._lock:
            self._start_stream()

    def state(self) -> State:
        """A copy of all that was learnt. The stream in progress is no part of it."""
        with self._lock:
            amounts = [(amount.frames, amount.still_frames) for amount in self._amounts.values()]
            return {
                "labels": np.array(list(self._amounts), np.str_),
                "frames_taught": np.array(amounts, np.int64).reshape(-1, 2),
                **nest("hierarchy", self.hierarchy.state()),
            }

    def _restore(self, state: State) -> None:
        amounts = zip(state["labels"].tolist(), state["frames_taught"].tolist(), strict=True)
        self._amounts = {name: _Taught(*counts) for name, counts in amounts}
        self.hierarchy.restore(unnest("hierarchy", state))

    def _start_stream(self) -> None:
        self.hierarchy.reset_context()
        self._guard = LabelGuard()
        self._stamps: deque[float] = deque(maxlen=WINDOW_FRAMES)
        self._moving: deque[bool] = deque(maxlen=WINDOW_FRAMES)
        self._frames = 0

    def _take_in(self, percept: Seen, label: str | None, learn: bool) -> None:
        if percept.fresh:
            self.hierarchy.reset_context()
            self._moving.clear()
        self._history.advance(percept.stamp)
        self._stamps.append(percept.stamp)
        self._moving.append(percept.moving)
        self._frames += 1
        self.taught, frame = None, None
        if percept.attended:
            frame = Recalled(percept.stamp, self.hierarchy.perceive(percept, learn), percept.moving)
            self._history.add(frame)
        admitted = self._guard.admit(label, frame)
        if label is not None and admitted:
            for lesson in admitted:
                self.taught = self._teach(lesson, label)
        elif learn and frame is not None and frame.moving:
            self.hierarchy.learn(frame.trace, None)

    def _teach(self, frame: Recalled, label: str) -> str:
        self.hierarchy.learn(frame.trace, label)
        name = self._spelling(label) or label
        amount = self._amounts.setdefault(name, _Taught())
        amount.frames += 1
        amount.still_frames += not frame.moving
        frame.taught = label_key(label)
        self.lessons += 1
        return name

    def _spelling(self, label: str) -> str | None:
        return self.hierarchy.vocabulary.name(self.hierarchy.vocabulary.find(label))

    def _result(self, percept: Seen) -> Result:
        verdict, names = self.hierarchy.judge(), self.hierarchy.vocabulary.names
        ranked = [number for number in np.argsort(-verdict.probabilities, kind="stable").tolist() if names[number]]
        hypotheses = tuple(Hypothesis(names[n], float(verdict.probabilities[n])) for n in ranked[:MAX_HYPOTHESES])
        acts = sum(self._moving) >= min(_ACTING_FRAMES, self._frames)
        novelty = verdict.novelty if acts else max(verdict.novelty, verdict.posture_novelty)
        label = hypotheses[0].label if hypotheses and novelty <= self._novelty_threshold else None
        if label is not None and not acts and not (percept.attended and self._amounts[label].is_posture):
            label = None
        state: WindowState = "recognized" if label else "unknown" if acts else "idle"
        confidence = hypotheses[0].score if hypotheses else 0.0
        return Result(self._stamps[0], percept.stamp, state, label, confidence, novelty, hypotheses, percept.roi)
