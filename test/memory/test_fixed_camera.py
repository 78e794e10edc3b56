"""Actions, visits and motion before a camera that stays in one room."""

import cv2
import numpy as np
import pytest
from drawn_places import noisy, room, show, with_person
from hypothesis import given
from hypothesis import strategies as st

from gwr_ros import ActionRecognizer
from gwr_ros.errors import InputError
from gwr_ros.frames import Doing, make_frame
from gwr_ros.memory import film
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources import open_clips


class Camera:
    def __init__(self, memory):
        self.memory, self.frames = memory, 0

    def show(self, seconds, *actions, taught=False, tracked=True):
        """A person for each action, who sways to and fro."""
        for _ in range(round(seconds * 10)):
            image, doings = room(1), []
            for track, action in enumerate(actions, 1):
                x = place(track, self.frames / 10)
                image = with_person(image, x)
                doings.append(Doing(track, (2 * x - 18, 76, 36, 128), action, taught))
            frame = make_frame(cv2.resize(image, (320, 240)), self.frames / 10)
            self.memory.observe(frame, "camera", doings if tracked else ())
            self.frames += 1


def place(track, time):
    return round(55 * track + 4 * np.sin(3 * time))


def decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


def listed(actions):
    return [(each.label, each.track, round(each.start, 1), round(each.end, 1), each.taught) for each in actions]


@pytest.fixture
def camera():
    return Camera(EpisodicMemory())


def test_each_occurrence_is_listed_newest_first_with_a_true_total(camera):
    for _ in range(30):
        camera.show(1.5, None)
        camera.show(1.5, "wave")
    found = camera.memory.occurrences("WAVE")
    assert (found.total, len(found.actions)) == (30, 20)
    assert listed(found.actions[:2]) == [("wave", 1, 87.6, 89.9, False), ("wave", 1, 84.6, 86.9, False)]
    assert all(action.picture for action in found.actions)
    (episode,) = camera.memory.recall(since=10, until=20)
    assert [round(action.end) for action in episode.actions] == [12, 15, 18, 21]
    assert camera.memory.occurrences(since=10, until=20).total == episode.action_count == 4


def test_each_track_has_its_own_actions_and_a_late_label_goes_to_one(camera):
    camera.show(1, None, None)
    camera.show(4, "wave", "bow")
    camera.memory.annotate("nod", 0, 4.9, track=2)
    camera.show(2, None, None)
    camera.memory.annotate("rest", 5.5, 6.5)
    assert listed(camera.memory.occurrences().actions) == [
        ("rest", 1, 5.5, 6.5, True),
        ("wave", 1, 0.1, 4.9, False),
        ("nod", 2, 0, 4.9, True),
    ]
    assert camera.memory.recall()[0].people == 2


def test_recognised_time_is_never_reported_as_taught(camera):
    camera.show(5, "wave")
    camera.show(2, "wave", taught=True)
    camera.show(5, "wave")
    assert listed(camera.memory.recall()[0].actions) == [
        ("wave", 1, 0, 4.9, False),
        ("wave", 1, 5, 6.9, True),
        ("wave", 1, 6.9, 11.9, False),
    ]


def test_an_action_replays_as_motion_and_ends_with_it(tmp_path):
    with EpisodicMemory(tmp_path) as memory:
        camera = Camera(memory)
        camera.show(5, None)
        camera.show(15, "wave", taught=True)
        camera.show(5, "bow", taught=True)
    memory = EpisodicMemory(tmp_path, read_only=True)
    moments = memory.replay_action(memory.occurrences("wave").actions[0].id).moments
    assert [moment.stamp for moment in moments] == pytest.approx(np.arange(5, 20, 0.2))
    for moment in moments:
        dark = np.flatnonzero(decoded(moment.picture)[70, 35:75].max(axis=1) < 45) + 35
        assert dark.mean() == pytest.approx(place(1, moment.stamp), abs=1.5)
    with pytest.raises(InputError, match="no action 99"):
        memory.replay_action(99)


def test_forgetting_an_action_takes_its_motion_and_leaves_that_of_the_next(camera):
    camera.show(3, "wave", taught=True)
    camera.show(3, "bow", taught=True)
    camera.memory.forget("wave")
    camera.memory.annotate("anything", 0, 2.9)
    again, bow = (camera.memory.occurrences(label).actions[0] for label in ("anything", "bow"))
    assert not camera.memory.replay_action(again.id).moments
    assert [each.stamp for each in camera.memory.replay_action(bow.id).moments] == pytest.approx(np.arange(3, 6, 0.2))


def test_footage_stays_within_the_disk_budget_and_key_frames_stand_in_for_the_oldest(tmp_path):
    rng = np.random.default_rng(0)
    images = [noisy(room(1), rng, 25) for _ in range(7)] * 9
    with EpisodicMemory(tmp_path, max_disk_mb=2) as memory:
        for turn in range(6):
            show(memory, images, start=turn * 6.3, action=f"action {turn}")
            memory.save()
            assert memory.summary().disk_bytes <= 2e6
        newest, *_, oldest = (memory.replay_action(each.id).moments for each in memory.occurrences().actions)
    assert len(newest) > 15 > len(oldest) > 0


def test_a_day_divides_into_visits_which_outlast_a_lost_track(camera):
    camera.show(10)
    camera.show(1, None)
    camera.show(4, "wave")
    camera.show(20, None, tracked=False)
    camera.show(5, None, None)
    camera.show(10)
    camera.show(0.4, None)
    camera.show(10)
    camera.show(1, None)
    camera.show(4, "bow")
    episodes = camera.memory.recall()[::-1]
    assert [(round(each.start), each.people) for each in episodes] == [(0, 0), (10, 2), (40, 0), (60, 1)]
    assert [[action.label for action in each.actions] for each in episodes] == [[], ["wave"], [], ["bow"]]
    assert all(each.picture for each in episodes)
    planned = camera.memory.forget(episode_id=episodes[1].id, dry_run=True)
    assert planned.seconds == pytest.approx(30, abs=0.5) and camera.memory.summary().episodes == 4
    assert camera.memory.forget(episode_id=episodes[1].id) == planned


def test_real_people_who_come_one_by_one_are_one_visit_each(data):
    (clip,), memory = open_clips([data / "scenes/one-by-one-person-detection.mp4"]), EpisodicMemory()
    for outcome in Pipeline(ActionRecognizer(), memory, learn=False).run(clip):
        if outcome.stamp > 49:
            break
    visits = [(each.start, each.end) for each in memory.recall()[::-1] if each.people]
    np.testing.assert_allclose(visits, [(5.8, 19.3), (22.5, 44.3)], atol=2)


@given(
    st.integers(1, 70),
    st.integers(1, 70),
    st.sampled_from([(), (3,)]),
    st.lists(st.sampled_from([0, 90, 200]), min_size=1, max_size=5),
)
def test_a_film_of_any_shape_plays_back(height, width, channels, shades):
    images = [np.full((height, width, *channels), shade, np.uint8) for shade in shades]
    stamps, played = zip(*film.decode(film.encode(range(len(images)), images)), strict=True)
    assert stamps == tuple(range(len(images)))
    np.testing.assert_allclose(np.array(played, int), images, atol=6)
