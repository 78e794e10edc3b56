"""Drawn actors in a drawn room, for demos and tests that have no camera."""

from gwr_ros.sources.synthetic.actors import EMPTY, Actor, actor_boxes, actors_clip, draw_actors
from gwr_ros.sources.synthetic.builds import BUILDS
from gwr_ros.sources.synthetic.scene import ACTIONS, STAND, actor_clip, draw_scene

__all__ = [
    "ACTIONS",
    "BUILDS",
    "EMPTY",
    "STAND",
    "Actor",
    "actor_boxes",
    "actor_clip",
    "actors_clip",
    "draw_actors",
    "draw_scene",
]
