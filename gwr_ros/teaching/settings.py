"""What a user may choose about lessons."""

from dataclasses import dataclass

from gwr_ros.settings import Settings, setting


@dataclass(frozen=True)
class LessonSettings(Settings):
    freeze: bool = setting(False, "The model stays as it is, while recognition and the memory go on")
    max_lesson_seconds: float = setting(1800.0, "Budget for all lessons that people gave, in seconds", 10, 10_000)
