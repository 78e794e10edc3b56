"""The node that learns and recognises actions in a camera's images."""

from pathlib import Path
from typing import Any

from gwr_ros.nodes.camera_input import CameraInput, RemoteMemory
from gwr_ros.nodes.learner import LiveLearner
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.memory_link import MemoryLink
from gwr_ros.nodes.memory_services import MemoryServices
from gwr_ros.nodes.picture_topics import PictureTopics
from gwr_ros.nodes.problems import Problem
from gwr_ros.nodes.settings import CameraSettings, StreamSettings
from gwr_ros.recognition import online
from gwr_ros.recognition.recognizer import warm_up
from gwr_ros.recognition.settings import RecognizerSettings


class RecognizerNode(ManagedNode):
    SETTINGS = (RecognizerSettings,)
    LIVE_SETTINGS = (StreamSettings, CameraSettings)
    RECONFIGURABLE = ("learning", *online.LIVE_SETTINGS)

    def __init__(self, **options: Any) -> None:
        super().__init__("recognizer", **options)
        self.learner = LiveLearner(self, features=False)
        self._pictures = PictureTopics(self)
        link = MemoryLink(self)
        self._memory = RemoteMemory(self, link, self._pictures)
        self._memory_services = MemoryServices(self, link, self.learner.model)

    def open_store(self, model: Path) -> None:
        self.learner.open(warm_up, self._memory)
        self.learner.model().correct_memory = self._memory_services.correct

    def close_store(self) -> None:
        self._memory_services.drain()
        self.learner.close()

    def connect(self) -> None:
        self.learner.connect(lambda thread: CameraInput(self, thread, self._pictures, self._memory))

    def disconnect(self) -> None:
        self.learner.disconnect()

    def stop(self) -> None:
        self.learner.stop()

    def reconfigure(self, changes: dict[str, Any]) -> None:
        self.learner.reconfigure(changes)

    def tick(self) -> tuple[list[Problem], dict[str, object]]:
        self._pictures.prepare()
        problems, figures = self.learner.tick()
        return problems + self._memory_services.tick(), figures
