import math

import cv2
import numpy as np
import pytest
from acting import SIZE, acting, grainy, share
from hypothesis import given
from hypothesis import strategies as st
from seeing import ROOM, detector, middle, numbers, seen, with_figure

from gwr_ros.frames import Detection, Detections
from gwr_ros.recognition.recognizer import ActionRecognizer
from gwr_ros.sources.synthetic import Actor, actor_boxes
from gwr_ros.vision.front_end import CROWDED, MAX_TRACKS
from gwr_ros.vision.tracking.detector_feed import SILENT

STANDING = (130, 40, 60, 180)


@pytest.mark.parametrize(("period", "delay"), [(1, 0), (5, 5), (15, 5)])
def test_someone_who_never_moves_has_a_track_at_any_rate_and_delay(period, delay):
    runs = detector(lambda _: [Detection(STANDING, 0.9, "anna")], 60, period, delay)
    scenes = seen(grainy(acting("stand", frames=1) * 60), runs)[25:]
    assert not any(scene.problems for scene in scenes)
    for [percept] in (scene.percepts for scene in scenes):
        assert (percept.track, percept.detection_id, percept.moving, percept.attended) == (1, "anna", False, True)
        assert percept.roi == pytest.approx(STANDING, abs=2)


def test_late_boxes_with_misses_keep_up_with_a_walker():
    runs = detector(lambda n: [] if n in (15, 20) else [(16 + 7 * n, 60, 28, 140)], 38, delay=5)
    scenes = seen([with_figure(ROOM, 30 + 7 * n) for n in range(38)], runs)
    assert numbers(scenes) == {1}
    assert all(abs(middle(scene.percepts[0]) - 30 - 70 * scene.stamp) < 10 for scene in scenes[8:])


def test_only_people_are_actors_and_one_false_alarm_is_nobody():
    runs = detector(lambda n: [(10, 20, 40, 100)] if n == 10 else [], 30)
    assert not numbers(seen(acting("jumping jacks"), runs))


def test_motion_takes_over_from_a_silent_detector_with_a_warning():
    runs = detector(lambda _: [STANDING], 15) | {55: (Detections(5.5, (Detection(STANDING, 0.8),)),)}
    scenes = seen(acting("squat", frames=60), runs)
    assert [scenes[n].problems for n in (25, 40, 56)] == [(), (SILENT,), ()]
    assert all([percept.track for percept in scene.percepts] == [1] for scene in scenes[6:])


@pytest.mark.parametrize("taught_with_boxes", [True, False])
def test_what_is_taught_with_boxes_is_known_without_them_and_the_reverse(taught_with_boxes):
    def scenes(action, boxed):
        runs = detector(lambda n: actor_boxes([Actor(action)], n / 10, SIZE), 40) if boxed else None
        return seen(acting(action, frames=40), runs)

    recognizer, actions = ActionRecognizer(), ("squat", "bow", "wave")
    for action in actions:
        for scene in scenes(action, taught_with_boxes):
            recognizer.step_scene(scene, action)
    for action in actions:
        windows = [recognizer.step_scene(scene, learn=False) for scene in scenes(action, not taught_with_boxes)]
        assert share(action, filter(None, windows)) > 0.8


def test_on_a_drive_someone_who_stands_is_not_moving():
    wall = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (240, 500), np.uint8), (0, 0), 2)
    wall = cv2.normalize(wall, None, 60, 250, cv2.NORM_MINMAX)
    pictures = [
        with_figure(np.vstack([wall[:150, n:][:, :320], wall[150:, 3 * n :][:, :320]]), 220 - 3 * n) for n in range(40)
    ]
    scenes = seen(pictures, detector(lambda n: [(206 - 3 * n, 60, 28, 140)], 40, delay=3))[15:]
    assert numbers(scenes) == {1}
    assert all(abs(middle(scene.percepts[0]) - 220 + 30 * scene.stamp) < 8 for scene in scenes)
    assert np.mean([scene.percepts[0].moving for scene in scenes]) < 0.2


def test_past_the_limit_the_largest_are_kept():
    crowd = [(32 * n, 100, 20, 40 + 8 * n) for n in range(10)]
    last = seen([ROOM] * 12, detector(lambda _: crowd, 12))[-1]
    assert sorted(percept.roi[3] for percept in last.percepts) == [box[3] for box in crowd[-MAX_TRACKS:]]
    assert last.problems == (CROWDED,)


@pytest.mark.parametrize(
    ("boxes", "shift", "cause"),
    [
        ([(math.nan, 0, 50, 100)], 0, "NaN"),
        ([(900, 40, 60, 180)], 0, "outside the picture"),
        ([(0.4, 0.2, 0.2, 0.7)], 0, "not in shares"),
        ([STANDING] * 3000, 0, "more than 100"),
        ([STANDING], 1.7e9, "stamps"),
    ],
)
def test_bad_boxes_are_skipped_and_counted_under_one_cause(boxes, shift, cause):
    people = tuple(Detection(box, 0.8) for box in boxes)
    scenes = seen(acting("jumping jacks", frames=15), {n: (Detections(n / 10 + shift, people),) for n in (0, 5, 10)})
    [problem] = {problem for scene in scenes for problem in scene.problems}
    assert cause in problem
    assert scenes[-1].skipped_boxes == 3 * len(boxes)
    assert scenes[-1].percepts[0].moving


NUMBERS = st.floats(-400, 400) | st.floats()
RUNS = st.builds(
    Detections,
    st.floats(-1, 2) | st.floats(),
    st.lists(
        st.builds(Detection, st.tuples(NUMBERS, NUMBERS, NUMBERS, NUMBERS), NUMBERS, st.sampled_from(["", "a"])),
        max_size=4,
    ).map(tuple),
)


@given(st.dictionaries(st.integers(0, 7), st.lists(RUNS, max_size=2).map(tuple)))
def test_any_boxes_give_distinct_tracks_with_finite_cells(runs):
    for scene in seen(acting("jumping jacks", frames=8), runs):
        assert len(numbers([scene])) == len(scene.percepts) <= MAX_TRACKS
        assert all(np.isfinite(percept.cells).all() for percept in scene.percepts if percept.attended)
