"""One moving thing: the space that its recent motion filled, carried along at its speed."""

import math

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.kernel import kernel
from gwr_ros.vision.blobs import MASS, VAR_X, VAR_Y, X, Y, pool

TIME = 5
"""A sighting is a blob with one more column: its time in frames, 0 being now."""
_MEMORY = 30
_DECAY = 0.93
_SPEED_DECAY = 0.8
_MASS_POWER = 0.5
_RIM = 0.07
_LEAP = 0.6


class Track:
    def __init__(self, blob: Array) -> None:
        self._seen = np.zeros((_MEMORY, 6))
        self.age = self.sightings = self.still_for = 0
        self.x = self.y = self.spread_x = self.spread_y = self.speed = self.mass = 0.0
        self._parting_speed = 0.0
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
        return self.still_for > 0 and bool(self._seen[0, MASS] > (0.4 if self._parting_speed else 0.8) * self.mass)

    def bounds(self) -> Array:
        """Left, top, right and bottom."""
        half_width, half_height = 2 * self.spread_x + abs(self.speed), 2 * self.spread_y
        return np.array([self.x - half_width, self.y - half_height, self.x + half_width, self.y + half_height])

    def gaps(self, blobs: Array) -> Array:
        """The free pixels between this track and each blob; negative where they overlap."""
        return _gaps(blobs, self.x, self.y, self.spread_x, self.spread_y)

    def in_view(self, width: int) -> float:
        """From 1 down to 0 as a traveller's centre nears the side of the view."""
        return min(max(min(self.x, width - self.x) / (self.size + 1e-6), 0.0), 1.0) if self.travels else 1.0

    def has_left(self, height: int, width: int) -> bool:
        """Whether it is out of view, or was last seen at an edge."""
        if not self.still_for:
            return False
        if not (0 <= self.x < width and 0 <= self.y < height):
            return True
        x, y = self._seen[0, X], self._seen[0, Y]
        ahead = x + math.copysign(2 * math.sqrt(self._seen[0, VAR_X]), self._parting_speed) + 2 * self._parting_speed
        walked_out = abs(self._parting_speed) > 0.03 * self.size and not 4 < ahead < width - 4
        return self.still_for > 1 and bool(
            walked_out or min(x / width, 1 - x / width, y / height, 1 - y / height) < _RIM
        )

    def advance(self, warp: Array, steps: float) -> None:
        """Move on by `steps` frames, in which the camera moved by `warp`."""
        _carry(self._seen, warp, steps)
        self.x, self.y = warp @ (self.x + self.speed * steps, self.y, 1.0)
        self.age += 1

    def observe(self, blob: Array) -> None:
        if blob[MASS] <= 0.03 * self.mass:
            self.still_for += 1
            self.speed = 0.0
            return
        if self.still_for > 2:
            # Where it stopped is where it sets off from, whatever its speed was before.
            self._seen[:, X] -= self._parting_speed * self._seen[:, TIME]
            self._seen[:, X] += self._parting_speed * self._seen[0, TIME]
        elif self.sightings > 4 and self.travels and abs(blob[X] - self.x) > _LEAP * self.size:
            # Lost frames or a cut: the path is moved, since a bend in it would pass for width.
            self._seen[:, X] += blob[X] - self.x
        self._seen[1:] = self._seen[:-1]
        self._seen[0, :TIME], self._seen[0, TIME] = blob, 0
        self.sightings += 1
        self.still_for = 0
        self.mass, self.x, self.y, self.spread_x, self.spread_y, self.speed = _summarise(
            self._seen, _DECAY, _SPEED_DECAY, _MASS_POWER
        )
        self._parting_speed = self.speed


@kernel
def _gaps(blobs: Array, x: float, y: float, spread_x: float, spread_y: float) -> Array:
    gaps = np.empty(len(blobs))
    for i in range(len(blobs)):
        across = abs(blobs[i, X] - x) - 2 * (spread_x + math.sqrt(blobs[i, VAR_X]))
        along = abs(blobs[i, Y] - y) - 2 * (spread_y + math.sqrt(blobs[i, VAR_Y]))
        # People are tall: motion above or below is more likely the same person than motion beside.
        gaps[i] = max(across, along / 2)
    return gaps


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
def _travel_speed(seen: Array, decay: float) -> float:
    """Pixels a frame, if the sightings are of something upright that moves steadily sideways, unlike a swung arm."""
    n = t = x = tt = tx = xx = wide = tall = 0.0
    for i in range(len(seen)):
        weight = seen[i, MASS] * decay ** -seen[i, TIME]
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
def _summarise(
    seen: Array, decay: float, speed_decay: float, power: float
) -> tuple[float, float, float, float, float, float]:
    speed = _travel_speed(seen, speed_decay)
    carried = seen[:, :TIME].copy()
    mass = total = 0.0
    for i in range(len(seen)):
        if seen[i, MASS] > 0:
            # A traveller's old sightings say little about where it is now.
            weight = (decay if speed == 0 else decay - min(abs(speed), 1.0) * (decay - speed_decay)) ** i
            mass += weight * seen[i, MASS]
            total += weight
            carried[i, MASS] = weight * seen[i, MASS] ** power
            carried[i, X] -= speed * seen[i, TIME]
    whole = pool(carried)
    return mass / total, whole[X], whole[Y], math.sqrt(whole[VAR_X]), math.sqrt(whole[VAR_Y]), speed
