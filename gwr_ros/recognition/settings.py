"""The settings of the recognizers."""

from dataclasses import dataclass

from gwr_ros.privacy import PrivacySettings
from gwr_ros.settings import setting
from gwr_ros.teaching.settings import LessonSettings
from gwr_ros.teaching.watching.settings import WatchingSettings


@dataclass(frozen=True)
class ResultSettings(LessonSettings):
    stride: int = setting(1, "Frames from one result to the next", 1, 1000)
    novelty_threshold: float = setting(0.5, "Novelty above which an action is unknown", 0, 1)


@dataclass(frozen=True)
class RecognizerSettings(PrivacySettings, WatchingSettings, ResultSettings):
    preset: str = setting(
        "default", "The hierarchy: the one made for robots, or as published", choices=("default", "paper"), stored=True
    )
    g1_neurons: int = setting(128, "Neuron budget of G1; the default preset has 128 at most", 16, 2000)
    g2_neurons: int = setting(3000, "Neuron budget of G2; the default preset grows 1500 at most", 16, 50_000)
    sts_neurons: int = setting(1000, "Neuron budget of STS; the default preset grows 1500 at most", 8, 50_000)
