"""memories_v1.tar.xz is version 0.1.0's memory of the drawn actor: a file with a forgotten hole, and a dated camera.

Each `contents.json` is all that version 0.1.0 itself recalled of the memory beside it.
"""

import hashlib
import json
import os
import shutil
import time
from pathlib import Path

import pytest
from drawn_places import contents, room, show

from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.sources.synthetic import draw_scene

pytestmark = pytest.mark.filterwarnings("ignore:Python 3.14 will, by default, filter:DeprecationWarning")
DAY = 86400


@pytest.fixture(params=["default", "paper"])
def folder(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("memories_v1.tar.xz"), tmp_path)
    return tmp_path / request.param / "memory"


def as_released(memory):
    return [
        [
            *(getattr(replay.episode, name) for name in ("id", "source", "start", "end")),
            [[each.label, each.start, each.end, each.taught] for each in replay.episode.actions],
            [[each.stamp, each.action, hashlib.sha256(each.picture).hexdigest()] for each in replay.moments],
        ]
        for replay in contents(memory)
    ]


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.sqlite")}


def test_every_episode_id_action_and_picture_survives_each_step(folder):
    expected, old = json.loads(folder.with_name("contents.json").read_text()), files(folder)
    assert as_released(EpisodicMemory(folder, read_only=True)) == expected and files(folder) == old
    EpisodicMemory(folder).close()
    for name in old:
        halfway = shutil.copytree(folder, folder.with_name(name))
        (halfway / name).write_bytes(old[name])
        with EpisodicMemory(halfway) as memory:
            assert as_released(memory) == expected and not memory.summary().notice
        assert files(halfway)[name] != old[name]
    with EpisodicMemory(folder) as memory:
        assert memory.settings.max_moments == 5000
        assert memory.recall(draw_scene("squat", "average", 1, (160, 120), 3))[0].source == "/camera"
        assert memory.replay_action(memory.occurrences("wave").actions[0].id).moments[0].picture
        show(memory, [room(1)] * 3)
        assert memory.recall()[0].id == max(episode[0] for episode in expected) + 1


def test_a_file_of_unknown_age_is_forgotten_by_date_only_when_that_is_certain(folder):
    now = time.time()
    for path in folder.iterdir():
        os.utime(path, (now - 10 * DAY, now - 10 * DAY))
    with EpisodicMemory(folder) as memory:
        assert memory.recall(source="hall.avi")[0].start_time_of_day is None
        assert not memory.forget(since=now - 20 * DAY)
        assert memory.forget(until=now - 30 * DAY).sources == ("/camera",)
        assert memory.forget(until=now - 5 * DAY).sources == ("hall.avi",)
        assert not memory.recall()
