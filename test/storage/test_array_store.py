import multiprocessing
import os
import re
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gwr_ros.errors import ModelError
from gwr_ros.storage.array_store import ArrayStore
from gwr_ros.storage.autosave import Autosave

pytestmark = pytest.mark.filterwarnings("ignore:Python 3.14 will, by default, filter:DeprecationWarning")
processes = multiprocessing.get_context("spawn")


def numbered(number, rows=300):
    return {"number": np.array(number), "weights": np.full((rows + number % 50, 200), number, np.float32)}


def read(folder):
    return ArrayStore(folder, read_only=True).load()


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".lock"}


@pytest.fixture
def saved(tmp_path):
    """A store whose file a holds save 2, and whose file b the save before it."""
    with ArrayStore(tmp_path / "running") as store:
        store.save(numbered(1))
        store.save(numbered(2))
        return shutil.copytree(store.folder, tmp_path / "a ?#% störe")


dtypes = st.sampled_from(["?", "u1", "<i8", ">f4", "<f8", "<U3"])
states = st.dictionaries(
    st.sampled_from(["a", "b/c", "'; --", "é"]), arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, min_side=0))
)


@given(st.lists(states, min_size=1, max_size=4))
def test_any_series_of_states_comes_back(tmp_path_factory, series):
    with ArrayStore(tmp_path_factory.mktemp("store")) as store:
        for state in series:
            store.save({name: array.T for name, array in state.items()})
            loaded = read(store.folder)
            assert loaded.keys() == state.keys()
            for name, array in state.items():
                np.testing.assert_array_equal(loaded[name], array.T, strict=True)


def test_nothing_saved_is_none_and_reading_creates_nothing(tmp_path):
    assert read(tmp_path / "absent") is None
    assert not (tmp_path / "absent").exists()


def test_a_changed_row_rewrites_a_few_pages_and_no_change_none(tmp_path):
    state = {"weights": np.random.default_rng(0).random((2000, 500), np.float32)}
    with ArrayStore(tmp_path) as store:
        store.save(state)
        before = files(tmp_path)
        store.save(state)
        assert files(tmp_path) == before
        state["weights"][1234] = 0
        store.save(state)
    pages = [np.frombuffer(content["a.sqlite3"], np.uint8).reshape(-1, 4096) for content in (before, files(tmp_path))]
    assert 0 < (pages[0] != pages[1]).any(axis=1).sum() <= 5


def test_a_second_writer_is_refused_until_the_first_closes(saved):
    with ArrayStore(saved), pytest.raises(ModelError, match="already has a writer"):
        ArrayStore(saved)
    ArrayStore(saved).close()


def flip(path, offset):
    content = bytearray(path.read_bytes())
    content[offset % len(content)] ^= 0x10
    path.write_bytes(content)


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: os.truncate(path, 100_000),
    "one bit": lambda path: flip(path, 100_000),
    "header": lambda path: flip(path, 3),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_falls_back_on_the_previous_save_and_is_kept(saved, damage, caplog):
    damage(saved / "a.sqlite3")
    damaged = files(saved)["a.sqlite3"]
    with ArrayStore(saved) as store:
        assert store.load()["number"] == 1
        assert "a.sqlite3 is damaged" in caplog.text
        store.save(numbered(3))
    assert files(saved)["a.sqlite3.damaged-1"] == damaged
    assert read(saved)["number"] == 3


@pytest.mark.parametrize("damage", [*DAMAGE.values(), lambda path: path.unlink()], ids=[*DAMAGE, "deleted"])
def test_without_a_good_save_nothing_is_loaded_or_overwritten(saved, damage):
    DAMAGE["one bit"](saved / "a.sqlite3")
    damage(saved / "b.sqlite3")
    before = files(saved)
    with ArrayStore(saved) as store:
        for attempt in (store.load, lambda: store.save(numbered(3))):
            with pytest.raises(ModelError, match="No good save is left"):
                attempt()
    assert files(saved) == before


def test_no_flipped_bit_gives_a_state_that_was_never_saved(saved):
    # The first pages hold the schema, the checksum and the index, where a flip has the most varied effects.
    for offset in [*range(60), *range(64, 120), *range(3750, 4096, 2), *range(8050, 8192, 2), *range(16300, 16384, 2)]:
        flip(saved / "a.sqlite3", offset)
        state = read(saved)
        np.testing.assert_equal(state, numbered(int(state["number"])))
        flip(saved / "a.sqlite3", offset)


def test_a_missing_file_is_reported(saved):
    (saved / "a.sqlite3").unlink()
    store = ArrayStore(saved, read_only=True)
    assert store.load()["number"] == 1
    assert "a.sqlite3 is missing" in store.notice


@pytest.mark.parametrize("struck", ["a", "b", "ab"])
@pytest.mark.parametrize("accident", [DAMAGE["header"], os.unlink], ids=["damaged", "deleted"])
def test_a_running_writer_repairs_its_store(saved, accident, struck):
    with ArrayStore(saved) as store:
        store.save(store.load())
        for name in struck:
            accident(saved / f"{name}.sqlite3")
        store.save(numbered(3))
    reader = ArrayStore(saved, read_only=True)
    assert reader.load()["number"] == 3
    assert not reader.notice


def test_a_writer_follows_its_renamed_folder_and_stops_when_it_is_deleted(tmp_path):
    with ArrayStore(tmp_path / "model/store") as store:
        store.save(numbered(1))
        (tmp_path / "model").rename(tmp_path / "renamed")
        store.save(numbered(2))
        assert read(tmp_path / "renamed/store")["number"] == 2
        shutil.rmtree(tmp_path / "renamed")
        with pytest.raises(ModelError, match="deleted or moved"):
            store.save(numbered(3))
    assert not list(tmp_path.iterdir())


def test_closing_brings_both_files_up_to_date_and_they_are_their_owners_only(saved):
    with ArrayStore(saved) as store:
        store.save(numbered(3))
    assert all(path.stat().st_mode & 0o077 == 0 for path in (saved, *saved.iterdir()))
    for name in ("a.sqlite3", "b.sqlite3"):
        alone = shutil.copytree(saved, saved.parent / name, ignore=shutil.ignore_patterns(name))
        assert read(alone)["number"] == 3


def test_a_read_only_array_is_not_looked_at_again(tmp_path):
    memory = np.zeros(1000)
    constant = memory.view()
    constant.flags.writeable = False
    with ArrayStore(tmp_path) as store:
        store.save({"constant": constant, "variable": memory})
        memory += 1
        store.save({"constant": constant, "variable": memory})
    assert {name: array[0] for name, array in read(tmp_path).items()} == {"constant": 0, "variable": 1}


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("models_v1.tar.xz"), tmp_path)
    return tmp_path / "features/recognizer"


def test_a_version_1_store_is_whole_at_every_step_of_its_migration(released):
    old, reader = files(released), ArrayStore(released, read_only=True)
    state = reader.load()
    assert reader.version == 1
    with ArrayStore(released) as store:
        store.save({**store.load(), "new": np.array(1)})
    for name in old:
        halfway = shutil.copytree(released, released.with_name(name))
        (halfway / name).write_bytes(old[name])
        with ArrayStore(halfway) as store:
            np.testing.assert_equal(store.load(), {**state, "new": np.array(1)})
            assert (store.version, store.notice) == (2, "")
            store.save(state)
        assert (halfway / name).read_bytes() != old[name]


def test_a_newer_format_is_refused_by_name(saved):
    with closing(sqlite3.connect(saved / "b.sqlite3")) as database:
        database.execute("PRAGMA user_version = 7")
    with pytest.raises(ModelError, match="format version 7"):
        read(saved)


def test_objects_are_never_stored(tmp_path):
    with ArrayStore(tmp_path) as store, pytest.raises(TypeError, match="only numbers and text"):
        store.save({"code": np.array([print], object)})


def test_saving_to_both_files_leaves_nothing_of_an_earlier_state(tmp_path):
    with ArrayStore(tmp_path) as store:
        store.save({"secret": np.frombuffer(b"a private label" * 9000, np.uint8)})
        store.save(numbered(1, rows=1), both=True)
    assert not any(b"private" in content for content in files(tmp_path).values())


def test_nor_in_rearranged_pages_or_damaged_copies(saved):
    DAMAGE["header"](saved / "b.sqlite3")
    random, state, gone = np.random.default_rng(0), {}, set()
    with ArrayStore(saved) as store:
        for turn in range(12):
            for number in range(turn * 100, turn * 100 + 100):
                state[str(number)] = np.frombuffer(b"<%5d>" % number * random.integers(2, 150), np.uint8)
            store.save(state)
            for name in random.choice(list(state), 70, replace=False):
                gone.add(int(name))
                del state[name]
            store.save(state, both=True)
            assert sorted(files(saved)) == ["a.sqlite3", "b.sqlite3"]
            assert not gone & set(map(int, re.findall(rb"<( *\d+)>(?=<)", b"".join(files(saved).values()))))
    np.testing.assert_equal(read(saved), state)


def save_past_a_size_limit(folder):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with ArrayStore(folder) as store:
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
        with pytest.raises(ModelError, match="the last save stays"):
            store.save(numbered(3, rows=5000))
        assert read(folder)["number"] == 2
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        store.save(numbered(4, rows=5000))


def test_a_save_without_room_loses_nothing_and_the_next_one_works(saved):
    with processes.Pool(1) as pool:
        pool.apply(save_past_a_size_limit, (saved,))
    assert read(saved)["number"] == 4
    assert sorted(files(saved)) == ["a.sqlite3", "b.sqlite3"]


def save_for_ever(folder, confirmed):
    with ArrayStore(folder) as store:
        for number in range(int(store.load()["number"]) + 1, 10**6):
            store.save(numbered(number, rows=4000))
            confirmed.value = number


def test_readers_and_kills_during_saves_always_find_a_whole_state(saved):
    confirmed, random = processes.RawValue("i", 2), np.random.default_rng(0)
    for _ in range(3):
        writer, start = processes.Process(target=save_for_ever, args=(saved, confirmed)), confirmed.value
        writer.start()
        try:
            while confirmed.value < start + 2:
                assert writer.is_alive()
                state = read(saved)
                assert np.all(state["weights"] == state["number"])
                time.sleep(random.uniform(0, 0.03))
        finally:
            os.kill(writer.pid, signal.SIGKILL)
            writer.join()
        reader = ArrayStore(saved, read_only=True)
        state = reader.load()
        np.testing.assert_equal(state, numbered(int(state["number"]), rows=4000))
        assert state["number"] >= confirmed.value
        assert not reader.notice


class Pupil:
    revision, now, saves, failure = 0, 0.0, 0, None

    def save(self):
        if self.failure:
            raise ModelError(self.failure)
        self.saves += 1

    def wait(self, autosave, seconds):
        for _ in range(seconds):
            self.now += 1
            autosave.poll()


def test_autosave_is_quick_after_a_lesson_rare_otherwise_and_retries():
    pupil = Pupil()
    autosave = Autosave(pupil, pupil.save, lambda: pupil.now)
    pupil.wait(autosave, 58)
    assert pupil.saves == 1
    pupil.revision += 1
    pupil.wait(autosave, 3)
    assert pupil.saves == 2
    pupil.failure = "disk full"
    with pytest.raises(ModelError):
        autosave.save()
    assert (autosave.error, autosave.due) == ("disk full", False)
    pupil.failure = None
    pupil.wait(autosave, 3)
    assert (autosave.error, pupil.saves) == (None, 3)
