"""Each action as joint angles over time."""

import math
from dataclasses import replace

from gwr_ros.sources.synthetic.poses import RESTING_ARM, Limb, Motion, Pose

WALK_SECONDS = 4.0
_TURN_SECONDS = 0.35


def _swing(time: float, period: float) -> float:
    return math.sin(2 * math.pi * time / period)


def _pulse(time: float, period: float) -> float:
    return (1 - math.cos(2 * math.pi * time / period)) / 2


def sway(time: float) -> float:
    """Nobody moves an arm and keeps the rest of the body still. In body heights."""
    return 0.007 * _swing(time, 1.9)


def stand(time: float, reach: float) -> Pose:
    return Pose(yaw=8)


def wave(time: float, reach: float) -> Pose:
    swing = reach * _swing(time, 0.9)
    return Pose(arms=(Limb(112 + 14 * swing, 166 + 36 * swing), RESTING_ARM), yaw=-6 + 2 * swing, position=sway(time))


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
    return Pose(
        (arm(swing), arm(-swing)), legs, yaw=68 + 12 * swing, lean=6 + 4 * abs(swing), position=sway(time) - 0.1
    )


def walk(time: float, reach: float) -> Pose:
    """Across the room and back, for ever."""
    lap = (time / WALK_SECONDS) % 2
    direction, progress = (1, lap) if lap < 1 else (-1, lap - 1)
    turned = min(min(progress, 1 - progress) * WALK_SECONDS / _TURN_SECONDS, 1.0)

    pose = gait(2 * math.pi * time / 1.25, reach, turned)
    return replace(pose, yaw=84 * direction * turned, position=1.3 * direction * (progress - 0.5))


def gait(phase: float, reach: float, pace: float) -> Pose:
    """Steps on the spot. At a `pace` of 0 they have died away."""

    def side(phase: float) -> tuple[Limb, Limb]:
        stride = reach * pace * math.sin(phase)
        knee = pace * (6 + 48 * max(math.cos(phase + 0.5), 0.0) ** 2)
        return Limb(7, 4, -22 * stride, 18 - 30 * stride), Limb(2, 1, 4 + 21 * stride, 4 + 21 * stride - knee)

    arms, legs = zip(side(phase), side(phase + math.pi), strict=True)
    return Pose((arms[0], arms[1]), (legs[0], legs[1]), lean=3)


MOTIONS: dict[str, Motion] = {
    "wave": wave,
    "jumping jacks": jumping_jacks,
    "squat": squat,
    "walk": walk,
    "bow": bow,
    "punch": punch,
    "stand": stand,
}
