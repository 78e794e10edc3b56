"""Several actors in one room, each following a script."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from gwr_ros.arrays import Pixels
from gwr_ros.errors import InputError
from gwr_ros.frames import Detection, Detections
from gwr_ros.sources.clip import Clip
from gwr_ros.sources.frame_sampler import Shot
from gwr_ros.sources.pictures import DeferredPicture
from gwr_ros.sources.synthetic.builds import BUILDS
from gwr_ros.sources.synthetic.figure import BodyBox, Viewpoint, draw_figure
from gwr_ros.sources.synthetic.motions import MOTIONS, WALK_SECONDS
from gwr_ros.sources.synthetic.poses import Pose, blend
from gwr_ros.sources.synthetic.room import draw_room

EMPTY = "empty"
VGA = (640, 480)
_CHANGE_SECONDS = 0.35
_FIRST_MOMENTS = {"walk": WALK_SECONDS / 2}
"""Where in its cycle a scripted action begins, if not at 0. A walk sets out from the middle."""


@dataclass(frozen=True)
class Actor:
    script: str | Sequence[tuple[str, float]]
    """One action for ever, or actions with their seconds, of which the last goes on. `EMPTY` is out of the room."""
    build: str = "average"
    place: float = 0.5
    """As a share of the picture's width."""
    scale: float = 1.0
    phase: float = 0.0
    """Seconds of the script that have passed at time 0."""

    def __post_init__(self) -> None:
        actions = [self.script] if isinstance(self.script, str) else [action for action, _ in self.script]
        for name, known in ((self.build, [*BUILDS]), *((action, [*MOTIONS, EMPTY]) for action in actions)):
            if name not in known:
                raise InputError(f"the synthetic actor has no {name!r}; choose from {', '.join(known)}")

    def pose(self, time: float) -> Pose | None:
        time += self.phase
        if isinstance(self.script, str):
            return self._doing(self.script, time)
        reached = None
        for action, seconds in self.script:
            pose = self._continuing(reached, action, min(time, seconds))
            if time < seconds:
                return pose
            before, reached, time = reached, pose, time - seconds
        return self._continuing(before, action, time + seconds)

    def _doing(self, action: str, time: float) -> Pose | None:
        build = BUILDS[self.build]
        return None if action == EMPTY else MOTIONS[action](time * build.tempo, build.reach)

    def _continuing(self, before: Pose | None, action: str, time: float) -> Pose | None:
        """An action eases out of the pose before it, and takes place where that one ended."""
        first = _FIRST_MOMENTS.get(action, 0.0) / BUILDS[self.build].tempo
        start, pose = self._doing(action, first), self._doing(action, first + time)
        if before is None or start is None or pose is None:
            return pose
        moved = replace(pose, position=before.position + pose.position - start.position)
        return blend(before, moved, time / _CHANGE_SECONDS)


def draw_actors(actors: Sequence[Actor], time: float, size: tuple[int, int] = VGA, room: int = 0) -> Pixels:
    """In BGR, later actors in front. The same arguments give the same picture."""
    image = draw_room(*size, room).copy()
    for actor in actors:
        _draw(image, actor, time)
    return image


def actor_boxes(actors: Sequence[Actor], time: float, size: tuple[int, int] = VGA) -> list[BodyBox | None]:
    """The box around each body in that picture, hidden or not; None for who is out of the room."""
    scrap = np.zeros((size[1], size[0], 3), np.uint8)
    return [_draw(scrap, actor, time) for actor in actors]


def _draw(image: Pixels, actor: Actor, time: float) -> BodyBox | None:
    pose = actor.pose(time)
    viewpoint = Viewpoint(actor.place, 0.93 - 0.25 * (1 - actor.scale), actor.scale)
    return None if pose is None else draw_figure(image, BUILDS[actor.build], pose, viewpoint)


@dataclass(frozen=True)
class Performance:
    actors: Sequence[Actor]
    duration: float
    fps: float
    size: tuple[int, int]
    room: int
    detect_every: int | None

    def read(self, start: float, end: float) -> Iterator[Shot | Detections]:
        for index in count(math.ceil(start * self.fps)):
            stamp = index / self.fps
            if stamp >= min(end, self.duration):
                return
            if self.detect_every and index % self.detect_every == 0:
                boxes = actor_boxes(self.actors, stamp, self.size)
                yield Detections(stamp, tuple(Detection(box, 1.0) for box in boxes if box))
            yield Shot(stamp, DeferredPicture(partial(draw_actors, self.actors, stamp, self.size, self.room)))


def actors_clip(
    actors: Sequence[Actor],
    seconds: float,
    *,
    fps: float = 10.0,
    size: tuple[int, int] = VGA,
    room: int = 0,
    detect_every: int | None = None,
) -> Clip:
    """An unlabelled clip. With `detect_every`, a perfect detector reports on one in so many images."""
    return Clip("synthetic actors", Performance(tuple(actors), seconds, fps, size, room, detect_every))
