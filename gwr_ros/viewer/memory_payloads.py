"""The episodic memory's messages as the JSON values that the page shows. Ids are text, so that none is rounded."""

from typing import Any

from gwr_ros.sources.stamps import to_seconds
from gwr_ros.viewer.payloads import Json, as_text, finite


def timeline(response: Any) -> Json:
    return {
        "episodes": [{**_times_of_day(entry), "people": entry.people} for entry in response.episodes],
        "actions": [
            {**_times_of_day(entry), "label": entry.label, "taught": entry.taught} for entry in response.actions
        ],
        "isCut": response.total_episodes > len(response.episodes) or response.total_actions > len(response.actions),
        "folder": response.folder,
        "storePictures": response.store_pictures,
        "pictureDays": response.picture_days,
    }


def episode(message: Any) -> Json:
    return {
        **_remembered(message),
        "at": to_seconds(message.at),
        "score": finite(message.score),
        "people": message.people,
        "actions": [{"label": action.label, **_stamps(action)} for action in message.actions],
    }


def occurrence(message: Any) -> Json:
    return {
        **_remembered(message),
        "episode": str(message.episode_id),
        "label": message.label,
        "track": message.track,
        "taught": message.taught,
    }


def key_frame(message: Any) -> Json:
    return {"stamp": to_seconds(message.header.stamp), "picture": as_text(message.data)}


def _remembered(message: Any) -> Json:
    picture = as_text(message.thumbnail.data)
    return (
        {"id": str(message.id), "source": message.source, "picture": picture}
        | _stamps(message)
        | _times_of_day(message)
    )


def _stamps(message: Any) -> Json:
    return {"start": to_seconds(message.start), "end": to_seconds(message.end)}


def _times_of_day(message: Any) -> Json:
    return {"since": to_seconds(message.start_time_of_day), "until": to_seconds(message.end_time_of_day)}
