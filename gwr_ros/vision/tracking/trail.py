"""The space that a track's recent motion filled, carried along at its speed. The motion crop frames it."""

import math

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.kernel import kernel
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.motion.blobs import MASS, VAR_X, VAR_Y, X, Y, pool

TIME = 5
"""A sighting is a blob with one more column: its time in frames, 0 being now."""
_MEMORY, _RECENT = 30, 6
_DECAY, _SPEED_DECAY = 0.93, 0.8
"""What a sighting keeps of its weight from one to the next: for the extent, and for the speed."""
_STILL_SHARE = 0.03
"""Of the usual mass: so little is no motion."""
_LEAP, _SHRUNK = 0.6, 0.8
"""Of the size: too far for one step, and a smaller action."""
_RIM = 0.07
_REST_FRAMES = 7
_MAX_WANDER, _MAX_PULSE = 0.25, 0.35
"""How much the middle and the mass of a machine's motion vary, as shares of its size and its mean mass."""


class Trail:
    def __init__(self, blob: Array) -> None:
        self._seen = np.zeros((_MEMORY, 6))
        self.sightings = self.still_for = 0
        self._leaps = 3.0
        """Recent ones. Allowing many, or any while the speed is new, would confirm a wrong speed for ever."""
        self.x = self.y = self.spread_x = self.spread_y = self.speed = self.mass = 0.0
        self.parting_speed = self._way = 0.0
        self.turned = False
        """Whether the latest sighting showed a traveller going back."""
        self.observe(blob)

    @property
    def size(self) -> float:
        return math.hypot(self.spread_x, self.spread_y)

    @property
    def travels(self) -> bool:
        return abs(self.speed) > 0.05 * self.size

    @property
    def vanished(self) -> bool:
        """Whether it went from its greatest motion to none at once, as people only do at a cut."""
        return self.still_for > 0 and bool(self._seen[0, MASS] > (0.4 if self.parting_speed else 0.8) * self.mass)

    @property
    def bounds(self) -> Bounds:
        return Bounds.around(self.x, self.y, 4 * self.spread_x + 2 * abs(self.speed), 4 * self.spread_y)

    @property
    def is_mechanical(self) -> bool:
        """Whether it has moved without a pause, and much the same in every frame, as no limb does."""
        seen = self._seen
        if self.sightings < _MEMORY or seen[-1, TIME] < -2.2 * _MEMORY or seen[:, MASS].min() <= 0:
            return False
        wander, size = (
            math.sqrt(seen[:, X].var() + seen[:, Y].var()),
            math.sqrt(seen[:, VAR_X : VAR_Y + 1].sum(axis=1).mean()),
        )
        return bool(wander < _MAX_WANDER * size and seen[:, MASS].std() < _MAX_PULSE * seen[:, MASS].mean())

    def in_view(self, width: float) -> float:
        """From 1 down to 0 as a traveller's centre nears the side of the view."""
        return min(max(min(self.x, width - self.x) / (self.size + 1e-6), 0.0), 1.0) if self.travels else 1.0

    def has_left(self, height: float, width: float) -> bool:
        """Whether it is out of view, or was last seen at an edge."""
        if not self.still_for:
            return False
        if not (0 <= self.x < width and 0 <= self.y < height):
            return True
        x, y = self._seen[0, X], self._seen[0, Y]
        ahead = x + math.copysign(2 * math.sqrt(self._seen[0, VAR_X]), self.parting_speed) + 2 * self.parting_speed
        walked_out = abs(self.parting_speed) > 0.03 * self.size and not 4 < ahead < width - 4
        return self.still_for > 1 and bool(
            walked_out or min(x / width, 1 - x / width, y / height, 1 - y / height) < _RIM
        )

    def advance(self, warp: Array, steps: float) -> None:
        """Move on by `steps` frames, in which the camera moved by `warp`."""
        _carry(self._seen, warp, steps)
        self.x, self.y = (warp @ (self.x + self.speed * steps, self.y, 1.0)).tolist()
        self.turned = False

    def observe(self, blob: Array) -> None:
        if blob[MASS] <= _STILL_SHARE * self.mass:
            self.still_for += 1
            self.speed = 0.0
            return
        seen = self._seen
        if self.still_for > _REST_FRAMES:
            seen[:, MASS] = 0  # After a rest, a gesture is framed as if it were the first.
        elif self.still_for > 2:
            # Where it stopped is where it sets off from, whatever its speed was before.
            seen[:, X] -= self.parting_speed * (seen[:, TIME] - seen[0, TIME])
        elif self._leaps < 2 and self.travels and abs(blob[X] - self.x) > _LEAP * self.size:
            # Lost frames or a cut: the path is moved, since a bend in it would pass for width.
            seen[:, X] += blob[X] - self.x
            blob[VAR_X] = min(blob[VAR_X], seen[0, VAR_X])
            self._leaps += 1
        self._leaps *= 0.92
        seen[1:] = seen[:-1]
        seen[0, :TIME], seen[0, TIME] = blob, 0
        self.sightings += 1
        self.still_for = 0
        self._let_go_of_the_past()
        self.mass, self.x, self.y, self.spread_x, self.spread_y, self.speed = _summarise(seen)
        self.parting_speed = self.speed
        self._way = self._way + self.speed if self._way * self.speed >= 0 else 0.0

    def take_in(self, other: "Trail", minor_share: float) -> None:
        """Count the latest sighting of another limb as part of this trail's."""
        if other.still_for:
            return
        if self.still_for:
            self.observe(other._seen[0, :TIME].copy())
        else:
            self._seen[0, :TIME] = pool(np.array([self._seen[0, :TIME], other._seen[0, :TIME]]), minor_share)
            self.mass, self.x, self.y, self.spread_x, self.spread_y, self.speed = _summarise(self._seen)

    def _let_go_of_the_past(self) -> None:
        """Drop old sightings when a traveller turns, or a large action gives way to a small one."""
        seen = self._seen
        if self.sightings <= _RECENT:
            return
        if abs(self._way) > 2 * self.size and all(self._way * np.diff(seen[:4, X]) > 0):
            seen[4:, MASS] = 0
            self.turned, self._way = True, 0.0
        elif math.hypot(*_summarise(seen[:_RECENT])[3:5]) < _SHRUNK * self.size:
            seen[_RECENT:, MASS] *= 0.5


@kernel
def _carry(seen: Array, warp: Array, steps: float) -> None:
    area = warp[0, 0] * warp[1, 1] - warp[0, 1] * warp[1, 0]
    for i in range(len(seen)):
        x, y = seen[i, X], seen[i, Y]
        seen[i, X] = warp[0, 0] * x + warp[0, 1] * y + warp[0, 2]
        seen[i, Y] = warp[1, 0] * x + warp[1, 1] * y + warp[1, 2]
        seen[i, VAR_X] *= area
        seen[i, VAR_Y] *= area
        seen[i, TIME] -= steps


@kernel
def _travel_speed(seen: Array) -> float:
    """Pixels a frame, if the sightings are of something upright that moves steadily sideways, unlike a swung arm."""
    n = t = x = tt = tx = xx = wide = tall = 0.0
    for i in range(len(seen)):
        weight = seen[i, MASS] * _SPEED_DECAY ** -seen[i, TIME]
        n += weight
        t += weight * seen[i, TIME]
        x += weight * seen[i, X]
        tt += weight * seen[i, TIME] ** 2
        tx += weight * seen[i, TIME] * seen[i, X]
        xx += weight * seen[i, X] ** 2
        wide += weight * seen[i, VAR_X]
        tall += weight * seen[i, VAR_Y]
    var_t, var_x, covariance = tt / n - (t / n) ** 2, xx / n - (x / n) ** 2, tx / n - t * x / n / n
    steadiness = covariance**2 / (var_t * var_x + 1e-6)
    uprightness = math.sqrt(tall / (wide + 1e-6))
    way = math.sqrt(max(var_x, 0.0) * n / (wide + tall + 1e-6))
    belief = min(max((steadiness - 0.6) / 0.25, 0.0), 1.0) * min(max((uprightness - 1) / 0.4, way - 0.5, 0.0), 1.0)
    return belief * covariance / (var_t + 1e-3)


@kernel
def _summarise(seen: Array) -> tuple[float, float, float, float, float, float]:
    """The usual mass, the middle, the spread in x and y, and the speed."""
    speed = _travel_speed(seen)
    carried = seen[:, :TIME].copy()
    mass = total = 0.0
    for i in range(len(seen)):
        if seen[i, MASS] > 0:
            # A traveller's old sightings say little about where it is now.
            weight = (_DECAY - min(abs(speed), 1.0) * (_DECAY - _SPEED_DECAY)) ** i
            mass += weight * seen[i, MASS]
            total += weight
            carried[i, MASS] = weight * math.sqrt(seen[i, MASS])
            carried[i, X] -= speed * seen[i, TIME]
    whole = pool(carried, 0.0)
    return mass / total, whole[X], whole[Y], math.sqrt(whole[VAR_X]), math.sqrt(whole[VAR_Y]), speed
