"""The actor in the room, as pictures and as clips."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.sources.clip import Clip
from gwr_ros.sources.frame_sampler import Shot
from gwr_ros.sources.pictures import DeferredPicture
from gwr_ros.sources.synthetic.builds import BUILDS
from gwr_ros.sources.synthetic.figure import draw_figure
from gwr_ros.sources.synthetic.motions import MOTIONS
from gwr_ros.sources.synthetic.room import draw_room

STAND = "stand"
EMPTY = "empty"
ACTIONS = tuple(name for name in MOTIONS if name != STAND)
"""The actions in which the actor moves, the most distinct ones first."""
VGA = (640, 480)


def draw_scene(action: str, build: str, time: float, size: tuple[int, int] = VGA, room: int = 0) -> Pixels:
    """One of `ACTIONS`, `STAND` or `EMPTY` at `time` seconds, in BGR. The same arguments give the same picture."""
    image = draw_room(*size, room).copy()
    if action != EMPTY:
        actor = BUILDS[build]
        draw_figure(image, actor, MOTIONS[action](time * actor.tempo, actor.reach))
    return image


@dataclass(frozen=True)
class Performance:
    action: str
    build: str
    duration: float
    fps: float
    size: tuple[int, int]
    room: int
    phase: float

    def read(self, start: float, end: float) -> Iterator[Shot]:
        for index in count(math.ceil(start * self.fps)):
            stamp = index / self.fps
            if stamp >= min(end, self.duration):
                return
            draw = partial(draw_scene, self.action, self.build, stamp + self.phase, self.size, self.room)
            yield Shot(stamp, DeferredPicture(draw))


def actor_clip(
    action: str,
    build: str = "average",
    seconds: float = 4.0,
    *,
    fps: float = 10.0,
    size: tuple[int, int] = VGA,
    room: int = 0,
    phase: float = 0.0,
    labelled: bool = True,
) -> Clip:
    """A clip labelled with its action, unless the room is `EMPTY`. It begins `phase` seconds into the action."""
    for name, known in ((action, [*MOTIONS, EMPTY]), (build, list(BUILDS))):
        if name not in known:
            raise InputError(f"the synthetic actor has no {name!r}; choose from {', '.join(known)}")
    label = action if labelled and action != EMPTY else None
    performance = Performance(action, build, seconds, fps, size, room, phase)
    return Clip(f"synthetic actor ({build}): {action}", performance, label, subject=build)
