"""What a recognizer asks of its input and of its hierarchy."""

from dataclasses import dataclass
from typing import Any, Protocol

from gwr_ros.arrays import Array
from gwr_ros.networks.vocabulary import Vocabulary
from gwr_ros.teaching.contract import Trainable
from gwr_ros.vision.percept import Box


class Observation(Protocol):
    """One track in one frame, with the meanings that `Percept` gives these names."""

    @property
    def stamp(self) -> float: ...

    @property
    def track(self) -> int: ...

    @property
    def detection_id(self) -> str: ...

    @property
    def attended(self) -> bool: ...

    @property
    def moving(self) -> bool: ...

    @property
    def activity(self) -> float: ...

    @property
    def fresh(self) -> bool: ...

    @property
    def roi(self) -> Box | None: ...


@dataclass(frozen=True)
class Judgement:
    probabilities: Array
    """One for each of the vocabulary's names; 0 where a label was forgotten."""
    novelty: float
    posture_novelty: float = 0.0
    """Counts too while the actor holds still, when there is no motion to tell actions apart."""
    event_bias: float = 0.0
    """By how much the log odds that the best label is right are higher for an event than for one window."""


class Hierarchy(Trainable, Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def sizes(self) -> dict[str, int]: ...

    @property
    def budgets(self) -> dict[str, int]: ...

    def judge(self, context: Any, without: str | None = None) -> Judgement:
        """What the frames perceived in a context show, even if there are none; as if `without` were not known."""
