"""The node that learns and recognises actions in a camera's images."""

from pathlib import Path
from typing import Any

from builtin_interfaces.msg import Time
from std_srvs.srv import Trigger

from gwr_ros.errors import GwrError, InputError
from gwr_ros.labels import clean_label
from gwr_ros.nodes.camera_input import CameraInput, RemoteMemory
from gwr_ros.nodes.learner import LiveLearner
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.memory_link import NOTHING_FITS, MemoryLink
from gwr_ros.nodes.picture_topics import PictureTopics
from gwr_ros.nodes.problems import WARN, Problem
from gwr_ros.nodes.settings import CameraSettings, StreamSettings
from gwr_ros.recognition import online
from gwr_ros.recognition.recognizer import warm_up
from gwr_ros.recognition.settings import RecognizerSettings
from gwr_ros.srv import Forget


class RecognizerNode(ManagedNode):
    SETTINGS = (RecognizerSettings,)
    LIVE_SETTINGS = (StreamSettings, CameraSettings)
    RECONFIGURABLE = ("learning", *online.LIVE_SETTINGS)

    def __init__(self, **options: Any) -> None:
        super().__init__("recognizer", **options)
        self.learner = LiveLearner(self, features=False)
        self._pictures = PictureTopics(self)
        self._link = MemoryLink(self)
        self._memory = RemoteMemory(self, self._link)
        self.serve(Trigger, "save", self._save)
        self.serve(Forget, "forget", self._forget)

    def open_store(self, model: Path) -> None:
        self.learner.open(warm_up, self._memory)

    def close_store(self) -> None:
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
        self._link.expire()
        self._pictures.prepare()
        problems, figures = self.learner.tick()
        if not self._link.present and self._link.seen:
            problems.append((WARN, "the episodic memory is gone; recognition goes on"))
        return problems, figures

    async def _save(self, request: Any, response: Any) -> str:
        return await self._pass_on("save", request, await self.learner.save())

    async def _forget(self, request: Any, response: Any) -> str:
        label = clean_label(request.label)
        is_narrowed = request.episode_id or request.since != Time() or request.until != Time()
        if is_narrowed or request.dry_run:
            return await self._link.call("forget", request)
        if label is None:
            raise InputError("say what to forget: a label, an episode or a time range")
        model = self.learner.model()
        if await self.worker.run(model.recognizer.forget, label):
            done = await self.worker.run(model.commit, f"the recognizer forgot {label!r}")
            return await self._pass_on("forget", request, done)
        unknown = f"the recognizer does not know {label!r}"
        try:
            return f"{unknown}; {await self._link.call('forget', request)}"
        except GwrError as error:
            raise GwrError(f"{unknown}; {error}") from None

    async def _pass_on(self, service: str, request: Any, done: str) -> str:
        if not self._link.present and not self._link.seen:
            return f"{done}; no episodic memory is running"
        try:
            return f"{done}; {await self._link.call(service, request)}"
        except GwrError as error:
            if str(error) == NOTHING_FITS:
                return f"{done}; {error}"
            raise GwrError(f"{done}, but {error}") from None
