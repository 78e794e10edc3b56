import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gwr_ros import ActionRecognizer
from gwr_ros.pipeline import Pipeline
from gwr_ros.recognition.events import EventDetector
from gwr_ros.recognition.results import Hypothesis, Result
from gwr_ros.sources.synthetic import STAND, Actor, actors_clip


def frames(script, build="average"):
    return actors_clip([Actor(script, build)], sum(seconds for _, seconds in script), size=(320, 240)).frames()


def shown(script, label, recognizer=None, **how):
    recognizer = recognizer or ActionRecognizer()
    for frame in frames(script):
        recognizer.step(frame, label, **how)
    recognizer.reset_context()
    return recognizer


def events_in(recognizer, script, build="tall"):
    """Each event, with the time at which it was said to have ended."""
    recognizer.take_events()
    ended = []
    for frame in frames(script, build):
        recognizer.step(frame, learn=False)
        ended += [(event, frame.stamp) for event in recognizer.take_events() if event.phase == "ended"]
    Pipeline(recognizer).finish()
    return ended


@pytest.fixture(scope="module")
def waving():
    return shown([(STAND, 2.5), ("wave", 3), (STAND, 3)], "wave")


def test_standing_about_is_no_part_of_a_lesson(waving):
    [lesson] = waving.lessons()
    assert (lesson.start, lesson.end) == pytest.approx((2.6, 5.9), abs=0.3)


def test_a_long_wave_is_one_event_that_begins_early_and_ends_soon(waving):
    [(event, closed)] = events_in(waving, [(STAND, 1), ("wave", 7), (STAND, 2)])
    assert event.label == "wave"
    assert event.start == pytest.approx(1, abs=0.3)
    assert event.announced <= 1.8
    assert closed <= 9.4


@pytest.mark.parametrize("action", ["walk", "squat", "bow", "punch", "jumping jacks"])
def test_one_gesture_is_told_from_all_else_that_people_do(waving, action):
    assert events_in(waving, [(STAND, 0.5), (action, 3.5), (STAND, 1.5)]) == []


def result(frame, label, novelty):
    named = label if novelty <= 0.5 else None
    state = "recognized" if named else "unknown"
    return Result(0, frame / 10, state, named, 1.0, novelty, (Hypothesis(label, 1.0),), track=1)


def detect(runs):
    detector, stream = EventDetector(itertools.count()), [run[1:] for run in runs for _ in range(run[0])]
    steps = [detector.step(result(n, label, novelty), moving, 0.5) for n, (label, novelty, moving) in enumerate(stream)]
    return [*itertools.chain(*steps), *detector.finish()]


def test_a_flicker_makes_no_event_and_a_moment_of_doubt_no_second_one():
    assert detect([(1, "a", 0.0, True), (9, "a", 0.99, True)] * 5) == []
    assert len(detect([(10, "a", 0.1, True), (5, "b", 0.99, True), (10, "a", 0.1, True)])) == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 15), st.sampled_from("ab"), st.floats(0, 1), st.booleans()), max_size=12))
def test_every_event_begins_once_and_ends_once_before_the_next(runs):
    events = detect(runs)
    assert [event.phase for event in events] == ["began", "ended"] * (len(events) // 2)
    assert [event.id for event in events[::2]] == [event.id for event in events[1::2]]
    times = [time for event in events[1::2] for time in (event.start, event.announced, event.end)]
    assert times == sorted(times)
