"""What a model makes of actions that nobody labels."""

from functools import partial

import lesson_scenes
import pytest
from lesson_scenes import ACTIONS, give, later, published, scenes, show, usual

from gwr_ros import ActionRecognizer
from gwr_ros.errors import InputError
from gwr_ros.sources.synthetic import EMPTY
from gwr_ros.storage.model import StoredRecognizer, load_recognizer

taught = partial(lesson_scenes.taught, watching=True)
CROWD = ("average", "stocky", "slight")


def watch(recognizer, actions, builds=CROWD):
    for build in builds:
        for action in actions:
            show(recognizer, scenes(action, build), source=f"{action}/{build}")
    recognizer.reset_context()
    return recognizer


def self_taught(recognizer):
    return [lesson for lesson in recognizer.lessons() if lesson.teacher == "self"]


def shown(lessons):
    return {lesson.source.partition("/")[0] for lesson in lessons}


@pytest.fixture(scope="module")
def state():
    recognizer = watch(taught(), (*ACTIONS, "bow", "walk"))
    recognizer.reflect()
    return recognizer.state()


@pytest.fixture
def recognizer(state):
    return ActionRecognizer.from_state(state)


def test_it_names_what_it_is_sure_of_and_that_does_not_count_as_taught(recognizer):
    assert {lesson.label for lesson in self_taught(recognizer)} == set(ACTIONS)
    assert all(shown([lesson]) == {lesson.label} for lesson in self_taught(recognizer))
    assert recognizer.labels == taught().labels


def test_nothing_is_named_that_was_not_named_before_watching(recognizer):
    actions = (*ACTIONS, "bow", "punch", "walk")
    pairs = list(zip(published(taught(), actions), published(recognizer, actions), strict=True))
    assert not any(after and not before for before, after in pairs)
    assert [usual(recognizer, action) for action in ACTIONS] == list(ACTIONS)


def test_what_it_taught_itself_goes_with_the_lessons_that_it_rests_on(recognizer):
    give(recognizer, "wave", build="tall")
    recognizer.unteach(recognizer.lessons("wave")[0].id)
    recognizer.unteach(*(lesson.id for lesson in self_taught(recognizer) if lesson.label == "squat"))
    assert {lesson.label for lesson in self_taught(recognizer)} == {"jumping jacks"}


def test_everyday_movement_gives_way_at_once_when_it_is_taught(recognizer):
    give(recognizer, "bow")
    recognizer.settle()
    assert published(recognizer, ["bow"]) == published(taught((*ACTIONS, "bow")), ["bow"])


def test_it_reflects_by_itself_in_a_quiet_moment():
    recognizer = watch(taught(), ACTIONS, CROWD[1:])
    assert not self_taught(recognizer)
    show(recognizer, scenes(EMPTY, seconds=6))
    assert self_taught(recognizer)


@pytest.mark.parametrize("settings", [{"watching": False}, {"freeze": True}, {"max_watched_seconds": 0.0}])
def test_it_obeys_the_switches(settings):
    recognizer = watch(ActionRecognizer.from_state(taught().state(), **settings), ("wave", "bow"))
    recognizer.reflect()
    assert not self_taught(recognizer)
    assert bool(recognizer.questions()) == ("watching" in settings)


def test_without_pictures_it_still_asks():
    recognizer = watch(ActionRecognizer(store_pictures=False), ["bow"])
    assert [recognizer.preview(example.id) for example in recognizer.questions()[0].examples] == [[]] * 3


def test_it_stays_within_its_budget_and_keeps_the_latest():
    recognizer = watch(watch(ActionRecognizer(max_watched_seconds=9.0), ["bow"]), ["squat"])
    assert [shown(question.examples) for question in recognizer.questions()] == [{"squat"}]


def test_recurring_unknown_actions_become_questions_and_one_long_doing_does_not(recognizer):
    show(recognizer, later(scenes("punch", seconds=12), 100), source="punch/once")
    recognizer.reset_context()
    asked = {action: question.count for question in recognizer.questions() for action in shown(question.examples)}
    assert asked.keys() == {"bow", "walk"}
    assert asked["bow"] == 3


def question_about(recognizer, action):
    return next((one for one in recognizer.questions() if action in shown(one.examples)), None)


def test_an_answer_teaches_the_group_but_for_what_is_left_out(recognizer):
    question = question_about(recognizer, "bow")
    lessons = recognizer.answer(question.id, "bow", without=[question.examples[-1].id])
    assert [lesson.id for lesson in lessons] == [example.id for example in question.examples[:-1]]
    assert {lesson.teacher for lesson in recognizer.lessons("bow")} == {"person"}
    assert (usual(recognizer, "bow"), question_about(recognizer, "bow")) == ("bow", None)
    recognizer.reflect()
    assert question.examples[-1].id not in {lesson.id for lesson in recognizer.lessons("bow")}
    with pytest.raises(InputError, match="no question"):
        recognizer.answer(question.id, "bow")
    assert recognizer.unteach(last=True) == lessons


def test_an_ignored_action_is_not_asked_about_again(recognizer):
    recognizer.answer(question_about(recognizer, "bow").id, ignore=True)
    again = watch(ActionRecognizer.from_state(recognizer.state()), ["bow"], (*CROWD, "tall"))
    assert question_about(again, "bow") is None
    assert list(again.labels) == list(ACTIONS)


def test_forgetting_what_was_seen_takes_the_questions_along(recognizer):
    assert len(recognizer.forget_seen(lambda lesson: lesson.source.startswith("bow/"))) == 3
    assert question_about(recognizer, "bow") is None


def test_what_was_watched_is_saved_at_the_end_but_not_by_the_autosave(tmp_path):
    with StoredRecognizer(tmp_path) as stored:
        give(stored.recognizer, "wave")
        watch(stored.recognizer, ("wave", "bow")).reflect()
        stored.autosave.save()
        assert len(load_recognizer(tmp_path).lessons()) == 1
    reopened = load_recognizer(tmp_path)
    assert reopened.frames_learnt == 0
    assert reopened.lessons() == stored.recognizer.lessons()
    assert reopened.questions() == stored.recognizer.questions() != []
    assert published(reopened) == published(stored.recognizer)
