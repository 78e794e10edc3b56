import threading

import cv2
import numpy as np
import pytest
from drawn_places import contents, pan, room, show, with_person

from gwr_ros.errors import InputError
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.memory.recall import FITS
from gwr_ros.sources import open_clips


def spans(episode):
    return [(each.label, round(each.start, 1), round(each.end, 1)) for each in episode.actions]


def darkest(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)[60:80, 76:84].mean()


@pytest.fixture(scope="module")
def tour():
    memory = EpisodicMemory()
    for seed in range(6):
        show(memory, pan(seed, 60), start=seed * 100.0, action="Wave" if seed % 2 else None)
    return memory


@pytest.mark.parametrize(
    "alter",
    [
        lambda image: image // 2,
        lambda image: cv2.convertScaleAbs(image, alpha=1.3),
        lambda image: np.roll(image, 6, axis=0),
        lambda image: cv2.resize(image, (1280, 720)),
        lambda image: cv2.resize(image, (64, 48), interpolation=cv2.INTER_AREA),
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
    ],
    ids=["darker", "brighter", "shifted", "larger", "smaller", "grey"],
)
def test_an_altered_cue_finds_its_moment(tour, alter):
    found = tour.recall(alter(pan(3, 60)[30].copy()))
    assert found[0].at == pytest.approx(303, abs=0.9)
    assert found[0].score > max(FITS, found[1].score)
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


@pytest.mark.parametrize("cue", [room(99), room(1) * 0], ids=["unseen", "black"])
def test_the_score_shows_that_nothing_fits(tour, cue):
    assert tour.recall(cue)[0].score < FITS


def test_cues_combine(tour):
    assert [each.start for each in tour.recall(label=" wAVE ")] == [500, 300, 100]
    assert [each.start for each in tour.recall(since=103, until=300)] == [300, 200, 100]
    assert [each.start for each in tour.recall(label="wave", until=250)] == [100]
    assert {each.start for each in tour.recall(pan(2, 60)[0], label="wave")} == {100, 300, 500}
    (episode,) = tour.recall(pan(2, 60)[0], since=203, until=204)
    assert 203 <= episode.at <= 204
    assert tour.recall(label="jump") == tour.recall(since=50, until=60) == tour.recall(source="other") == []


def test_replay_walks_on_from_the_recalled_moment(tour):
    episode = tour.recall(pan(3, 60)[30])[0]
    moments = tour.replay(episode.id, episode.at).moments
    stamps = [moment.stamp for moment in moments]
    assert stamps == sorted(stamps) and stamps[0] == episode.at and stamps[-1] > 305
    assert moments[0].picture == episode.picture and moments[0].action == "Wave"
    assert [each.stamp for each in tour.replay(episode.id, episode.at, max_moments=2).moments] == [
        stamps[0],
        stamps[-1],
    ]


@pytest.mark.parametrize(
    ("cue", "cause"),
    [
        ({"image": np.zeros((0, 0), np.uint8)}, "pixels"),
        ({"image": np.full((8, 8), np.nan)}, "8-bit"),
        ({"since": 2, "until": 1}, "later than"),
        ({"since": float("nan")}, "since"),
        ({"label": "x" * 1000}, "200"),
        ({"max_episodes": 0}, "max_episodes"),
        ({"max_episodes": 10**9}, "max_episodes"),
    ],
)
def test_a_bad_cue_is_named(tour, cue, cause):
    with pytest.raises(InputError, match=cause):
        tour.recall(**cue)


def test_an_empty_memory_recalls_nothing():
    memory = EpisodicMemory()
    assert memory.recall() == memory.recall(room(1), "wave", 0, 1) == memory.recall(room(1), since=0) == []
    for episode in (0, 1, -1, 2**64 - 1):
        with pytest.raises(InputError, match="no episode"):
            memory.replay(episode)


def test_dates_order_recordings_that_are_learnt_out_of_order():
    memory = EpisodicMemory()
    for source, start in (("tuesday", 1.7e9 + 86400), ("monday", 1.7e9), ("file", 0.0), ("tuesday", 1.7e9 + 86000)):
        show(memory, [room(1)] * 3, source, start)
    assert [each.id for each in memory.recall()] == [4, 3, 1, 2]


def test_a_still_scene_is_found_long_after_its_key_frame():
    memory = EpisodicMemory()
    show(memory, [room(1)] * 300)
    for (episode,) in (memory.recall(since=20, until=21), memory.recall(room(1), since=20, until=21)):
        assert episode.at == 20 and episode.picture


@pytest.mark.parametrize("late", [False, True])
def test_actions_before_a_fixed_camera_are_found_with_their_pictures(late):
    memory, now = EpisodicMemory(), 0.0
    for _ in range(3):
        now = show(memory, [room(1)] * 100, start=now)
        now = show(memory, [with_person(room(1), 80)] * 20, start=now, action=None if late else "wave")
        now = show(memory, [room(1)] * 280, start=now)
        if late:
            memory.annotate("wave", now - 30, now - 28.1)
    (episode,) = memory.recall(label="wave")
    assert spans(episode) == [("wave", 10, 11.9), ("wave", 50, 51.9), ("wave", 90, 91.9)]
    assert 90 <= episode.at <= 91.9 and darkest(episode.picture) < 40
    assert 50 <= memory.recall(label="wave", until=80)[0].at <= 51.9


def test_a_late_label_overrules_what_was_recognised_and_stays_on_its_own_clip():
    memory = EpisodicMemory()
    show(memory, [room(1)] * 60, "a.avi")
    now = show(memory, [room(2)] * 10, "b.avi")
    show(memory, [room(2)] * 50, "b.avi", now, "jump", taught=False)
    memory.annotate("wave", 2, 4)
    memory.annotate("jump", 2.5, 3.4, taught=False)
    newer, older = memory.recall()
    assert spans(newer) == [("jump", 0.1, 2), ("wave", 2, 4), ("jump", 4, 5.9)]
    assert older.actions == ()
    assert memory.revision == 1


def test_recognised_windows_join_into_actions_without_flicker_or_overlap():
    memory, now = EpisodicMemory(), 0.0
    for label, frames in ((None, 19), ("wave", 20), ("jump", 2), ("wave", 20), ("walk", 20)):
        now = show(memory, [room(1)] * frames, start=now, action=label, taught=False)
    assert spans(memory.recall()[0]) == [("wave", 1, 5.6), ("walk", 5.6, 8)]


def test_frames_that_arrive_during_recalls_and_saves_are_all_learnt(tmp_path):
    images = [image for seed in range(5) for image in pan(seed, 60)]
    alone, busy, done = EpisodicMemory(), EpisodicMemory(tmp_path), threading.Event()
    show(alone, images, action="walk")

    def disturb():
        while not done.is_set():
            busy.recall(images[0])
            busy.save()

    worker = threading.Thread(target=disturb)
    worker.start()
    show(busy, images, action="walk")
    done.set()
    worker.join()
    busy.close()
    assert contents(EpisodicMemory(tmp_path, read_only=True)) == contents(alone)


@pytest.mark.parametrize(("gain", "least"), [(1.0, 0.85), (0.5, 0.8)])
def test_a_second_walk_down_a_corridor_recalls_the_first(data, gain, least):
    memory = EpisodicMemory()
    ref, query = open_clips([data / "scenes/corridor/ref", data / "scenes/corridor/query"])
    show(memory, [frame.image for frame in ref.frames()])
    errors = [memory.recall((frame.image * gain).astype(np.uint8))[0].at - frame.stamp for frame in query.frames()]
    assert np.mean(np.abs(errors) < 0.51) >= least
