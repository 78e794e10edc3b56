"""What a page can ask for."""

from collections.abc import Awaitable, Callable

from gwr_ros.errors import InputError
from gwr_ros.viewer.editing import Editing
from gwr_ros.viewer.fields import Fields
from gwr_ros.viewer.live import Live
from gwr_ros.viewer.payloads import Json
from gwr_ros.viewer.recalling import Recalling
from gwr_ros.viewer.robot import Robot
from gwr_ros.viewer.teaching import Teaching


class Requests:
    """One page's. Each is a JSON object whose `do` names one of the handlers."""

    def __init__(self, robot: Robot, live: Live, teaching: Teaching) -> None:
        editing, recalling = Editing(robot, live), Recalling(robot, live)
        handlers: list[Callable[[Fields], Awaitable[Json]]] = [
            *(teaching.check_name, teaching.teach, teaching.finish, teaching.teach_span),
            *(editing.lessons, editing.previews, editing.unteach, editing.relabel, editing.set_learning),
            *(editing.questions, editing.answer),
            *(recalling.episodes, recalling.occurrences, recalling.timeline, recalling.replay, recalling.forget),
        ]
        self._handlers = {handler.__name__: handler for handler in handlers}

    async def answer(self, request: Json) -> Json:
        """Raises `GwrError` with what to tell the user."""
        fields = Fields(request)
        if (name := fields.text("do")) not in self._handlers:
            raise InputError(f"there is no request {name!r}")
        return await self._handlers[name](fields)
