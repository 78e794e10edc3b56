"""What a page can ask for, checked and passed on to the nodes."""

from collections.abc import Awaitable, Callable
from typing import Any

from gwr_ros.errors import InputError
from gwr_ros.labels import clean_label, label_key
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.teaching.schedule import SPAN_HORIZON
from gwr_ros.viewer import payloads
from gwr_ros.viewer.held_label import HeldLabel
from gwr_ros.viewer.live import Live
from gwr_ros.viewer.payloads import Json
from gwr_ros.viewer.robot import Robot

MAX_EPISODES = 200
_LAST_SECOND = 2**31 - 1


class Requests:
    """One page's requests. Each is a JSON object whose `do` names one of the methods."""

    def __init__(self, robot: Robot, live: Live, held: HeldLabel) -> None:
        self._robot, self._live, self._held = robot, live, held
        self._handlers: dict[str, Callable[[Json], Awaitable[Json]]] = {
            "hold": self._hold,
            "release": self._release,
            "teach_span": self._teach_span,
            "set_learning": self._set_learning,
            "forget_label": self._forget_label,
            "forget_episode": self._forget_episode,
            "recall": self._recall,
            "replay": self._replay,
        }

    async def answer(self, request: Json) -> Json:
        """Raises `GwrError` with what to tell the user."""
        name = _field(request, "do", str)
        if name not in self._handlers:
            raise InputError(f"there is no request {name!r}")
        return await self._handlers[name](request)

    def close(self) -> None:
        self._held.release(self)

    async def _hold(self, request: Json) -> Json:
        label, source = _label(request), self._frame().source
        # A renewal that crossed the start of the next clip must not teach that clip.
        if source == _field(request, "source", str):
            self._held.hold(self, label, source)
        return {"key": label_key(label)}

    async def _release(self, request: Json) -> Json:
        self._held.release(self)
        return {}

    async def _teach_span(self, request: Json) -> Json:
        label, start, end = _label(request), _stamp(request, "start"), _stamp(request, "end")
        if not 0 <= end - start <= SPAN_HORIZON:
            raise InputError(f"a span lasts from 0 to {SPAN_HORIZON:g} s")
        # A future span would teach whatever happens then.
        if not -0.01 <= to_seconds(self._frame().header.stamp) - end <= SPAN_HORIZON:
            raise InputError(f"only the last {SPAN_HORIZON:g} s can be taught: do it once more")
        self._robot.publish_span(label, start, end)
        return {"key": label_key(label)}

    async def _set_learning(self, request: Json) -> Json:
        return await self._tell("set_learning", data=_field(request, "learning", bool))

    async def _forget_label(self, request: Json) -> Json:
        return await self._tell("forget", label=_label(request))

    async def _forget_episode(self, request: Json) -> Json:
        return await self._tell("forget", episode_id=_episode(request))

    async def _recall(self, request: Json) -> Json:
        count = _field(request, "count", int)
        if not 1 <= count <= MAX_EPISODES:
            raise InputError(f"count must be between 1 and {MAX_EPISODES}")
        cues = {"stimulus": self._frame().image} if request.get("likeNow") else {}
        if "label" in request:
            cues["label"] = _label(request)
        response = await self._robot.call("recall", max_episodes=count, **cues)
        return {"episodes": [payloads.episode(episode) for episode in response.episodes], "message": response.message}

    async def _replay(self, request: Json) -> Json:
        response = await self._robot.call("replay_episode", id=_episode(request), at=_stamp(request, "at"))
        frames = [payloads.key_frame(frame) for frame in response.frames]
        return {"episode": payloads.episode(response.episode), "frames": frames}

    async def _tell(self, service: str, **fields: Any) -> Json:
        return {"message": (await self._robot.call(service, **fields)).message}

    def _frame(self) -> Any:
        if (frame := self._live.frame) is None:
            raise InputError("no picture arrives from the camera")
        return frame


def _field(request: Json, name: str, *kinds: type) -> Any:
    if type(request.get(name)) not in kinds:
        raise InputError(f"{name} must be of type {kinds[0].__name__}")
    return request[name]


def _label(request: Json) -> str:
    if (label := clean_label(_field(request, "label", str))) is None:
        raise InputError("the action needs a name")
    return label


def _stamp(request: Json, name: str) -> float:
    if not 0 <= (stamp := _field(request, name, float, int)) < _LAST_SECOND:
        raise InputError(f"{name} is not a time")
    return float(stamp)


def _episode(request: Json) -> int:
    """As text, because JavaScript's numbers cannot hold every id."""
    digits = _field(request, "episode", str)
    if not (digits.isdecimal() and len(digits) < 19 and int(digits)):
        raise InputError("episode is not an episode's number")
    return int(digits)
