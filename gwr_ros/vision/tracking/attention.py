"""Which of the things that move is the actor."""

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.vision.tracking.blobs import MASS, VAR_X, VAR_Y, X, find_blobs, pool
from gwr_ros.vision.tracking.track import Track

_MIN_MASS = 3.0
_REACH = 0.16
"""Of the view's size: how far apart two hands of one person may first be seen."""
_SETTLED = 6
"""Sightings after which a track's extent can be trusted."""
_HOLD_FRAMES = 300
"""How long attention rests on someone who does not move at all."""
_PATIENCE_FRAMES = 100
"""How long such a person keeps it against a passer-by."""
_LINGERING_FRAMES = 40
"""Whoever moves for longer is no passer-by."""
_MAX_HIDDEN_FRAMES = 20
_MINOR_SHARE = 0.3


class Attention:
    """Stays with one actor. Whatever else moves is tracked as a rival, so that it can pass without being followed."""

    def __init__(self, height: int, width: int) -> None:
        self._height, self._width = height, width
        self._reach = _REACH * float(height * width) ** 0.5
        self._hidden_for = 0
        self._minor_share = _MINOR_SHARE
        self.actor: Track | None = None
        self.rival: Track | None = None

    def update(self, change: Floats, warp: Array, steps: float, grainy: bool) -> None:
        """Take in one frame's change; `steps` is the time since the frame before, in frames."""
        # In a grainy picture a small blob may be all that shows of a whole limb.
        self._minor_share = 0.0 if grainy else _MINOR_SHARE
        for track in (self.actor, self.rival):
            if track is not None:
                track.advance(warp, steps)
        blobs = find_blobs(change)
        if self.actor is None:
            self.actor, blobs = self._acquire(blobs)
        else:
            blobs = self._share_out(self.actor, blobs)
        if self.rival is None:
            self.rival, _ = self._acquire(blobs)
        elif self.rival.still_for > 3:
            self.rival = None
        if self.actor is not None and (self._is_gone(self.actor) or self._is_outdone(self.actor)):
            self.actor, self.rival = self.rival, None

    def clearness(self, half_side: float) -> float:
        """From 1 down to 0, as the square around the actor leaves the view or takes in a passer-by."""
        actor, rival = self.actor, self.rival
        if actor is None or self._hidden_for:
            return 0.0
        if rival is not None and self._is_passing(rival, actor):
            gap = max(abs(rival.x - actor.x) - rival.spread_x, abs(rival.y - actor.y) - rival.spread_y)
            if gap < half_side:
                return 0.0
        return actor.in_view(self._width)

    def _acquire(self, blobs: Array) -> tuple[Track | None, Array]:
        """A track on the largest blob and those near it, such as the other hand; and the blobs left over."""
        if not len(blobs) or blobs[:, MASS].max() < _MIN_MASS:
            return None, blobs
        near = Track(blobs[blobs[:, MASS].argmax()]).gaps(blobs) < self._reach
        return Track(self._gist(blobs[near])), blobs[~near]

    def _share_out(self, actor: Track, blobs: Array) -> Array:
        """Give the actor and the rival their blobs. Returns those that are not the actor's."""
        gaps, rival = actor.gaps(blobs), self.rival
        own = gaps < self._reach * (0.5 if actor.sightings >= _SETTLED else 1.0)
        if len(blobs) > 1 or actor.still_for:
            own &= ~self._are_newcomers(blobs, gaps, actor)
        hidden_for, self._hidden_for = self._hidden_for, 0
        if rival is not None:
            rival_gaps = rival.gaps(blobs)
            theirs = (rival_gaps < self._reach / 2) & (rival_gaps < np.maximum(gaps, 1))
            if not (hidden_for or self._is_passing(rival, actor)) or hidden_for >= _MAX_HIDDEN_FRAMES:
                if (theirs & own).any() or (rival.age >= _SETTLED and (gaps[theirs] < self._reach / 2).any()):
                    # Something that moves beside the actor without going anywhere is another limb.
                    own, theirs, self.rival = own | theirs, theirs & False, None
            elif (gaps[theirs] < self._reach / 3).any():
                self._hidden_for = hidden_for + 1
                if rival.sightings < _SETTLED:
                    rival.observe(self._gist(blobs[theirs]))
                return blobs[:0]
            own &= ~theirs
            rival.observe(self._gist(blobs[theirs]))
        actor.observe(self._gist(blobs[own]))
        return np.asarray(blobs[~own])

    @staticmethod
    def _is_passing(rival: Track, actor: Track) -> bool:
        """A rival too new to have a speed gets the benefit of the doubt if it is upright."""
        new = (
            rival.sightings < _SETTLED and rival.spread_y > 1.2 * rival.spread_x and rival.spread_y > actor.spread_y / 2
        )
        return (rival.travels or new) and rival.mass > actor.mass / 3

    def _are_newcomers(self, blobs: Array, gaps: Array, actor: Track) -> Array:
        """Whether each blob is upright, and either large and apart from the actor or coming in from the side."""
        x, spread = blobs[:, X], np.sqrt(blobs[:, VAR_X])
        from_side = (np.minimum(x, self._width - x) < 2 * spread + 8) & (abs(x - actor.x) > 2 * actor.spread_x + spread)
        large = (blobs[:, MASS] > 0.6 * actor.mass) & (gaps > 0) & (actor.sightings >= _SETTLED)
        return np.asarray((blobs[:, VAR_Y] > 1.5 * blobs[:, VAR_X]) & (from_side | large))

    def _is_gone(self, actor: Track) -> bool:
        fleeting = actor.sightings < 3 and actor.still_for > 2
        return fleeting or actor.still_for > _HOLD_FRAMES or actor.has_left(self._height, self._width)

    def _is_outdone(self, actor: Track) -> bool:
        rival = self.rival
        if rival is None or rival.sightings < 2 or rival.still_for:
            return False
        stays = rival.sightings > _LINGERING_FRAMES or (rival.sightings >= _SETTLED and not rival.travels)
        if rival.mass > 4 * actor.mass and (stays or actor.sightings < 3):
            return True
        if actor.still_for < 2:
            return False
        replaced = actor.vanished and rival.age <= actor.still_for + 1
        return replaced or actor.still_for > _PATIENCE_FRAMES or (stays and rival.mass > actor.mass / 4)

    def _gist(self, blobs: Array) -> Array:
        """The main blobs as one. A sway of the legs must not decide whether a wave is framed by the arm or the body."""
        return pool(blobs[blobs[:, MASS] >= self._minor_share * blobs[:, MASS].max(initial=0)])
