"""Between the memory's values and ROS messages."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from std_msgs.msg import Header

from gwr_ros import msg
from gwr_ros.labels import clean_label, require_label
from gwr_ros.memory.corrections import Correction
from gwr_ros.memory.episodes import Action, Episode, Forgotten, Moment
from gwr_ros.memory.selection import Selection
from gwr_ros.nodes.messages import jpeg_message, optional_seconds, span_message, time_message
from gwr_ros.sources.stamps import to_seconds

_CORRECTION_TIMES = ("start", "end", "learnt_at")


def selection_of(request: Any) -> Selection:
    """Of any request with a label, a range and a source."""
    since, until = optional_seconds(request.since), optional_seconds(request.until)
    episode_id = getattr(request, "episode_id", 0) or None
    return Selection(request.label, since, until, request.source, episode_id, request.time_of_day)


def episode_message(episode: Episode) -> msg.Episode:
    at = time_message(episode.at)
    return msg.Episode(
        id=int(episode.id),
        source=episode.source,
        at=at,
        score=float(episode.score),
        actions=[span_message(action) for action in episode.actions],
        thumbnail=jpeg_message(episode.picture, Header(stamp=at)),
        people=episode.people,
        action_count=episode.action_count,
        **_times(episode),
    )


def occurrence_message(action: Action) -> msg.Occurrence:
    times = _times(action)
    return msg.Occurrence(
        id=action.id,
        episode_id=action.episode_id,
        source=action.source,
        label=action.label,
        track=action.track or 0,
        taught=action.taught,
        thumbnail=jpeg_message(action.picture, Header(stamp=times["start"])),
        **times,
    )


def frame_messages(moments: Iterable[Moment]) -> list[Any]:
    return [jpeg_message(moment.picture, Header(stamp=time_message(moment.stamp))) for moment in moments]


def report_forgotten(forgotten: Forgotten, response: Any) -> None:
    response.seconds, response.episodes = forgotten.seconds, forgotten.episodes
    response.key_frames, response.actions = forgotten.moments, forgotten.actions
    response.sources, response.labels = list(forgotten.sources), list(forgotten.labels)


def forgotten_of(response: Any) -> Forgotten:
    counts = (response.episodes, response.key_frames, response.actions, response.seconds)
    return Forgotten(*counts, tuple(response.sources), tuple(response.labels))


def correction_message(correction: Correction) -> msg.Correction:
    times = {name: time_message(getattr(correction, name)) for name in _CORRECTION_TIMES}
    return msg.Correction(**{**asdict(correction), **times, "new_label": correction.new_label or ""})


def correction_of(message: Any) -> Correction:
    labels = (require_label(message.label, "a correction"), clean_label(message.new_label))
    times = (to_seconds(getattr(message, name)) for name in _CORRECTION_TIMES)
    return Correction(*labels, message.whole_label, message.source, message.track, *times)


def _times(span: Action | Episode) -> dict[str, Any]:
    names = ("start", "end", "start_time_of_day", "end_time_of_day")
    return {name: time_message(getattr(span, name) or 0.0) for name in names}
