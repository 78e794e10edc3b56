"""What a page can see and change of the model: lessons, labels, questions and the learning switch."""

from typing import Any

from gwr_ros.errors import InputError
from gwr_ros.viewer import payloads
from gwr_ros.viewer.fields import Fields
from gwr_ros.viewer.live import Live
from gwr_ros.viewer.payloads import Json
from gwr_ros.viewer.robot import Robot

MAX_PREVIEWS = 20
QUESTIONS_SHOWN = 4


class Editing:
    def __init__(self, robot: Robot, live: Live) -> None:
        self._robot, self._live = robot, live

    async def lessons(self, fields: Fields) -> Json:
        return {"lessons": [payloads.lesson(lesson) for lesson in (await self._robot.call("list_lessons")).lessons]}

    async def previews(self, fields: Fields) -> Json:
        if not 1 <= len(ids := fields.texts("lessons")) <= MAX_PREVIEWS:
            raise InputError(f"previews come for 1 to {MAX_PREVIEWS} lessons at a time")
        response = await self._robot.call("list_lessons", ids=ids, previews=True)
        return {"previews": {lesson.id: payloads.preview(lesson.preview) for lesson in response.lessons}}

    async def unteach(self, fields: Fields) -> Json:
        return await self._change("edit_lessons", operation="unteach", lessons=[fields.text("lesson")])

    async def relabel(self, fields: Fields) -> Json:
        which: Json = {"lessons": [fields.text("lesson")]} if "lesson" in fields else {"label": fields.label()}
        return await self._change("edit_lessons", operation="relabel", new_label=fields.label("name"), **which)

    async def questions(self, fields: Fields) -> Json:
        """The pictures of the examples that the page has `loaded` are not sent again."""
        loaded = set(fields.texts("loaded"))
        questions = (await self._robot.call("list_questions", previews=True)).questions
        shown = [payloads.question(question, loaded) for question in questions[:QUESTIONS_SHOWN]]
        return {"questions": shown, "total": len(questions)}

    async def answer(self, fields: Fields) -> Json:
        reply: Json = {"ignore": True} if fields.flag("ignore") else {"label": fields.label()}
        return await self._change("answer", id=fields.text("question"), without=fields.texts("without"), **reply)

    async def set_learning(self, fields: Fields) -> Json:
        if "learning" not in fields:
            raise InputError("learning must be true or false")
        return {"message": (await self._robot.call("set_learning", data=fields.flag("learning"))).message}

    async def _change(self, service: str, **fields: Any) -> Json:
        response = await self._robot.call(service, **fields)
        self._live.note_edit()
        return {"message": response.message}
