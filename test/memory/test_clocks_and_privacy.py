"""Each question goes by the right clock, and what is kept obeys the user."""

import shutil
import time
from datetime import date, datetime, timedelta

import pytest
from acting import traces_of
from drawn_places import contents, pan, room, show

from gwr_ros.errors import InputError, ModelError
from gwr_ros.frames import Doing, make_frame
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.memory.reminders import Reminder
from gwr_ros.memory.selection import Selection
from gwr_ros.memory.times import DAY, parse_range

NOW = time.time()


def stream(memory, stamp, arrival, seconds=10, action="wave", seed=1):
    for index in range(seconds * 10):
        frame = make_frame(room(seed), stamp + index / 10)
        memory.observe(frame, "camera", [Doing(1, (0, 0, 0, 0), action, True)], arrival=arrival + index / 10)


def test_a_file_happened_when_it_was_learnt_and_a_dated_recording_when_it_was_filmed():
    memory, began = EpisodicMemory(), time.time()
    show(memory, [room(1)] * 20, "today.avi")
    show(memory, [room(2)] * 20, "old bag", NOW - 400 * DAY)
    assert [each.source for each in memory.recall(since=began - 3600)] == ["today.avi"]
    assert memory.recall(source="old bag")[0].start_time_of_day == pytest.approx(NOW - 400 * DAY, abs=0.01)
    assert memory.forget(until=NOW - 30 * DAY).sources == ("old bag",)
    assert not memory.forget(until=NOW - 30 * DAY) and memory.summary().episodes == 1


@pytest.mark.parametrize("stamp", [500.0, 1.1e9], ids=["from boot", "a wrong calendar"])
def test_a_live_camera_goes_by_the_clock_whatever_its_stamps(stamp):
    memory = EpisodicMemory()
    stream(memory, stamp, NOW - 10)
    assert memory.recall(since=stamp + 2, until=stamp + 3) and not memory.recall(until=NOW - 3600)
    assert memory.forget(since=NOW - 6, until=NOW - 4).seconds == pytest.approx(2, abs=0.01)
    after, before = memory.recall()
    assert (before.end - stamp, after.start - stamp) == pytest.approx((4, 6), abs=0.01)
    assert (before.end_time_of_day - NOW, after.start_time_of_day - NOW) == pytest.approx((-6, -4), abs=0.01)


def test_stamps_that_run_ahead_are_shown_by_the_clock_and_still_asked_for_as_stamps():
    memory = EpisodicMemory()
    stream(memory, NOW + 2, NOW - 10)
    assert memory.timeline().latest < NOW
    assert memory.recall(since=NOW + 5) and not memory.recall(since=NOW + 5, time_of_day=True)
    assert memory.timeline(NOW - 5, NOW).occurrences.total == 1


def test_setting_the_clock_begins_a_new_episode():
    memory = EpisodicMemory()
    stream(memory, 0, NOW - DAY)
    stream(memory, 10, NOW - 10)
    assert [each.start for each in memory.recall(since=NOW - 3600)] == [10]


def test_times_of_day_are_understood():
    today = datetime.combine(date.today(), datetime.min.time())

    def at(**later):
        return (today + timedelta(**later)).timestamp()

    assert parse_range("10:00", " 11:00:30") == (at(hours=10), at(hours=11, seconds=30), True)
    assert parse_range("Yesterday 22:00", "23:00") == (at(hours=-2), at(hours=-1), True)
    assert parse_range("yesterday", "today")[:2] == (at(days=-1), at())
    assert parse_range("2026-05-01 10:00", "11:00")[1:] == (datetime(2026, 5, 1, 11).timestamp(), False)
    assert parse_range(None, "30 days ago")[1] == pytest.approx(time.time() - 30 * DAY, abs=60)
    for text in ("25:00", "10:", "", "nan", "ago"):
        with pytest.raises(InputError, match="not a time"):
            parse_range(text, None)


def test_old_pictures_expire_and_the_actions_stay(tmp_path):
    with EpisodicMemory(tmp_path) as memory:
        stream(memory, 0, NOW - 8 * DAY, action="old")
        stream(memory, 0, NOW - DAY, action="new", seed=2)
        picture = memory.recall(label="old")[0].picture
    assert traces_of(picture[700:760], tmp_path)
    with EpisodicMemory(tmp_path) as memory:
        memory.configure(picture_days=7)
        assert not traces_of(picture[700:760], tmp_path) and memory.summary().erasures == 1
        new, old = (memory.replay_action(each.id).moments for each in memory.occurrences().actions)
        assert len(new) == 50 and all(each.picture for each in new) and not any(each.picture for each in old)
    assert EpisodicMemory(tmp_path, read_only=True).settings.picture_days == 7
    EpisodicMemory(tmp_path, picture_days=0.5).close()
    assert not traces_of(b"JFIF", tmp_path)


def killed(memory, folder):
    """The folder as a kill would leave it now."""
    return shutil.copytree(memory.folder, folder)


def test_switches_and_ids_outlast_any_number_of_kills(tmp_path):
    folder, seen = tmp_path / "0", []
    for life in range(1, 4):
        with EpisodicMemory(folder, **({"store_pictures": False} if life == 1 else {})) as memory:
            show(memory, pan(1, 20), action="wave")
            (episode,) = memory.recall()
            assert episode.picture is None
            seen.append((episode.id, episode.actions[0].id))
            assert not any(memory.forget(episode_id=earlier, dry_run=True) for earlier, _ in seen[:-1])
            folder = killed(memory, tmp_path / str(life))
    assert all(len(set(ids)) == 3 for ids in zip(*seen, strict=True))


def test_a_renamed_folder_is_followed_and_a_deleted_one_is_not_made_again(tmp_path):
    memory = EpisodicMemory(tmp_path / "model/memory")
    show(memory, pan(1, 20))
    memory.save()
    (tmp_path / "model").rename(tmp_path / "renamed")
    show(memory, pan(2, 20))
    memory.save()
    assert contents(EpisodicMemory(tmp_path / "renamed/memory", read_only=True)) == contents(memory)
    shutil.rmtree(tmp_path / "renamed")
    with pytest.raises(ModelError, match="deleted or moved"):
        memory.close()
    assert not list(tmp_path.iterdir())


def test_a_request_that_waited_is_carried_out_on_opening_and_spares_what_came_later(tmp_path):
    with EpisodicMemory(tmp_path / "memory") as memory:
        stream(memory, 0, NOW - 100, action="Secret")
        stream(memory, 0, time.time() + 100, action="secret")
    Reminder.of("memory", Selection("SECRET")).write(tmp_path)
    assert not traces_of("SECRET", tmp_path)
    assert EpisodicMemory(tmp_path / "memory", read_only=True).occurrences("secret").total == 1
    with EpisodicMemory(tmp_path / "memory") as memory:
        assert [each.episode_id for each in memory.occurrences().actions] == [2]
    assert not (tmp_path / "forgetting").exists()


def test_a_routine_save_leaves_the_disk_alone_while_nothing_happens(tmp_path):
    def saved_end():
        memory.save_routinely()
        return round(EpisodicMemory(tmp_path, read_only=True).recall()[0].end)

    with EpisodicMemory(tmp_path) as memory:
        now = show(memory, [room(1)] * 50)
        assert saved_end() == 5
        now = show(memory, [room(1)] * 600, start=now)
        assert saved_end() == 5
        show(memory, [room(1)] * 20, start=now, action="wave")
        assert saved_end() == 67
