"""A body's joint angles and place, and the way from one pose to another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gwr_ros.arrays import Array


class Limb(NamedTuple):
    """Degrees from hanging down, sideways and forwards, of the upper and the lower segment."""

    upper_out: float = 0.0
    lower_out: float = 0.0
    upper_forward: float = 0.0
    lower_forward: float = 0.0


RESTING_ARM = Limb(9, 5, -2, 12)
RESTING_LEG = Limb(3, 2)


@dataclass(frozen=True)
class Pose:
    arms: tuple[Limb, Limb] = (RESTING_ARM, RESTING_ARM)
    legs: tuple[Limb, Limb] = (RESTING_LEG, RESTING_LEG)
    yaw: float = 0.0
    """Degrees; 0 faces the camera and 90 the right of the picture."""
    lean: float = 0.0
    position: float = 0.0
    """Sideways from the actor's place, in body heights."""
    lift: float = 0.0
    approach: float = 0.0
    """The logarithm of how much larger the body looks than at its place."""

    def vector(self) -> Array:
        return np.append([*self.arms, *self.legs], (self.yaw, self.lean, self.position, self.lift, self.approach))

    @classmethod
    def of(cls, vector: Array) -> "Pose":
        left_arm, right_arm, left_leg, right_leg = (Limb(*angles) for angles in vector[:16].reshape(4, 4).tolist())
        return cls((left_arm, right_arm), (left_leg, right_leg), *vector[16:].tolist())


Motion = Callable[[float, float], Pose]
"""The pose at a time in seconds, for movements carried out with this reach."""


def blend(first: Pose, second: Pose, progress: float) -> Pose:
    """Starts and stops gently as `progress` goes from 0 to 1."""
    progress = min(max(progress, 0.0), 1.0)
    share = progress * progress * (3 - 2 * progress)
    return Pose.of((1 - share) * first.vector() + share * second.vector())
