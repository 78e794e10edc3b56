"""A drawn actor in a drawn room, for demos and tests that have no camera."""

from gwr_ros.sources.synthetic.builds import BUILDS
from gwr_ros.sources.synthetic.scene import ACTIONS, EMPTY, STAND, actor_clip, draw_scene

__all__ = ["ACTIONS", "BUILDS", "EMPTY", "STAND", "actor_clip", "draw_scene"]
