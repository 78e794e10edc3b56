"""Cancels what a driving camera does around people whose boxes are known.

No one warp fits a drive: the walls, the floor and each person move at the rate that their distance gives.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gwr_ros.arrays import Array, Pixels
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.frame_pair import FramePair

_GRID = np.stack(np.meshgrid(np.linspace(0, 1, 3), np.linspace(0, 1, 4)), axis=-1).reshape(-1, 2)
_LUCAS_KANADE = {
    "winSize": (7, 7),
    "maxLevel": 2,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03),
    "minEigThreshold": 3e-4,
}
_DRIFT_SMOOTHING = 0.25
_MAX_DRIFT = 0.025
"""Body lengths a frame period. Whoever goes faster against the background is walking, which must not be cancelled."""
_MIN_POINTS = 3
_DISTINCT_PIXELS = 0.2


class Layers(NamedTuple):
    """How far things moved beyond the camera's warp, as (across, down)."""

    body: Array | None
    backdrop: list[Array]


class Detected(NamedTuple):
    """Somebody whose box is known, and so can be followed on a drive."""

    bounds: Bounds
    drift: float
    """Their usual sideways speed against the background, a frame period."""
    walks: bool
    reach: float
    """How far beyond the bounds they may be."""


def is_parallax(drift: float, bounds: Bounds) -> bool:
    return abs(drift) < _MAX_DRIFT * bounds.size


def stabilise(
    pair: FramePair, aligned: Pixels, current: Pixels, people: Sequence[Detected]
) -> tuple[Pixels, list[float]]:
    """A previous frame that differs from the current one only where a person moved; and each one's new drift.

    `aligned` and `current` are the pair at the smaller size to which `people` refer, the first under the camera's warp.
    """
    stabilised, drifts, zoom = pair.current.copy(), [], pair.current.shape[1] / current.shape[1]
    relit = cv2.convertScaleAbs(pair.previous, alpha=pair.gain, beta=pair.offset)
    places = [person.bounds.shifted(person.drift * pair.steps) for person in people]
    for place, person, layers in zip(places, people, _measure_layers(aligned, current, places), strict=True):
        drift, shifts = person.drift, [np.zeros(2), *layers.backdrop]
        if layers.body is not None:
            drift += _DRIFT_SMOOTHING * (float(layers.body[0]) / pair.steps - drift)
        if is_parallax(drift, place) and not person.walks:
            shifts.insert(0, np.array([drift * pair.steps, 0]))
        else:
            # A walker's limbs reach into the zones beside them.
            shifts = [shift for shift in shifts if is_parallax(1.4 * shift[0] / pair.steps, place)]
        area = place.grown(person.reach).scaled(zoom)
        _restore(stabilised, relit, pair.current, pair.back, area, [shift * zoom for shift in shifts])
        drifts.append(drift)
    return stabilised, drifts


def _measure_layers(aligned: Pixels, current: Pixels, people: Sequence[Bounds]) -> list[Layers]:
    """The shift of each person's trunk, and of the room high and low on either side of them."""
    zones = np.array([_zones(person) for person in people])
    points = (zones[..., None, :2] + _GRID * (zones[..., None, 2:] - zones[..., None, :2])).astype(np.float32)
    found, status, _ = cv2.calcOpticalFlowPyrLK(current, aligned, points.reshape(-1, 2), None, **_LUCAS_KANADE)  # type: ignore[call-overload]
    shifts, usable = points - found.reshape(points.shape), status.reshape(points.shape[:-1]) > 0
    usable &= ((points > 0) & (points < current.shape[::-1])).all(axis=-1)
    ranked = np.sort(np.where(usable[..., None], shifts, np.inf), axis=2)
    counts = usable.sum(axis=2)
    medians = np.take_along_axis(ranked, counts[..., None, None] // 2, axis=2)[:, :, 0]
    return [
        Layers(own[0] if count[0] >= _MIN_POINTS else None, list(own[1:][count[1:] >= _MIN_POINTS]))
        for own, count in zip(medians, counts, strict=True)
    ]


def _zones(person: Bounds) -> list[tuple[float, float, float, float]]:
    near, far, knees = 0.1 * person.size + 3, 0.3 * person.size + 3, person.top + 0.7 * person.height
    trunk = Bounds.around(person.x, person.y, 0.4 * min(person.width, 0.5 * person.height), 0.7 * person.height)
    sides = (person.left - far, person.left - near), (person.right + near, person.right + far)
    return [
        trunk,
        *(
            (left, top, right, bottom)
            for left, right in sides
            for top, bottom in ((person.top, person.y), (knees, person.bottom))
        ),
    ]


def _restore(
    stabilised: Pixels, previous: Pixels, current: Pixels, back: Array, area: Bounds, shifts: Sequence[Array]
) -> None:
    """Within `area`, give each pixel of `stabilised` the previous frame's, under the shift that fits there best.

    `back` maps the current frame's pixels to the previous one's. What is left is the motion of limbs.
    """
    window = area.slices()
    target = current[window]
    if not target.size:
        return
    tried: list[Array] = []
    best, least = target, np.full(target.shape, 255, np.uint8)
    for shift in shifts:
        if all(np.abs(shift - other).max() > _DISTINCT_PIXELS for other in tried):
            tried.append(shift)
            warp = np.column_stack([back[:, :2], back @ (window[1].start - shift[0], window[0].start - shift[1], 1)])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            layer = cv2.warpAffine(previous, warp, target.shape[::-1], target.copy(), flags, cv2.BORDER_TRANSPARENT)
            error = cv2.blur(cv2.absdiff(layer, target), (5, 5))
            best, least = np.where(error < least, layer, best), np.minimum(error, least)
    stabilised[window] = best
