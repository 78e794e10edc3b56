"""Moved to gwr_ros.stopping."""

from gwr_ros.stopping import Stop

__all__ = ["Stop"]
