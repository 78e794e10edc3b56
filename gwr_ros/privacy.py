"""The user's say over pictures of people, which the lessons and the episodic memory both obey."""

from dataclasses import dataclass

from gwr_ros.settings import Settings, setting


@dataclass(frozen=True)
class PrivacySettings(Settings):
    store_pictures: bool = setting(True, "Keep small pictures of people: in lessons, questions and key frames")
    picture_days: float = setting(0.0, "Drop pictures that are older than this many days; 0 keeps them", 0, 36_500)
