from itertools import combinations

import numpy as np
import pytest

from gwr_ros.errors import InputError
from gwr_ros.sources.synthetic import (
    ACTIONS,
    BUILDS,
    EMPTY,
    STAND,
    Actor,
    actor_boxes,
    actor_clip,
    draw_actors,
    draw_scene,
)

SIZE = (160, 120)


def film(action, build="average", seconds=2.0):
    return np.array([frame.grey for frame in actor_clip(action, build, seconds, size=SIZE).frames()], int)


def test_the_same_arguments_give_the_same_film():
    assert (film("walk") == film("walk")).all()


def test_only_actions_move():
    moves = {action: bool(np.diff(film(action), axis=0).any()) for action in (*ACTIONS, STAND, EMPTY)}
    assert moves == {**dict.fromkeys(ACTIONS, True), STAND: False, EMPTY: False}


def test_actions_and_builds_differ():
    for films in ([film(action) for action in ACTIONS], [film("wave", build) for build in BUILDS]):
        assert all((np.abs(first - second) > 20).mean() > 0.01 for first, second in combinations(films, 2))


@pytest.mark.parametrize("build", BUILDS)
def test_the_actor_stays_in_view(build):
    room = film(EMPTY, seconds=0.1)
    for action in ACTIONS:
        covered = (film(action, build, 8.0 if action == "walk" else 2.0) != room).any(axis=0)
        assert not covered[[0, -1]].any()
        assert not covered[:, [0, -1]].any()


def test_clips_carry_label_subject_and_rate():
    clip = actor_clip("bow", "tall", 1.0, fps=30, size=SIZE)
    assert (clip.label, clip.subject, len(list(clip.events())), len(list(clip.frames()))) == ("bow", "tall", 30, 10)
    assert actor_clip(EMPTY).label is None
    assert draw_scene("walk", "tall", 0.0, (48, 96)).shape == (96, 48, 3)
    with pytest.raises(InputError, match="choose from"):
        actor_clip("fly")


def test_each_box_holds_its_actor():
    actors = [Actor("wave", place=0.25, scale=0.8), Actor("squat", "tall", place=0.75, scale=0.8), Actor(EMPTY)]
    first, second, absent = actor_boxes(actors, 0.7, SIZE)
    assert absent is None
    for actor, (left, top, width, height) in zip(actors, (first, second), strict=False):
        changed = np.abs(draw_actors([actor], 0.7, SIZE).astype(int) - draw_actors([], 0.7, SIZE)).max(axis=2) > 15
        rows, columns = np.nonzero(changed[: int(top + height) - 8])  # above the shadow
        assert np.allclose((columns.min(), columns.max(), rows.min()), (left, left + width, top), atol=2)


def test_a_script_moves_only_while_it_says_so_and_never_jumps():
    actor = Actor([(STAND, 1), ("wave", 2), (STAND, 1), ("walk", 1), (STAND, 1)])
    steps = np.abs(np.diff([actor.pose(frame / 10).vector() for frame in range(80)], axis=0))
    moving = steps.max(axis=1) > 1e-6
    assert np.flatnonzero(moving).tolist() == [*range(10, 34), *range(40, 54)]
    assert steps[:, -3].max() < 0.08
