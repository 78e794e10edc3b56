"""What a page can ask of the episodic memory, and make it forget. Its times are times of day."""

from gwr_ros.viewer import memory_payloads
from gwr_ros.viewer.fields import Fields
from gwr_ros.viewer.live import Live
from gwr_ros.viewer.payloads import Json
from gwr_ros.viewer.robot import Robot

MAX_LISTED = 200


class Recalling:
    def __init__(self, robot: Robot, live: Live) -> None:
        self._robot, self._live = robot, live

    async def timeline(self, fields: Fields) -> Json:
        return memory_payloads.timeline(await self._robot.call("timeline", **_range(fields)))

    async def episodes(self, fields: Fields) -> Json:
        count, cues = fields.whole("count", 1, MAX_LISTED), _cues(fields)
        if fields.flag("likeNow"):
            cues["stimulus"] = self._live.require_frame().image
        response = await self._robot.call("recall", max_episodes=count, time_of_day=True, **cues)
        return {"items": [memory_payloads.episode(episode) for episode in response.episodes], "total": response.total}

    async def occurrences(self, fields: Fields) -> Json:
        count = fields.whole("count", 1, MAX_LISTED)
        response = await self._robot.call("recall_actions", max_actions=count, time_of_day=True, **_cues(fields))
        return {"items": [memory_payloads.occurrence(action) for action in response.actions], "total": response.total}

    async def replay(self, fields: Fields) -> Json:
        """One occurrence, or an episode from the stamp `at`."""
        if "occurrence" in fields:
            response = await self._robot.call("replay_action", id=fields.number("occurrence"))
            shown = memory_payloads.occurrence(response.action)
        else:
            response = await self._robot.call("replay_episode", id=fields.number("episode"), at=fields.time("at"))
            shown = memory_payloads.episode(response.episode)
        return {"shown": shown, "frames": [memory_payloads.key_frame(frame) for frame in response.frames]}

    async def forget(self, fields: Fields) -> Json:
        """Within an episode, a range is in that episode's stamps."""
        cues, dry_run = _cues(fields), fields.flag("dryRun")
        cues |= {"episode_id": fields.number("episode")} if "episode" in fields else {"time_of_day": True}
        response = await self._robot.call("forget", dry_run=dry_run, **cues)
        if not dry_run:
            self._live.note_forgetting()
        return {"message": response.message}


def _range(fields: Fields) -> Json:
    return {name: fields.time(name) for name in ("since", "until") if name in fields}


def _cues(fields: Fields) -> Json:
    return _range(fields) | ({"label": fields.label()} if "label" in fields else {})
