"""What teaching asks of the input and of the networks."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

import numpy as np

from gwr_ros.arrays import Array, State
from gwr_ros.teaching.heritage import Heritage
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.recording import Recording, Sample


class Codec(Protocol):
    """How one kind of input is kept."""

    @property
    def fingerprint(self) -> str: ...

    def sample(self, observation: Any) -> Sample: ...

    def observations(self, recording: Recording) -> list[Any]:
        """The frames as the hierarchy takes them."""


class Trainable(Protocol):
    """Networks that all tracks share. Inherit from it for the defaults.

    One thread at a time calls it, but for `consolidate`. A track's running state is in its context, and is not saved.
    """

    learns_unlabelled: bool = False
    """Whether it takes something from frames that are in no lesson. A rebuild loses that."""
    merges_heritages: bool = True
    """Whether `inherit` can add to networks that hold something already."""

    @property
    def fingerprint(self) -> str:
        """Of all the constants and settings that shape it. Stored networks with another are derived anew."""

    @property
    def max_labels(self) -> int: ...

    @property
    def stale(self) -> bool:
        """Whether `consolidate` has work to do."""
        return False

    def new_context(self) -> Any: ...

    def perceive(self, context: Any, observation: Any, learn: bool) -> Any:
        """Move a track on by one frame, learning what needs no label. Returns what `learn` needs of the frame."""

    def learn(self, trace: Any, lesson: Lesson | None) -> None:
        """Learn a frame at once: as the next of a lesson that is being given, rest included, or as part of none.

        The trace may be some frames old, and even of the networks that these have just replaced.
        """

    def acting(self, recording: Recording, posture: bool) -> Array:
        """Whether each frame of a lesson teaches its label."""
        return np.ones(len(recording), np.bool_)

    def learn_lesson(self, lesson: Lesson, observations: list[Any], online: bool) -> Iterator[None]:
        """Learn a finished lesson, yielding every few milliseconds so that frames can pass.

        `online` says that `learn` has had its frames. An unnamed lesson is background.
        """
        if not online:
            context = self.new_context()
            for observation in observations:
                self.learn(self.perceive(context, observation, True), lesson)
                yield

    def abandon(self, lesson: Lesson) -> bool:
        """Take back what `learn` had of an unfinished lesson. If it cannot, the whole label is learnt again."""
        return False

    def inherit(self, heritage: Heritage, labels: Mapping[str, str]) -> None:
        """Take in the inherited lessons with these ids, under these labels."""

    def forget(self, label: str) -> None:
        """Remove a label, known or not, or with `UNNAMED` the background. What all labels share may stay."""

    def consolidate(self) -> Callable[[], None]:
        """Do slow work beside the frames, changing nothing. Returns the quick step that puts its outcome to use."""
        return lambda: None

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...
