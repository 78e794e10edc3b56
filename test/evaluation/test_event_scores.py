from dataclasses import replace

import pytest

from gwr_ros.evaluation.event_scores import Matching
from gwr_ros.evaluation.scores import ScoredClip, SeenEvent
from gwr_ros.evaluation.staging import Staging
from gwr_ros.evaluation.streams import movement, observe_timed, observe_untrimmed, observe_with_pauses
from gwr_ros.evaluation.takes import Occurrence, Take
from gwr_ros.sources import Clip
from gwr_ros.sources.synthetic import Actor, actors_clip


def figures(truths, events):
    take = Take(None, range(600), "", [Occurrence(Clip("", None, label), *times) for label, *times in truths])
    seen = [SeenEvent(label, start, end, start + 0.5, end + 1) for label, start, end in events]
    return Matching().add([take], [ScoredClip(None, [], seen)]).figures()


def gesture(**options):
    clip = actors_clip([Actor([("stand", 1), ("wave", 2), ("stand", 2)])], 5, size=(160, 120), **options)
    return replace(clip, label="wave")


def test_found_doubled_missed_and_false_are_told_apart():
    truths = [("wave", 1, 3), ("wave", 10, 14), ("bow", 20, 22), ("bow", 30, 32)]
    found = figures(truths, [("wave", 1.2, 3), ("wave", 10.2, 11), ("wave", 12, 14), ("wave", 20, 22), ("bow", 40, 41)])
    assert (found["found as exactly one event, %"], found["doubled, %"], found["missed, %"]) == (25, 25, 50)
    assert found["false events an hour"] == pytest.approx(120)
    assert (found["median delay to began, s"], found["median delay to ended, s"]) == pytest.approx((0.7, 1))


def test_one_long_event_does_not_find_two_actions():
    assert figures([("wave", 1, 3), ("wave", 5, 7)], [("wave", 1, 7)])["missed, %"] == 50


def test_the_true_time_is_that_of_the_movement_and_not_of_the_clip():
    assert movement(list(gesture().frames())) == pytest.approx((10, 33), abs=4)


def test_a_stream_is_unbroken_and_the_actor_moves_only_at_the_true_times():
    stream = observe_with_pauses([gesture(), gesture()], Staging())
    assert [scene.restart for scene in stream.steps] == [True] + [False] * (len(stream.steps) - 1)
    moving = [scene.stamp for scene in stream.steps if any(percept.moving for percept in scene.percepts)]
    during = [[stamp for stamp in moving if one.start - 0.3 <= stamp <= one.end + 0.8] for one in stream.occurrences]
    assert min(map(len, during)) > 15
    assert sum(map(len, during)) == len(moving)


def test_a_detector_goes_on_through_the_pauses():
    lesson = observe_untrimmed(gesture(detect_every=5), Staging())
    assert lesson.seconds == pytest.approx(10.5)
    assert all(len(scene.percepts) == 1 and not scene.problems for scene in lesson.steps[10:])


def test_timed_spans_are_played_with_all_that_lies_around_them():
    take = observe_timed([replace(gesture(), start=1.0, end=3.0)], Staging())
    assert (take.seconds, *take.occurrences[0][1:]) == pytest.approx((5, 1, 3))
