"""One actor doing one action, as pictures and as clips."""

from dataclasses import replace

from gwr_ros.arrays import Pixels
from gwr_ros.sources.clip import Clip
from gwr_ros.sources.synthetic.actors import EMPTY, VGA, Actor, actors_clip, draw_actors
from gwr_ros.sources.synthetic.motions import MOTIONS

STAND = "stand"
ACTIONS = tuple(name for name in MOTIONS if name != STAND)
"""The actions in which the actor moves, the most distinct ones first."""


def draw_scene(action: str, build: str, time: float, size: tuple[int, int] = VGA, room: int = 0) -> Pixels:
    """One of `ACTIONS`, `STAND` or `EMPTY` at `time` seconds, in BGR. The same arguments give the same picture."""
    return draw_actors([Actor(action, build)], time, size, room)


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
    clip = actors_clip([Actor(action, build, phase=phase)], seconds, fps=fps, size=size, room=room)
    label = action if labelled and action != EMPTY else None
    return replace(clip, name=f"synthetic actor ({build}): {action}", label=label, subject=build)
