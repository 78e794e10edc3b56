"""One moving thing: the space that its recent motion filled, carried along at its speed."""

import math

import numpy as np

from gwr_ros.arrays import Array
from gwr_ros.kernel import kernel

MASS, X, Y, VAR_X, VAR_Y, TIME = range(6)
"""The columns of a blob; a track's sightings have a time too."""
_MEMORY = 30
_DECAY = 0.93
_SPEED_DECAY = 0.8
_MASS_POWER = 1.0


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
        return self.still_for > 0 and bool(self._seen[0, MASS] > 0.8 * self.mass)

    def bounds(self) -> Array:
        """Left, top, right and bottom."""
        half_width, half_height = 2 * self.spread_x + abs(self.speed), 2 * self.spread_y
        return np.array([self.x - half_width, self.y - half_height, self.x + half_width, self.y + half_height])

    def gaps(self, blobs: Array) -> Array:
        """The free pixels between this track and each blob; negative where they overlap."""
        return _gaps(blobs, self.x, self.y, self.spread_x, self.spread_y)

    def has_left(self, height: int, width: int) -> bool:
        if not (0 <= self.x < width and 0 <= self.y < height):
            return self.still_for > 0
        last = self._seen[0]
        margin = 2 * math.sqrt(last[VAR_X]) + 4 + 2 * abs(self._parting_speed)
        at_edge = last[X] < margin if self._parting_speed < 0 else last[X] > width - margin
        return self.still_for > 1 and abs(self._parting_speed) > 0.03 * self.size and bool(at_edge)

    def advance(self, warp: Array, steps: float) -> None:
        """Move on by `steps` frames, in which the camera moved by `warp`."""
        _carry(self._seen, warp, steps)
        self.x, self.y = warp @ (self.x + self.speed * steps, self.y, 1.0)
        self.age += 1

    def coast(self) -> None:
        """Keep going while hidden."""
        self.still_for = 0

    def observe(self, blob: Array) -> None:
        if blob[MASS] <= 0.03 * self.mass:
            self.still_for += 1
            self.speed = 0.0
            return
        if self.still_for > 2:
            # Where it stopped is where it sets off from, whatever its speed was before.
            self._seen[:, X] -= self._parting_speed * self._seen[:, TIME]
            self._seen[:, X] += self._parting_speed * self._seen[0, TIME]
        self._seen[1:] = self._seen[:-1]
        self._seen[0, :TIME], self._seen[0, TIME] = blob, 0
        self.sightings += 1
        self.still_for = 0
        self.mass, self.x, self.y, self.spread_x, self.spread_y, self.speed = _summarise(
            self._seen, _DECAY, _SPEED_DECAY, _MASS_POWER
        )
        self._parting_speed = self.speed


@kernel
def pool(blobs: Array) -> Array:
    """Several blobs as one."""
    pooled = np.zeros(5)
    for i in range(len(blobs)):
        pooled[MASS] += blobs[i, MASS]
    for axis in (X, Y):
        for i in range(len(blobs)):
            pooled[axis] += blobs[i, MASS] * blobs[i, axis] / pooled[MASS]
        for i in range(len(blobs)):
            spread = blobs[i, axis + 2] + (blobs[i, axis] - pooled[axis]) ** 2
            pooled[axis + 2] += blobs[i, MASS] * spread / pooled[MASS]
    return pooled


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
    belief = min(max((steadiness - 0.6) / 0.25, 0.0), 1.0) * min(max((uprightness - 1.0) / 0.4, 0.0), 1.0)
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
