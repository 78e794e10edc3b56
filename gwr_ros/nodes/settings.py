"""The nodes' own settings. Those of the learners are declared beside the learners."""

from dataclasses import dataclass

from gwr_ros.settings import Declaration, Settings, setting
from gwr_ros.sources.detections import PERSON_CLASSES
from gwr_ros.teaching.schedule import TeachingSettings


def constraints(declaration: Declaration) -> str:
    """The values that a setting accepts, in words."""
    if declaration.choices:
        return ", ".join(declaration.choices)
    if type(declaration.default) in (int, float):
        return f"{declaration.low:g} to {declaration.high:g}"
    return ""


@dataclass(frozen=True)
class ModelSettings(Settings):
    model: str = setting("", "The model folder; empty means $ROS_HOME/gwr_ros/<namespace>")
    autostart: bool = setting(True, "Configure and activate at start, without a lifecycle manager")


@dataclass(frozen=True)
class StreamSettings(TeachingSettings):
    learning: bool = setting(
        True, "Whether anything is learnt or remembered; `set_learning` sets it too, and it outlasts a restart"
    )
    max_age: float = setting(0.5, "Input that has waited this many seconds is dropped, to keep results fresh", 0.05, 60)
    reliability: str = setting(
        "auto", "Of the input subscription; auto follows the publishers", choices=("auto", "reliable", "best_effort")
    )


@dataclass(frozen=True)
class CameraSettings(Settings):
    transport: str = setting(
        "auto",
        "Which of `image_raw` and its `/compressed` to read; auto takes raw while raw images arrive",
        choices=("auto", "raw", "compressed"),
    )
    person_class: str = setting(
        ",".join(PERSON_CLASSES), "The classes on `detections` that are people, with commas between"
    )


@dataclass(frozen=True)
class PlayerSettings(Settings):
    source: str = setting("", "A video, image folder, camera index, bag, dataset folder or clip list")
    label: str = setting("", "The action shown throughout, in place of the source's own labels")
    boxes: str = setting("", "A file of person boxes, or a folder of them, to publish on `detections`")
    topic: str = setting("", "The camera to read from a bag that has several")
    fps: float = setting(10.0, "The rate of an image folder", 1, 1000)
    rate: float = setting(1.0, "Times real speed; 0 is as fast as the recognizer takes it", 0, 1000)
    loop: bool = setting(False, "Start again at the end")
    clock: bool = setting(False, "Publish the images' time on /clock")
    wait: bool = setting(True, "Wait for a subscriber before the first image")
    compressed: bool = setting(False, "Publish JPEG on `image_raw/compressed` instead of `image_raw`")
