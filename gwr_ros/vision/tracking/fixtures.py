"""Fixtures: things that move in one place and are nobody, such as fans and screens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.motion.screens import enclosing_frame
from gwr_ros.vision.motion.sensor import Motion
from gwr_ros.vision.tracking.track import Track

_MAX_SIZE = 0.36
"""Of the view's size."""
_MAX_FIXTURES = 16
_SCREEN_SIGHTINGS, _CHECK_PERIOD = 8, 4
_IDLE_FRAMES = 300
"""A fixture that rests for this long is forgotten."""
_MARGIN = 3


@dataclass
class _Fixture:
    bounds: Bounds
    idle_for: int = 0


class Fixtures:
    def __init__(self, view: Bounds) -> None:
        self._view, self._max_size = view, _MAX_SIZE * view.area**0.5
        self._fixtures: list[_Fixture] = []
        self.in_view: list[Bounds] = []
        """Those that nobody stands in front of."""

    def suppress(self, motion: Motion, tracks: Sequence[Track]) -> None:
        """Take the fixtures' change out of `motion`."""
        if not (self._fixtures or self.in_view):
            return
        for fixture in self._fixtures:
            if motion.camera.moved:
                fixture.bounds = fixture.bounds.warped(motion.camera.warp)
            idle = motion.change[fixture.bounds.slices()].sum() < 1
            fixture.idle_for = _IDLE_FRAMES if motion.unsettled else fixture.idle_for + 1 if idle else 0
        self._fixtures = [fixture for fixture in self._fixtures if fixture.idle_for < _IDLE_FRAMES]
        standing = [track.bounds for track in tracks if track.established and not track.travels]
        self.in_view = [
            one.bounds for one in self._fixtures if not any(_hides(person, one.bounds) for person in standing)
        ]
        for bounds in self.in_view:
            motion.change[bounds.slices()] = 0

    def adopt(self, track: Track, motion: Motion) -> bool:
        """Make a fixture of a track that turns out to be one."""
        trail, roamed = track.trail, track.roamed
        due = (
            trail
            and not trail.still_for
            and trail.sightings >= _SCREEN_SIGHTINGS
            and trail.sightings % _CHECK_PERIOD == 0
        )
        if (
            not (trail and due)
            or track.detections
            or roamed.size > self._max_size
            or len(self._fixtures) == _MAX_FIXTURES
        ):
            return False
        bounds = Bounds(*enclosing_frame(motion.picture, np.array(roamed), int(self._max_size)).tolist())
        if not bounds.area:
            if not (trail.is_mechanical and roamed.height < 1.35 * roamed.width):
                return False
            bounds = roamed
        self._fixtures.append(_Fixture(bounds.grown(_MARGIN)))
        return True


def _hides(person: Bounds, fixture: Bounds) -> bool:
    return person.shared_area(fixture) > 0.7 * fixture.area and person.height > 1.5 * fixture.height
