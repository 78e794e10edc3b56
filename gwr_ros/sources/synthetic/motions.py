"""Each action as joint angles over time."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

_WALK_SECONDS = 4.0
_TURN_SECONDS = 0.35


@dataclass(frozen=True)
class Limb:
    """Degrees from hanging down, sideways and forwards, of the upper and the lower segment."""

    upper_out: float = 0.0
    lower_out: float = 0.0
    upper_forward: float = 0.0
    lower_forward: float = 0.0


_RESTING_ARM = Limb(9, 5, -2, 12)
_RESTING_LEG = Limb(3, 2)


@dataclass(frozen=True)
class Pose:
    arms: tuple[Limb, Limb] = (_RESTING_ARM, _RESTING_ARM)
    legs: tuple[Limb, Limb] = (_RESTING_LEG, _RESTING_LEG)
    yaw: float = 0.0
    """Degrees; 0 faces the camera and 90 the right of the picture."""
    lean: float = 0.0
    position: float = 0.0
    """From the middle of the room, in body heights."""
    lift: float = 0.0


def _swing(time: float, period: float) -> float:
    return math.sin(2 * math.pi * time / period)


def _pulse(time: float, period: float) -> float:
    return (1 - math.cos(2 * math.pi * time / period)) / 2


def stand(time: float, reach: float) -> Pose:
    return Pose(yaw=8)


def wave(time: float, reach: float) -> Pose:
    swing = reach * _swing(time, 0.9)
    return Pose(arms=(Limb(112 + 14 * swing, 166 + 36 * swing), _RESTING_ARM), yaw=-6 + 2 * swing)


def jumping_jacks(time: float, reach: float) -> Pose:
    spread = reach * _pulse(time, 1.2)
    arm, leg = Limb(12 + 132 * spread, 12 + 165 * spread), Limb(2 + 17 * spread, 1 + 16 * spread)
    return Pose((arm, arm), (leg, leg), lift=0.035 * abs(_swing(time, 1.2)))


def squat(time: float, reach: float) -> Pose:
    depth = reach * _pulse(time, 1.7)
    arm = Limb(8, 3, 80 * depth, 10 + 80 * depth)
    leg = Limb(5 + 9 * depth, 3 - 3 * depth, 84 * depth, -32 * depth)
    return Pose((arm, arm), (leg, leg), yaw=48, lean=28 * depth)


def bow(time: float, reach: float) -> Pose:
    depth = reach * _pulse(time, 2.0)
    arm, leg = Limb(7, 3, -20 * depth, 10 - 14 * depth), Limb(2, 1, 11 * depth, 7 * depth)
    return Pose((arm, arm), (leg, leg), yaw=72, lean=68 * depth, position=-0.08)


def punch(time: float, reach: float) -> Pose:
    swing = _swing(time, 1.1)

    def arm(thrust: float) -> Limb:
        thrust = reach * max(thrust, 0.0)
        return Limb(10, -6, 22 + 68 * thrust, 152 - 60 * thrust)

    legs = (Limb(5, 3, -6, -20), Limb(5, 3, 24, 4))
    return Pose((arm(swing), arm(-swing)), legs, yaw=68 + 12 * swing, lean=6 + 4 * abs(swing), position=-0.1)


def walk(time: float, reach: float) -> Pose:
    """Across the room and back, for ever."""
    lap = (time / _WALK_SECONDS) % 2
    direction, progress = (1, lap) if lap < 1 else (-1, lap - 1)
    turned = min(min(progress, 1 - progress) * _WALK_SECONDS / _TURN_SECONDS, 1.0)

    def side(phase: float) -> tuple[Limb, Limb]:
        stride = reach * turned * math.sin(phase)
        knee = turned * (6 + 48 * max(math.cos(phase + 0.5), 0.0) ** 2)
        return Limb(7, 4, -22 * stride, 18 - 30 * stride), Limb(2, 1, 4 + 21 * stride, 4 + 21 * stride - knee)

    phase = 2 * math.pi * time / 1.25
    arms, legs = zip(side(phase), side(phase + math.pi), strict=True)
    pose = Pose((arms[0], arms[1]), (legs[0], legs[1]), yaw=84 * direction * turned, lean=3)
    return replace(pose, position=1.3 * direction * (progress - 0.5))


MOTIONS: dict[str, Callable[[float, float], Pose]] = {
    "wave": wave,
    "jumping jacks": jumping_jacks,
    "squat": squat,
    "walk": walk,
    "bow": bow,
    "punch": punch,
    "stand": stand,
}
