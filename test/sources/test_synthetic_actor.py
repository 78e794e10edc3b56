from itertools import combinations

import numpy as np
import pytest

from gwr_ros.errors import InputError
from gwr_ros.sources.synthetic import ACTIONS, BUILDS, EMPTY, STAND, actor_clip, draw_scene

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
