import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from drawn_places import contents, no_room_beyond, pan, room, show

from gwr_ros.errors import ModelError
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.memory.rows import LAYOUT

COPIES = LAYOUT.files
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, limits and signals")


def flip(path, trace):
    content = bytearray(path.read_bytes())
    content[content.rindex(trace) + 1] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:20000]),
    "garbage": lambda path: path.write_bytes(np.random.default_rng(0).bytes(50000)),
    "a bit of a label": lambda path: flip(path, b"wave"),
    "a bit of a picture": lambda path: flip(path, b"JFIF"),
}


@pytest.fixture
def saved(tmp_path):
    with EpisodicMemory(tmp_path) as memory:
        show(memory, pan(1, 40), "a.avi", action="wave")
        memory.save()
        show(memory, pan(2, 40), "b'; DROP TABLE episodes; \udcff.avi")
        return contents(memory)


@pytest.mark.parametrize("cut", [1, 33, 42, 65, 100])
def test_save_load_and_continue_equals_an_unbroken_run(tmp_path, cut):
    images = pan(1, 40, 6) + pan(2, 50, 9) + pan(1, 40, 6) + pan(3, 60, 12)
    unbroken = EpisodicMemory(max_moments=50)
    show(unbroken, images, action="walk")
    with EpisodicMemory(tmp_path, max_moments=50) as memory:
        now = show(memory, images[:cut], action="walk")
    with EpisodicMemory(tmp_path) as memory:
        show(memory, images[cut:], start=now, action="walk")
        assert memory.summary().dropped_old > 0
        assert contents(memory) == contents(unbroken)
        assert memory.recall(images[70]) == unbroken.recall(images[70])


def test_ids_are_never_used_again(tmp_path, saved):
    with EpisodicMemory(tmp_path) as memory:
        memory.forget(episode_id=2)
    with EpisodicMemory(tmp_path) as memory:
        show(memory, [room(3)])
        assert [episode.id for episode in memory.recall()] == [3, 1]


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_copy_is_set_aside_and_nothing_is_lost(tmp_path, saved, copy, damage):
    DAMAGE[damage](tmp_path / copy)
    damaged = (tmp_path / copy).read_bytes()
    assert contents(EpisodicMemory(tmp_path, read_only=True)) == saved
    with EpisodicMemory(tmp_path) as memory:
        assert f"{copy} is damaged" in memory.summary().notice
        assert contents(memory) == saved
    assert (tmp_path / f"{copy}.damaged-1").read_bytes() == damaged
    with EpisodicMemory(tmp_path) as memory:
        assert memory.summary().notice == ""
        memory.forget("wave")
    assert not list(tmp_path.glob("*damaged*"))


def test_damage_while_writing_is_repaired(tmp_path, saved):
    with EpisodicMemory(tmp_path) as memory:
        DAMAGE["garbage"](tmp_path / COPIES[0])
        show(memory, [room(3)])
        memory.save()
        (tmp_path / COPIES[1]).unlink()
        show(memory, [room(4)], "other")
    with EpisodicMemory(tmp_path) as memory:
        assert contents(memory)[2:] == saved and memory.summary().notice == ""


@pytest.mark.parametrize("damage", DAMAGE)
def test_two_damaged_copies_are_refused_and_left_alone(tmp_path, saved, damage):
    for copy in COPIES:
        DAMAGE[damage](tmp_path / copy)
    before = [(tmp_path / copy).read_bytes() for copy in COPIES]
    with pytest.raises(ModelError, match="is damaged"):
        EpisodicMemory(tmp_path)
    assert [(tmp_path / copy).read_bytes() for copy in COPIES] == before


def test_a_copy_that_missed_a_save_catches_up(tmp_path, saved):
    stale = shutil.copy(tmp_path / COPIES[1], tmp_path / "stale")
    with EpisodicMemory(tmp_path) as memory:
        show(memory, [room(3)])
    shutil.move(stale, tmp_path / COPIES[1])
    EpisodicMemory(tmp_path).close()
    (tmp_path / COPIES[0]).unlink()
    assert len(EpisodicMemory(tmp_path, read_only=True).recall()) == 3


def test_a_newer_format_and_another_preset_are_refused_by_name(tmp_path, saved):
    with pytest.raises(ModelError, match="memory_preset"):
        EpisodicMemory(tmp_path, memory_preset="paper")
    with closing(sqlite3.connect(tmp_path / COPIES[0])) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(ModelError, match="format version 3"):
        EpisodicMemory(tmp_path)


def test_one_writer_and_any_number_of_readers(tmp_path, saved):
    with EpisodicMemory(tmp_path) as writer:
        with pytest.raises(ModelError, match="already has a writer"):
            EpisodicMemory(tmp_path)
        reader = EpisodicMemory(tmp_path, read_only=True)
        assert contents(reader) == saved
        with pytest.raises(ModelError, match="reading only"):
            reader.forget("wave")
        writer.forget("wave")
        assert reader.recall(label="wave")[0].picture is None


@posix_only
@pytest.mark.parametrize("slack", [-100_000, 8000])
def test_a_full_disk_keeps_the_last_save_and_the_next_one_makes_up_for_it(tmp_path, saved, slack):
    with EpisodicMemory(tmp_path) as memory:
        show(memory, pan(3, 60, 10), "c.avi")
        with (
            no_room_beyond((tmp_path / COPIES[0]).stat().st_size + slack),
            pytest.raises(ModelError, match="cannot save"),
        ):
            memory.save()
        assert contents(EpisodicMemory(tmp_path, read_only=True)) == saved
        latest = contents(memory)
    assert contents(EpisodicMemory(tmp_path, read_only=True)) == latest != saved


@posix_only
def test_pictures_are_for_their_owner_only(tmp_path):
    with EpisodicMemory(tmp_path / "memory") as memory:
        show(memory, [room(1)])
    for name in ("", *COPIES):
        assert (tmp_path / "memory" / name).stat().st_mode & 0o077 == 0


def test_pictures_stay_off_once_turned_off(tmp_path):
    EpisodicMemory(tmp_path, store_pictures=False).close()
    with EpisodicMemory(tmp_path) as memory:
        show(memory, pan(1, 40), action="wave")
        (episode,) = memory.recall(pan(1, 40)[20])
    assert episode.picture is None and episode.score > 0.9
    assert b"JFIF" not in (tmp_path / COPIES[0]).read_bytes()


def test_an_unchanged_memory_is_not_written(tmp_path, saved):
    before = [(tmp_path / copy).stat().st_mtime_ns for copy in COPIES]
    with EpisodicMemory(tmp_path) as memory:
        memory.recall(room(1))
    assert [(tmp_path / copy).stat().st_mtime_ns for copy in COPIES] == before


@posix_only
def test_every_save_that_returned_survives_a_kill():
    script = Path(__file__).parents[2] / "scripts/memory_trials.py"
    result = subprocess.run(
        [sys.executable, script, "kills", "--kills", "15"], capture_output=True, text=True, timeout=200
    )
    assert result.returncode == 0, result.stderr
    assert "15 of 15" in result.stdout
