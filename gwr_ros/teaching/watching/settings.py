"""What a user may choose about watching."""

from dataclasses import dataclass

from gwr_ros.settings import setting
from gwr_ros.teaching.settings import LessonSettings


@dataclass(frozen=True)
class WatchingSettings(LessonSettings):
    watching: bool = setting(False, "Teach itself from unlabelled actions: name some, take the others as everyday")
    max_watched_seconds: float = setting(
        600.0, "Budget for unlabelled actions, which questions and watching need; 0 keeps none", 0, 3600
    )
