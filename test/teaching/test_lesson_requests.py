"""Who is taught, for how long, and what the teacher is told."""

from dataclasses import replace

import pytest
from lesson_scenes import give, later, scenes, scenes_of, show, taught, usual

from gwr_ros import ActionRecognizer
from gwr_ros.errors import InputError
from gwr_ros.pipeline import Pipeline
from gwr_ros.sources.synthetic import EMPTY, STAND, Actor
from gwr_ros.teaching.schedule import Span


def pair(left, right, seconds=4):
    actors = Actor(left, place=0.27, scale=0.85), Actor(right, "tall", place=0.73, scale=0.85)
    return scenes_of(*actors, seconds=seconds, boxes=True)


def test_a_request_takes_its_seconds_and_counts_from_its_first_frames():
    recognizer = ActionRecognizer()
    request = recognizer.teach("wave", 3)
    show(recognizer, scenes("wave", seconds=4)[:25])
    assert (request.report, request.problem, recognizer.result.label) == (None, "", "wave")
    assert request.seconds == pytest.approx(2.2, abs=0.3)
    show(recognizer, scenes("wave", seconds=4)[25:])
    (lesson,) = recognizer.lessons()
    assert (request.report.lesson, request.report.seconds) == (lesson.id, lesson.seconds)
    assert lesson.end == pytest.approx(2.9)
    assert recognizer.take_reports() == [request.report]


@pytest.mark.parametrize(
    ("stream", "options", "cause"),
    [
        (lambda: scenes(EMPTY), {}, "nobody is in view"),
        (lambda: scenes("wave"), {"track": 9}, "track 9 is not in view"),
        (lambda: scenes_of(Actor(STAND), boxes=True), {}, "posture"),
    ],
)
def test_a_request_says_why_nothing_was_learnt(stream, options, cause):
    recognizer = ActionRecognizer()
    request = recognizer.teach("wave", 2.5, **options)
    show(recognizer, stream()[:20])
    assert cause in request.problem
    show(recognizer, stream()[20:])
    assert cause in request.report.message
    assert (request.report.lesson, recognizer.labels) == (None, {})


def test_a_request_ends_where_a_video_starts_over():
    recognizer = ActionRecognizer()
    request = recognizer.teach("wave", 5)
    show(recognizer, [*scenes("wave"), *scenes("squat")])
    assert "started over" in request.report.message
    assert len(recognizer.lessons()) == 1
    assert usual(recognizer, "squat") is None


def test_a_cancelled_lesson_is_undone_and_a_second_one_refused_meanwhile():
    recognizer = taught(["squat"])
    request = recognizer.teach("wave", 5)
    show(recognizer, scenes("wave"))
    with pytest.raises(InputError, match="being given"):
        recognizer.teach("bow", 5)
    assert "wave" in recognizer.labels
    recognizer.cancel_lesson(request)
    assert (list(recognizer.labels), usual(recognizer, "wave")) == (["squat"], None)


def test_a_lesson_that_is_known_under_another_name_gets_a_warning():
    recognizer = taught()
    recognizer.take_reports()
    give(recognizer, "wave", "hello", "tall")
    give(recognizer, "bow")
    give(recognizer, "squat", build="tall")
    assert [one.remark for one in recognizer.take_reports()] == ["warning: this is already known as 'wave'", "", ""]


def test_what_was_seen_with_learning_off_cannot_be_taught():
    pipeline = Pipeline(ActionRecognizer(), learn=False)
    request = pipeline.recognizer.teach("wave", 2)
    for scene in scenes("wave"):
        pipeline.step_scene(scene)
    assert "learning is off" in request.report.message
    assert "learning is off" in pipeline.teach_span(Span("wave", 0, 3)).message
    pipeline.learning = True
    assert pipeline.teach_span(Span("wave", 0, 3)).lesson is None


def test_what_was_only_predicted_can_be_taught_afterwards():
    assert show(ActionRecognizer(), scenes("wave"), learn=False).teach_span("wave", 0, 3) > 24


def test_a_label_goes_on_through_gaps_of_a_second_and_ends_after():
    recognizer = ActionRecognizer()
    for index, scene in enumerate(scenes("wave", seconds=6)):
        recognizer.step_scene(scene, "wave" if index % 4 and not 20 < index < 35 else None)
    assert len(recognizer.lessons()) == 2


def test_the_named_track_is_taught_and_the_bystander_is_not():
    stream, recognizer = pair("wave", "jumping jacks"), ActionRecognizer()
    waver = min(stream[-1].percepts, key=lambda one: one.roi[0]).track
    recognizer.teach("wave", 4, track=waver)
    show(recognizer, stream[:-1])
    assert recognizer.result.track == waver
    show(recognizer, stream[-1:])
    assert {actor.track == waver: actor.label for actor in recognizer.actors} == {True: "wave", False: None}
    assert usual(recognizer, "jumping jacks") is None


def test_a_bystander_does_not_inherit_the_lesson_when_the_teacher_leaves():
    stream = pair("wave", "jumping jacks")
    teacher = min(stream[-1].percepts, key=lambda one: one.roi[0]).track
    first = [replace(one, percepts=tuple(sorted(one.percepts, key=lambda p: p.track != teacher))) for one in stream]
    alone = [replace(one, percepts=tuple(p for p in one.percepts if p.track != teacher)) for one in stream[1:]]
    recognizer = show(ActionRecognizer(), first + later(alone, 3.9), "wave")
    assert [lesson.track for lesson in recognizer.lessons()] == [teacher]


def test_a_lesson_follows_the_main_actor_until_one_has_acted_for_a_second():
    stream = pair("wave", "jumping jacks")
    teacher = min(stream[-1].percepts, key=lambda one: one.roi[0]).track
    reordered = [
        replace(one, percepts=tuple(sorted(one.percepts, key=lambda p: (p.track == teacher) == (index < 6))))
        for index, one in enumerate(stream)
    ]
    recognizer = show(ActionRecognizer(), reordered, "wave")
    (lesson,) = recognizer.lessons()
    assert (lesson.track, lesson.start) == (teacher, pytest.approx(0.2, abs=0.2))
    assert usual(recognizer, "jumping jacks") is None
