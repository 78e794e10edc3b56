"""What a user may choose about watching."""

from dataclasses import dataclass

from gwr_ros.settings import setting
from gwr_ros.teaching.settings import LessonSettings


@dataclass(frozen=True)
class WatchingSettings(LessonSettings):
    watching: bool = setting(True, "Keep unlabelled actions, learn from them, and ask about them")
    max_watched_seconds: float = setting(600.0, "Budget for those unlabelled actions", 0, 3600)
