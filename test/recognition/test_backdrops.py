import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gwr_ros.recognition.backdrops import Backdrops


def room(level, seed):
    return np.random.default_rng(seed).normal(level, 0.01, 36).astype(np.float32)


def taught_in(*levels):
    """A label for each room, with five lessons."""
    backdrops = Backdrops()
    for label, level in enumerate(levels):
        for lesson in range(5):
            backdrops.learn(room(level, 5 * label + lesson), label)
    return backdrops


def test_another_room_is_unlike_the_lessons_until_one_is_given_there():
    assert taught_in(0.1).likeness(room(0.1, 99)) > 0.9
    assert taught_in(0.1).likeness(room(0.2, 99)) < 0.6
    assert taught_in(0.1, 0.2).likeness(room(0.2, 99)) > 0.9


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.floats(0, 0.3), st.floats(0, 0.3))
def test_a_forgotten_label_leaves_nothing_also_after_a_restore(level, seen):
    backdrops, restored = taught_in(0.1, level), Backdrops()
    backdrops.forget(1)
    restored.restore(backdrops.state())
    assert restored.likeness(room(seen, 99)) == taught_in(0.1).likeness(room(seen, 99))
