"""Videos, cameras, bags, datasets and feature files, all read as clips."""

from gwr_ros.sources.clip import Clip
from gwr_ros.sources.opening import open_clips

__all__ = ["Clip", "open_clips"]
