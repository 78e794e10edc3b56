"""Made-up scenes of what people do when they are not signalling, each with another body, view and movement."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.frames import FRAME_PERIOD
from gwr_ros.sources.synthetic.builds import BUILDS, Build
from gwr_ros.sources.synthetic.figure import BodyBox, Viewpoint, draw_figure
from gwr_ros.sources.synthetic.motions import gait, sway
from gwr_ros.sources.synthetic.poses import RESTING_ARM, RESTING_LEG, Limb, Pose, blend
from gwr_ros.sources.synthetic.room import draw_room

Random = np.random.Generator
Course = Callable[[float], Pose]
SIZE = (320, 240)
_MANNER = np.array([*[6] * 8, *[2] * 8, 14, 3, 0, 0, 0])
"""By how much one person's poses differ from another's, in the order of `Pose.vector`."""

_ARMS = {
    "hanging": RESTING_ARM,
    "carrying": Limb(8, -10, 5, 85),
    "folded": Limb(12, -75, 20, 95),
    "on the hip": Limb(42, -38, -15, 20),
    "at the face": Limb(15, -25, 45, 165),
    "on the head": Limb(120, 235, -20, 0),
    "reaching low": Limb(15, 12, 35, 50),
    "reaching ahead": Limb(10, 5, 80, 88),
    "reaching aside": Limb(70, 80, 20, 30),
    "reaching up": Limb(18, 10, 150, 170),
    "stretched": Limb(160, 175, 0, 0),
    "behind": Limb(12, -20, -35, -10),
}
_STANCES = {
    "standing": Pose(),
    "astride": Pose(legs=(Limb(14, 12), Limb(14, 12))),
    "on one leg": Pose(legs=(RESTING_LEG, Limb(5, 3, 70, 10))),
    "lunging": Pose(legs=(Limb(3, 2, -15, -70), Limb(3, 2, 75, -5)), lean=8),
    "stooping": Pose(legs=(Limb(3, 2, 12, 0), Limb(3, 2, 12, 0)), lean=35),
    "bent over": Pose(legs=(Limb(3, 2, 25, -5), Limb(3, 2, 25, -5)), lean=80),
    "sitting": Pose(legs=(Limb(8, 3, 88, 0), Limb(8, 3, 88, 0)), lean=5),
    "crouching": Pose(legs=(Limb(12, 0, 100, -38), Limb(12, 0, 100, -38)), lean=35),
    "kneeling": Pose(legs=(Limb(4, 2, 15, -88), Limb(4, 2, 15, -88)), lean=15),
    "on the back": Pose(legs=(Limb(4, 3, 95, 80), Limb(4, 3, 95, 80)), lean=-80),
    "on the front": Pose(legs=(Limb(3, 2, -72, -75), Limb(3, 2, -72, -75)), lean=75),
}


def everyday_scene(movement: int, take: int, seconds: float) -> Iterator[tuple[Pixels, BodyBox]]:
    """Grey pictures at 10 fps, each with the box around its one person.

    The takes of one movement show it by other people, in other rooms, from a little to one side.
    """
    random = np.random.default_rng(movement)
    kind = _KINDS[movement % len(_KINDS)]
    course = kind(random)
    viewpoint = _any_viewpoint(random, close=kind in (_using_hands, _fidgeting) and course(0).legs == Pose().legs)
    random = np.random.default_rng([movement, take + 1])
    build, room, manner = _any_build(random), _any_room(random), random.normal(0, _MANNER)
    viewpoint = replace(viewpoint, across=random.uniform(0.4, 0.6), scale=viewpoint.scale * random.uniform(0.85, 1.1))
    tempo, shake = random.uniform(0.8, 1.25), random.choice([0.0, 0.0, 0.0, 0.6])
    noise, blur, unsteadiness = random.uniform((0.5, 0.4, 0), (3, 1.1, 1.5)).tolist()
    grains = noise * random.standard_normal((2 * SIZE[1], SIZE[0]), np.float32)
    for frame in range(round(seconds / FRAME_PERIOD)):
        image = room.copy()
        pose = Pose.of(course(frame * FRAME_PERIOD * tempo).vector() + manner)
        pose = replace(pose, position=pose.position + unsteadiness * sway(frame * FRAME_PERIOD))
        box = draw_figure(image, build, pose, viewpoint)
        shift = np.column_stack([np.eye(2), random.normal(0, shake, 2)])
        grey = cv2.warpAffine(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), shift, SIZE, borderMode=cv2.BORDER_REPLICATE)
        grain = grains[random.integers(SIZE[1]) :][: SIZE[1]]
        yield np.clip(cv2.GaussianBlur(grey, (0, 0), blur) + grain, 0, 255).astype(np.uint8), box


def _any_room(random: Random) -> Pixels:
    """Lighter or darker, and with things standing about."""
    room = (draw_room(*SIZE, int(random.integers(6))) * random.uniform(0.5, 1.05)).astype(np.uint8)
    for _ in range(random.choice([0, 8, 30, 80])):
        left, top = random.integers(SIZE)
        width, height = random.exponential(25, 2).astype(int) + 2
        room[top : top + height, left : left + width] = random.integers(20, 235)
    return room


def _any_build(random: Random) -> Build:
    def colour() -> tuple[int, int, int]:
        level = int(random.integers(20, 235))
        return level, level, level

    build = list(BUILDS.values())[random.integers(len(BUILDS))]
    return replace(build, girth=random.uniform(0.85, 1.4), shirt=colour(), trousers=colour(), shoes=colour())


def _any_viewpoint(random: Random, close: bool) -> Viewpoint:
    if close and random.random() < 0.4:
        scale = random.uniform(1.6, 2.8)
        return Viewpoint(floor=0.12 + 0.7 * scale, scale=scale)
    scale = random.uniform(0.45, 1.15)
    return Viewpoint(floor=0.55 + 0.36 * scale, scale=scale, pitch=float(random.choice([0, 0, 10, 30])))


def _any_arm(random: Random) -> Limb:
    return Limb(*(np.array(list(_ARMS.values())[random.integers(len(_ARMS))]) + random.normal(0, 10, 4)))


def _any_stance(random: Random, upright: float) -> Pose:
    stance = Pose() if random.random() < upright else list(_STANCES.values())[random.integers(len(_STANCES))]
    return replace(stance, yaw=random.normal(0, 60), lean=stance.lean + random.normal(0, 4))


def _with_other_arms(random: Random, pose: Pose) -> Pose:
    arm = _any_arm(random)
    choices = [(arm, pose.arms[1]), (pose.arms[0], arm), (arm, arm), (arm, _any_arm(random)), Pose().arms]
    return replace(pose, arms=choices[random.integers(len(choices))])


def _through(random: Random, first: Pose, following: Callable[[Pose], Pose], quickest: float) -> Course:
    """From pose to pose, with short halts."""
    poses = [first]
    for _ in range(40):
        poses.append(following(poses[-1]))
    lengths = random.uniform(quickest, 2.6 * quickest, len(poses))
    ends = np.cumsum(lengths)

    def course(time: float) -> Pose:
        step = min(int(np.searchsorted(ends, time)), len(poses) - 2)
        return blend(poses[step], poses[step + 1], 1.15 * (1 - (ends[step] - time) / lengths[step]))

    return course


def _using_hands(random: Random) -> Course:
    stance = _any_stance(random, 0.7)

    def following(pose: Pose) -> Pose:
        yaw, lean = stance.yaw + random.normal(0, 8), stance.lean + random.normal(0, 3)
        return replace(_with_other_arms(random, pose), position=random.normal(0, 0.01), yaw=yaw, lean=lean)

    return _through(random, stance, following, 0.5)


def _fidgeting(random: Random) -> Course:
    centre = _with_other_arms(random, _any_stance(random, 0.6)).vector()
    spread = random.uniform(0.4, 1.5) * np.array([*[7] * 8, *[2] * 8, 12, 4, 0.025, 0, 0.01])
    return _through(random, Pose.of(centre), lambda _: Pose.of(random.normal(centre, spread)), 0.4)


def _changing_stance(random: Random) -> Course:
    def following(pose: Pose) -> Pose:
        stance = _with_other_arms(random, _any_stance(random, 0.3))
        return replace(stance, yaw=pose.yaw + random.normal(0, 35), position=random.normal(0, 0.12))

    return _through(random, _any_stance(random, 0.6), following, 0.8)


def _repeating(random: Random) -> Course:
    """Chores and exercises: to and fro between two poses."""
    first = _with_other_arms(random, _any_stance(random, 0.5))
    stance = replace(_any_stance(random, 0.2), yaw=first.yaw, arms=first.arms)
    second = _with_other_arms(random, first) if random.random() < 0.5 else stance
    second = replace(second, lift=float(random.choice([0, 0, 0, 0.12])))
    extent, period = random.uniform(0.35, 1), random.uniform(0.7, 2.6)
    second = blend(first, second, extent)
    return lambda time: blend(first, second, 1 - abs(2 * (time / period % 1) - 1))


def _walking(random: Random) -> Course:
    """In any direction and along a curve, from a stroll to a run, the hands free or not."""
    heading, turning = random.uniform(-180, 180), random.choice([0, 0, 1]) * random.normal(0, 40)
    speed = random.choice([0.2, 0.35, 0.5, 0.7, 1.0])
    period, reach = 1.45 - 0.75 * speed, 0.6 + 0.9 * speed
    held = _any_arm(random) if random.random() < 0.3 else None
    times = np.arange(0, 30, FRAME_PERIOD)
    yaws = heading + turning * times
    path = np.cumsum([np.sin(np.radians(yaws)), np.cos(np.radians(yaws))], axis=1) * speed * FRAME_PERIOD
    path -= path[:, 20:21]

    def course(time: float) -> Pose:
        pose = gait(2 * math.pi * time / period, reach, 1.0)
        across, nearer, yaw = (float(np.interp(time, times, values)) for values in (*path, yaws))
        arms = pose.arms if held is None else (held, pose.arms[1])
        return replace(pose, arms=arms, yaw=yaw, position=across, approach=min(0.25 * nearer, 0.8))

    return course


_KINDS = (_walking, _using_hands, _changing_stance, _repeating, _fidgeting)
