"""What a recognizer asks of its input and of its hierarchy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from gwr_ros.arrays import Array, State
from gwr_ros.networks.vocabulary import Vocabulary
from gwr_ros.vision.percept import Box


class Observation(Protocol):
    """One frame's input, with the meanings that `Percept` gives these names."""

    @property
    def stamp(self) -> float: ...

    @property
    def restart(self) -> bool: ...

    @property
    def attended(self) -> bool: ...

    @property
    def moving(self) -> bool: ...

    @property
    def fresh(self) -> bool: ...

    @property
    def roi(self) -> Box | None: ...


Seen = TypeVar("Seen", bound=Observation)
Seen_contra = TypeVar("Seen_contra", bound=Observation, contravariant=True)


@dataclass(frozen=True)
class Verdict:
    probabilities: Array
    """One for each of the vocabulary's names; 0 where a label was forgotten."""
    novelty: float
    posture_novelty: float = 0.0
    """Counts too while the actor holds still, when there is no motion to tell actions apart."""


class Hierarchy(Protocol[Seen_contra]):
    """Inherit from it for the defaults of a hierarchy that has no slow work."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def sizes(self) -> dict[str, int]: ...

    @property
    def budgets(self) -> dict[str, int]: ...

    @property
    def stale(self) -> bool:
        """Whether `consolidate` has work to do."""
        return False

    def perceive(self, percept: Seen_contra, learn: bool) -> Any:
        """Move on by one attended frame, learning what needs no label. Returns the frame's trace."""

    def learn(self, trace: Any, label: str | None) -> None:
        """Learn the latest frame's trace, or teach a label to an older one."""

    def judge(self) -> Verdict:
        """What the frames perceived since `reset_context` show, even if there are none."""

    def consolidate(self) -> Callable[[], None]:
        """Do the slow work, changing nothing. Returns the quick step that puts its outcome to use."""
        return lambda: None

    def reset_context(self) -> None: ...

    def forget(self, label: str) -> None: ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...
