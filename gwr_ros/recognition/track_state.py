"""One track's running state: its context in the shared hierarchy, its latest result, and its event."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from gwr_ros.frames import WINDOW_FRAMES
from gwr_ros.recognition.contract import Hierarchy, Judgement, Observation
from gwr_ros.recognition.events import EventDetector
from gwr_ros.recognition.results import Event, Hypothesis, Result, WindowState

MAX_HYPOTHESES = 10
_ACTING_FRAMES = 3
"""Frames of a window in which the actor must move for it not to be idle."""


class TrackState:
    def __init__(self, hierarchy: Hierarchy, event_ids: Iterator[int]) -> None:
        self._moving: deque[bool] = deque(maxlen=WINDOW_FRAMES)
        self._events = EventDetector(event_ids)
        self.renew(hierarchy)

    def renew(self, hierarchy: Hierarchy) -> None:
        """Go on with networks that were rebuilt or have forgotten a label."""
        self._hierarchy, self._context = hierarchy, hierarchy.new_context()

    def perceive(self, observation: Observation, learn: bool) -> Any:
        """Move on by one frame. Returns its trace, or None while the person is hidden."""
        if observation.fresh:
            self._context = self._hierarchy.new_context()
            self._moving.clear()
        self._moving.append(observation.moving)
        return self._hierarchy.perceive(self._context, observation, learn) if observation.attended else None

    def conclude(
        self,
        observation: Observation,
        start: float,
        threshold: float,
        postures: Collection[str],
        revise: Callable[[Any, Judgement], Judgement],
    ) -> tuple[Result, list[Event]]:
        """The result of the window that ends at this frame, and the events that end or begin here.

        `revise` has the last word on the hierarchy's judgement of a context.
        """
        judgement = revise(self._context, self._hierarchy.judge(self._context))
        hypotheses = rank(self._hierarchy, judgement)
        # Without tracks, as for feature vectors, even a clip of one frame gets an answer.
        acts = sum(self._moving) >= (_ACTING_FRAMES if observation.roi else min(_ACTING_FRAMES, len(self._moving)))
        novelty = judgement.novelty if acts else max(judgement.novelty, judgement.posture_novelty)
        label = hypotheses[0].label if hypotheses and novelty <= threshold else None
        if not acts and not (observation.attended and label in postures):
            label = None
        state: WindowState = "recognized" if label else "unknown" if acts else "idle"
        confidence = hypotheses[0].score if hypotheses else 0.0
        who = observation.roi, observation.track, observation.detection_id
        result = Result(start, observation.stamp, state, label, confidence, novelty, hypotheses, *who)
        active = observation.moving or label in postures
        return result, self._events.step(result, active, threshold, judgement.event_bias)

    def known_apart_from(self, label: str, threshold: float) -> str | None:
        """What this would be recognised as, were it not for the label that it is being taught."""
        judgement = self._hierarchy.judge(self._context, without=label)
        hypotheses = rank(self._hierarchy, judgement)
        return hypotheses[0].label if hypotheses and judgement.novelty <= threshold else None

    def finish(self) -> list[Event]:
        """The track has ended, and so has its event."""
        return self._events.finish()


def rank(hierarchy: Hierarchy, judgement: Judgement) -> tuple[Hypothesis, ...]:
    names, scores = hierarchy.vocabulary.names, judgement.probabilities
    ranked = [number for number in np.argsort(-scores, kind="stable").tolist() if names[number]]
    return tuple(Hypothesis(names[number], float(scores[number])) for number in ranked[:MAX_HYPOTHESES])
