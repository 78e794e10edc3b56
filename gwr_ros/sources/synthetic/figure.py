"""Draw a posed body. Lengths are in body heights; x is sideways, y up and z forwards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.sources.synthetic.builds import Build, Colour
from gwr_ros.sources.synthetic.poses import Limb, Pose

_SUBPIXEL_BITS = 4
_CIRCLE = np.array([(math.cos(angle), math.sin(angle)) for angle in np.linspace(0, 2 * math.pi, 18, endpoint=False)])
_SIDES = (-1, 1)
_FACING = math.cos(math.radians(25))
_INK = (40, 34, 36)
Ball = tuple[Array, float]
"""A centre and a radius."""
BodyBox = tuple[float, float, float, float]
"""Left, top, width and height in pixels."""


@dataclass(frozen=True)
class Viewpoint:
    """Where a body stands in the picture, and how the camera looks at it."""

    across: float = 0.5
    """As a share of the picture's width."""
    floor: float = 0.93
    """Where the feet are, as a share of its height. Beyond 1, only the upper body is in view."""
    scale: float = 1.0
    pitch: float = 0.0
    """Degrees by which the camera looks down."""


class _Painter:
    """Looks at the body from the camera, and paints it as the hulls of balls."""

    def __init__(self, image: Pixels, build: Build, pose: Pose, viewpoint: Viewpoint, anchor: Array) -> None:
        self._image = image
        rows, columns = image.shape[:2]
        height = build.height * rows * viewpoint.scale
        self._scale = height * math.exp(pose.approach)
        self._sin, self._cos = math.sin(math.radians(pose.yaw)), math.cos(math.radians(pose.yaw))
        level, down = math.cos(math.radians(viewpoint.pitch)), math.sin(math.radians(viewpoint.pitch))
        axes = [(self._cos, -self._sin * down), (0, -level), (self._sin, self._cos * down)]
        self._projection = self._scale * np.array(axes)
        # The horizon is at the hips of a level camera's subject, and above the head of a raised one's.
        nearer = (0.55 + 2 * down) * (self._scale - height)
        self._floor = np.array([viewpoint.across * columns + pose.position * height, viewpoint.floor * rows + nearer])
        self._origin = self._floor - anchor @ self._projection
        self._hulls: list[Array] = []

    def box(self) -> BodyBox:
        """Around all that was painted, in view or not."""
        corners = np.concatenate(self._hulls)[:, 0] / 2**_SUBPIXEL_BITS
        left, top = corners.min(axis=0).tolist()
        width, height = np.ptp(corners, axis=0).tolist()
        return left, top, width, height

    def nearness(self, point: Array) -> float:
        return float(point[2] * self._cos - point[0] * self._sin)

    def flat(self, colour: Sequence[float], *balls: Ball, inset: float = 0.0) -> None:
        centres = np.array([centre for centre, _ in balls]) @ self._projection + self._origin
        radii = self._scale * np.array([radius for _, radius in balls])[:, None, None]
        # An inset shape keeps to the edge that faces the window.
        points = centres[:, None] + radii * ((1 - inset) * _CIRCLE - (0.62 * inset, 0.3 * inset))
        hull = cv2.convexHull((points.reshape(-1, 2) * 2**_SUBPIXEL_BITS).astype(np.int32))
        cv2.fillConvexPoly(self._image, hull, tuple(colour), cv2.LINE_AA, _SUBPIXEL_BITS)
        self._hulls.append(hull)

    def solid(self, colour: Colour, *parts: Sequence[Ball]) -> None:
        """Parts that read as one lit form."""
        for light, inset in ((0.76, 0.0), (1.0, 0.26)):
            for balls in parts:
                self.flat([light * channel for channel in colour], *balls, inset=inset)

    def shadow(self, half_width: float) -> None:
        reach = np.array([half_width + 0.1, 0.035]) * self._scale
        left, top = np.maximum(self._floor - reach, 0).astype(int)
        right, bottom = np.maximum(self._floor + reach, 0).astype(int)
        patch = self._image[top:bottom, left:right]
        down, across = np.ogrid[top : top + patch.shape[0], left : left + patch.shape[1]]
        distance = ((across - self._floor[0]) / reach[0]) ** 2 + ((down - self._floor[1]) / reach[1]) ** 2
        patch[:] = patch * (1 - 0.4 * np.maximum(1 - distance, 0))[..., None]


def draw_figure(image: Pixels, build: Build, pose: Pose, viewpoint: Viewpoint) -> BodyBox:
    lean = math.radians(pose.lean)
    up, ahead = np.array([0, math.cos(lean), math.sin(lean)]), np.array([0, -math.sin(lean), math.cos(lean)])
    breadth = math.sqrt(build.girth)
    legs = [
        _joints(_across(0.043 * side * breadth), leg, side, 0.24, 0.235)
        for side, leg in zip(_SIDES, pose.legs, strict=True)
    ]
    arms = [
        _joints(0.272 * up + _across(0.092 * side * breadth), arm, side, 0.16, 0.15)
        for side, arm in zip(_SIDES, pose.arms, strict=True)
    ]
    ankles = np.array([leg[2] for leg in legs])
    anchor = np.array([0, ankles[:, 1].min() - 0.035 - pose.lift, ankles[:, 2].mean()])
    painter = _Painter(image, build, pose, viewpoint, anchor)
    painter.shadow(float(np.ptp(ankles[:, ::2], axis=0).max()) / 2 + 0.04)

    far_arm, near_arm = sorted(arms, key=lambda arm: painter.nearness(arm[0]))
    side_on = math.cos(math.radians(pose.yaw)) < _FACING
    if side_on:
        _draw_arm(painter, build, far_arm)
    for leg in sorted(legs, key=lambda leg: painter.nearness(leg[0])):
        _draw_leg(painter, build, leg)
    _draw_trunk(painter, build, up, ahead)
    _draw_head(painter, build, up, ahead)
    if not side_on:
        _draw_arm(painter, build, far_arm)
    _draw_arm(painter, build, near_arm)
    return painter.box()


def _across(distance: float) -> Array:
    return np.array([distance, 0.0, 0.0])


def _joints(root: Array, limb: Limb, side: int, upper: float, lower: float) -> tuple[Array, Array, Array]:
    def direction(out: float, forward: float) -> Array:
        out, forward = math.radians(out), math.radians(forward)
        return np.array([side * math.sin(out), -math.cos(out) * math.cos(forward), math.cos(out) * math.sin(forward)])

    middle = root + upper * direction(limb.upper_out, limb.upper_forward)
    return root, middle, middle + lower * direction(limb.lower_out, limb.lower_forward)


def _draw_leg(painter: _Painter, build: Build, joints: Sequence[Array]) -> None:
    hip, knee, ankle = joints
    heel = ankle + np.array([0, -0.016, -0.006])
    toe = ankle + np.array([math.copysign(0.016, hip[0]), -0.021, 0.072])
    painter.solid(build.shoes, [(ankle, 0.02), (heel, 0.021), (toe, 0.016)])
    bend = (knee, 0.035 * build.girth)
    cuff = (ankle + 0.07 * (knee - ankle), 0.024 * build.girth)
    painter.solid(build.trousers, [(hip, 0.05 * build.girth), bend], [bend, cuff])


def _draw_arm(painter: _Painter, build: Build, joints: Sequence[Array]) -> None:
    shoulder, elbow, wrist = joints
    girth = build.girth
    top, bend = (shoulder, 0.03 * girth), (elbow, 0.022 * girth)
    hand = [(wrist + 0.16 * (wrist - elbow), 0.02), (wrist + 0.34 * (wrist - elbow), 0.016)]
    painter.solid(build.skin, [(shoulder, 0.026 * girth), bend], [bend, (wrist, 0.015 * girth)], hand)
    if build.long_sleeves:
        bend = (elbow, 0.026 * girth)
        painter.solid(build.shirt, [top, bend], [bend, (wrist + 0.1 * (elbow - wrist), 0.02 * girth)])
    else:
        painter.solid(build.shirt, [top, ((shoulder + elbow) / 2, 0.03 * girth)])


def _draw_trunk(painter: _Painter, build: Build, up: Array, ahead: Array) -> None:
    def ring(height: float, half_width: float, radius: float) -> list[Ball]:
        return [(height * up + _across(side * half_width * build.girth**0.5), radius * build.girth) for side in _SIDES]

    painter.flat(build.trousers, *ring(0.008, 0.036, 0.048))
    hem = [
        (0.022 * up + _across(side * 0.078 * build.girth**0.75) + face * 0.042 * build.girth * ahead, 0.014)
        for side in _SIDES
        for face in _SIDES
    ]
    waist = ring(0.12, 0.024, 0.055)
    painter.solid(
        build.shirt,
        hem + waist,
        waist + ring(0.225, 0.034, 0.06) + ring(0.274, 0.084, 0.028) + ring(0.28, 0.012, 0.036),
    )


def _draw_head(painter: _Painter, build: Build, up: Array, ahead: Array) -> None:
    def at(across: float, height: float, forward: float) -> Array:
        return np.asarray(_across(across) + (0.4 + height) * up + (0.008 + forward) * ahead)

    if build.long_hair:
        painter.solid(
            build.hair, [(at(0, 0.014, -0.014), 0.06), *((at(0.03 * side, -0.08, -0.04), 0.03) for side in _SIDES)]
        )
    painter.flat([0.8 * channel for channel in build.skin], (at(0, -0.1, 0), 0.024), (at(0, -0.04, -0.004), 0.021))
    painter.solid(build.hair, [(at(0, 0.017, -0.008), 0.058), (at(0, -0.008, -0.018), 0.042)])
    nose = [(at(0, -0.004, 0.046), 0.006), (at(0, -0.017, 0.055), 0.007)]
    painter.solid(build.skin, [(at(0, 0, 0.008), 0.047), (at(0, -0.036, 0.018), 0.031)], nose)
    painter.flat(
        build.hair, (at(-0.026, 0.04, 0.012), 0.02), (at(0.008, 0.054, 0.028), 0.02), (at(0.03, 0.046, 0), 0.014)
    )
    for side in _SIDES:
        if painter.nearness(at(side * 0.019, 0.002, 0.04) - at(0, 0, 0)) > 0.002:
            painter.flat(_INK, (at(side * 0.019, 0.002, 0.04), 0.004))
        smile = (at(0, -0.041, 0.044), 0.0006), (at(side * 0.012, -0.036, 0.038), 0.0006)
        painter.flat([0.6 * channel for channel in build.skin], *smile)
