import cv2
import numpy as np
import pytest
from drawn_places import noisy, pan, room, show, timeline, with_person

from gwr_ros.frames import make_frame
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.sources import open_clips

RNG = np.random.default_rng(0)
ONE_PLACE = {
    "a person comes and goes": lambda: [with_person(room(1), i * 4) if 20 < i < 60 else room(1) for i in range(100)],
    "the camera turns": lambda: pan(1, 100),
    "it starts to turn quickly": lambda: pan(1, 20, 15)[:1] * 80 + pan(1, 20, 15),
    "the light is dimmed": lambda: [room(1)] * 50 + [room(1) // 2] * 50,
    "daylight turns orange": lambda: [(room(1) * [1 - min(i, 30) / 70, 1, 1]).astype(np.uint8) for i in range(100)],
    "a few frames are black": lambda: [room(1)] * 50 + [room(1) * 0] * 3 + [room(1)] * 47,
    "the picture is dim and noisy": lambda: [noisy(room(1), RNG, 5, 0.3) for _ in range(100)],
}


@pytest.mark.parametrize("case", ONE_PLACE)
def test_ten_seconds_in_one_place_are_one_episode(case):
    memory = EpisodicMemory()
    show(memory, ONE_PLACE[case]())
    assert timeline(memory) == [(0, 9.9)]


def test_a_hard_cut_ends_the_episode_at_that_frame_and_parts_its_action():
    memory = EpisodicMemory()
    show(memory, [room(1)] * 30 + pan(2, 30) + [room(3)] * 30, action="walk")
    assert timeline(memory) == [(0, 2.9), (3, 5.9), (6, 8.9)]
    for episode in memory.recall(label="walk"):
        (action,) = episode.actions
        assert (action.start, action.end) == pytest.approx((episode.start, episode.end))
        assert all(episode.start <= moment.stamp <= episode.end for moment in memory.replay(episode.id).moments)


@pytest.mark.parametrize("frames", range(50, 55))
def test_so_does_one_after_a_long_look_at_an_empty_room(frames):
    memory = EpisodicMemory()
    for index, image in enumerate([room(1)] * frames + [room(3)] * 30):
        memory.observe(make_frame(image, index / 10), "camera")
    assert timeline(memory) == [(0, (frames - 1) / 10), (frames / 10, (frames + 29) / 10)]


def test_a_gradual_change_of_place_ends_the_episode():
    memory = EpisodicMemory()
    both = np.hstack((room(1), room(2)))
    show(memory, [room(1)] * 50 + [both[:, x : x + 160] for x in range(0, 160, 4)] + [room(2)] * 50)
    first, second = timeline(memory)
    assert 5 < second[0] < 9
    assert memory.recall(room(1))[0].end == pytest.approx(first[1])


@pytest.mark.parametrize(("source", "start"), [("other", 2.0), ("camera", 10.0), ("camera", 0.0), ("camera", -50.0)])
def test_a_new_source_or_a_jump_in_time_starts_a_newer_episode(source, start):
    memory = EpisodicMemory()
    show(memory, [room(1)] * 20)
    show(memory, [room(1)] * 20, source, start)
    assert [(each.id, each.source, each.start) for each in memory.recall()] == [(2, source, start), (1, "camera", 0)]
    assert [each.id for each in memory.recall(room(1))] == [2, 1]


def test_a_restart_starts_an_episode():
    memory = EpisodicMemory()
    memory.observe(make_frame(room(1), show(memory, [room(1)] * 20), restart=True), "camera")
    assert timeline(memory) == [(0, 1.9), (2, 2)]


@pytest.mark.parametrize(
    "frame",
    [
        lambda: room(1),
        lambda: noisy(room(1), RNG, 5, 0.4),
        lambda: room(1) * 0,
        lambda: noisy(room(1) * 0 + 8, RNG),
        lambda: RNG.integers(0, 256, (120, 160, 3), np.uint8),
    ],
    ids=["frozen", "still", "black", "covered", "noise"],
)
def test_a_scene_in_which_nothing_happens_does_not_grow_the_memory(frame):
    memory = EpisodicMemory()
    now = show(memory, [frame() for _ in range(50)])
    before = memory.summary().moments
    show(memory, [frame() for _ in range(300)], start=now)
    assert memory.summary().moments == before <= 3
    assert timeline(memory) == [(0, 34.9)]


@pytest.mark.parametrize("shape", [(1, 1), (2, 4, 3), (1, 9000), (3000, 2, 3), (1080, 1920, 3), (50, 70, 1)])
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_any_shape_of_picture_is_remembered(shape, preset):
    image = np.linspace(0, 255, np.prod(shape)).astype(np.uint8).reshape(shape)
    memory = EpisodicMemory(memory_preset=preset)
    show(memory, [image] * 2)
    (episode,) = memory.recall(image)
    assert episode.score > 0.95
    assert cv2.imdecode(np.frombuffer(episode.picture, np.uint8), cv2.IMREAD_COLOR) is not None


def test_a_cut_between_similar_corridors(data):
    ref, query = (
        [f.image for f in open_clips([data / "scenes/corridor" / name])[0].frames()] for name in ("ref", "query")
    )
    memory = EpisodicMemory()
    show(memory, ref[:40] + ref[80:] + query)
    assert timeline(memory) == [(0, 3.9), (4, 7), (7.1, 18.1)]
