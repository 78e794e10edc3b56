import cv2
import numpy as np
import pytest
from acting import SIZE, acting, grainy
from seeing import ROOM, drawn, middle, nearest, numbers, seen, with_figure

from gwr_ros.evaluation.conditions import DISTRACTIONS
from gwr_ros.evaluation.footage import Footage
from gwr_ros.sources import open_clips
from gwr_ros.sources.synthetic import Actor, actor_boxes
from gwr_ros.vision.bounds import Bounds
from gwr_ros.vision.front_end import FrontEnd

PAIR = [Actor("squat", place=0.27, scale=0.85), Actor("jumping jacks", "tall", place=0.73, scale=0.85)]


def bounds(box):
    return Bounds(box[0], box[1], box[0] + box[2], box[1] + box[3])


def disturbed(name, pictures):
    footage = Footage(pictures, np.arange(len(pictures)) / 10)
    return grainy(DISTRACTIONS[name](footage, np.random.default_rng(1)).images)


def test_two_people_each_have_a_track_around_the_body_and_the_main_actor_stays():
    scenes = seen(drawn(PAIR, 40))
    assert len(numbers(scenes)) == 2
    assert len({scene.percepts[0].track for scene in scenes[8:]}) == 1
    overlaps = [
        max(bounds(percept.box).iou(bounds(true)) for percept in scene.percepts)
        for scene in scenes[8:]
        for true in actor_boxes(PAIR, scene.stamp, SIZE)
    ]
    assert np.mean(np.array(overlaps) > 0.5) > 0.85


def test_the_track_in_focus_is_the_main_actor():
    pictures, front_end = drawn(PAIR, 15), FrontEnd()
    front_end.focus = seen(pictures)[-1].percepts[1].track
    assert seen(pictures, front_end=front_end)[-1].percepts[0].track == front_end.focus


def test_the_main_actor_gives_way_after_a_rest():
    first = Actor([("jumping jacks", 2), ("stand", 9)], place=0.27, scale=0.85)
    second = Actor([("stand", 3), ("squat", 9)], place=0.73, scale=0.85)
    scenes = seen(drawn([first, second], 50))
    assert middle(scenes[15].percepts[0]) < 160 < middle(scenes[-1].percepts[0])
    assert len(scenes[-1].percepts) == 2


def test_a_track_outlasts_standing_still():
    moves = acting("jumping jacks", frames=15)
    scenes = seen(grainy(moves + [moves[-1]] * 150 + acting("jumping jacks", frames=10, start=15)))
    assert all([percept.track for percept in scene.percepts] == [1] for scene in scenes[2:])
    assert scenes[160].percepts[0].attended


def test_two_who_cross_keep_their_numbers():
    scenes = seen([with_figure(with_figure(ROOM, 30 + 8 * n), 290 - 7 * n, shade=90) for n in range(32)])
    assert len(numbers(scenes)) == 2
    assert nearest(scenes[8], 0).track == nearest(scenes[-1], 320).track


def test_the_actor_keeps_number_and_role_while_another_passes_behind():
    pictures = [
        np.where(one == ROOM, with_figure(one, 10 * (n - 15)), one)
        for n, one in enumerate(acting("jumping jacks", frames=60))
    ]
    actors = [scene.percepts[0] for scene in seen(pictures)[5:]]
    assert all(percept.track == 1 and abs(middle(percept) - 160) < 25 and not percept.fresh for percept in actors)
    assert actors[-1].attended


def test_a_walker_keeps_their_number_behind_a_pillar():
    pictures = [with_figure(ROOM, 30 + 7 * n) for n in range(38)]
    for one in pictures:
        one[:, 130:200] = 170
    scenes = seen(pictures)
    assert numbers(scenes) == {1}
    assert middle(scenes[-1].percepts[0]) == pytest.approx(30 + 7 * 37, abs=10)


def test_two_who_come_in_together_get_a_track_each_when_they_part():
    scenes = seen([with_figure(with_figure(ROOM, 150 - 4 * n), 170 + 4 * n, shade=90) for n in range(25)])
    assert sorted(map(middle, scenes[-1].percepts)) == pytest.approx([54, 266], abs=12)


def test_a_track_ends_when_the_person_leaves():
    scenes = seen([with_figure(ROOM, x) for x in range(160, 420, 10)])
    assert scenes[8].percepts[0].attended
    assert not scenes[-1].percepts


@pytest.mark.parametrize("name", DISTRACTIONS)
def test_a_distraction_is_nobody_once_it_has_run_for_five_seconds(name):
    assert not numbers(seen(disturbed(name, [ROOM] * 70))[50:])


@pytest.mark.parametrize("name", DISTRACTIONS)
def test_a_distraction_leaves_the_actors_cells_alone(name):
    squats = acting("squat")

    def cells(pictures):
        return np.mean([scene.percepts[0].cells for scene in seen(pictures)[-20:]], axis=0)

    plain = cells(grainy(squats))
    assert np.linalg.norm(cells(disturbed(name, squats[:1] * 50 + squats)) - plain) < 0.25 * np.linalg.norm(plain)


@pytest.mark.parametrize("place", [0.27, 0.5], ids=["before a window", "before a wall"])
def test_someone_who_waves_for_a_minute_is_no_fixture(place):
    waves = drawn([Actor("wave", "tall", place=place, scale=0.85)], 20)
    scenes = seen((waves + waves[-2:0:-1]) * 16)[5:]
    assert np.mean([bool(scene.percepts) and scene.percepts[0].moving for scene in scenes]) > 0.95
    assert len(numbers(scenes)) == 1


def test_a_hand_close_to_the_camera_has_a_track():
    hands = [cv2.ellipse(ROOM.copy(), (160, 240), (35, 150), 25 * np.sin(n * 0.8), 0, 360, 90, -1) for n in range(60)]
    scenes = seen(hands)[3:]
    assert all(len(scene.percepts) == 1 and scene.percepts[0].moving for scene in scenes)
    assert len(numbers(scenes)) == 1


def test_someone_near_who_reaches_across_the_view_is_not_taken_for_a_drive(data):
    [path] = data.glob("ucf_exercise/**/v_PushUps_g23_c01.mp4")
    front_end = FrontEnd()
    assert np.mean([bool(front_end.see(frame).percepts) for frame in open_clips(str(path))[0].frames()]) > 0.9
