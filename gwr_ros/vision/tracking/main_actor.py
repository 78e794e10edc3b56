"""Which track is the main actor."""

from collections.abc import Mapping, Sequence

from gwr_ros.vision.tracking.track import SETTLED, Track

_SMOOTHING = 0.15
_LEAD = 2.5
"""How many times as plainly someone must act to take over."""
_CHALLENGE_FRAMES = 5
_PATIENCE_FRAMES = 30
"""How long someone who has acted and now rests keeps the role against a passer-by."""
_LINGERING_FRAMES = 40
"""Whoever is there for longer is no passer-by."""


class MainActor:
    """The one who acts most plainly. Another takes over only after a clear lead that lasts."""

    def __init__(self) -> None:
        self._actor: Track | None = None
        self._plainness: dict[Track, float] = {}
        self._held_for = self._challenged_for = 0
        self._rested_for = _PATIENCE_FRAMES

    def choose(self, tracks: Sequence[Track], moving: Mapping[Track, bool], focus: int | None) -> Track | None:
        self._plainness = {track: self._smoothed(track) for track in tracks}
        best = max(tracks, key=lambda track: (self._plainness[track], track.bounds.area), default=None)
        actor = next((track for track in tracks if track.number == focus), None)
        if actor is None:
            keeps = self._actor in self._plainness and not self._is_outdone(self._actor, best)
            actor = self._actor if keeps else best
        if actor is not self._actor:
            self._actor, self._held_for, self._challenged_for, self._rested_for = actor, 0, 0, _PATIENCE_FRAMES
        self._held_for += 1
        self._rested_for = 0 if actor and moving[actor] else self._rested_for + 1
        return actor

    def _smoothed(self, track: Track) -> float:
        plainness = (track.mass * track.bounds.height) ** 0.75
        before = self._plainness.get(track, plainness)
        return float(before + _SMOOTHING * (plainness - before))

    def _is_outdone(self, actor: Track, rival: Track | None) -> bool:
        if rival is None or rival is actor:
            self._challenged_for = 0
            return False
        if actor.faded_for > 1 and not rival.still_for:
            return True
        new = self._held_for < SETTLED and rival.age >= actor.age - 2
        passes = rival.age < _LINGERING_FRAMES and (rival.travels or rival.age < SETTLED)
        if passes and not new and self._rested_for < _PATIENCE_FRAMES:
            return False
        leads = self._plainness[rival] > (1.3 if new else _LEAD) * self._plainness[actor] and not rival.still_for
        self._challenged_for = self._challenged_for + 1 if leads else max(self._challenged_for - 1, 0)
        return self._challenged_for >= (1 if new else 2 if self._rested_for > SETTLED else _CHALLENGE_FRAMES)
