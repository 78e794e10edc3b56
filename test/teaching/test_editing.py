"""After an edit, a model publishes what one that was taught rightly from the start does."""

import time
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lesson_scenes import ACTIONS, agreement, give, later, published, scenes, show, taught, usual

from gwr_ros import ActionRecognizer
from gwr_ros.errors import InputError
from gwr_ros.recognition.features import FeatureFrame, FeatureRecognizer
from gwr_ros.vision import patches


@pytest.fixture(scope="module")
def right():
    return taught()


def test_lessons_are_listed_oldest_first_with_what_they_taught(right):
    lessons = right.lessons()
    assert [(lesson.label, lesson.source, lesson.teacher) for lesson in lessons] == [
        (action, f"{action} average", "person") for action in ACTIONS
    ]
    assert all(0 <= lesson.start < lesson.end <= 2.9 and 2 < lesson.seconds <= 3 for lesson in lessons)
    assert len({lesson.id for lesson in [*lessons, *taught(ACTIONS[:1]).lessons()]}) == 4
    assert right.lessons(" WAVE") == lessons[:1]
    assert right.preview(lessons[0].id)[0].startswith(b"\xff\xd8")


def test_a_rebuild_gives_what_online_teaching_gave(right):
    rebuilt = taught()
    rebuilt.rebuild()
    assert agreement(rebuilt, right) >= 0.95


@pytest.mark.parametrize("by_id", [True, False])
def test_an_undone_lesson_is_as_if_never_given(right, by_id):
    recognizer = taught()
    wrong = give(recognizer, "bow", "wave")
    assert usual(recognizer, "bow", "average") == "wave"
    assert (recognizer.unteach(wrong.id) if by_id else recognizer.unteach(last=True)) == [wrong]
    assert agreement(recognizer, right) >= 0.95


def test_an_undo_takes_effect_before_the_rebuild_and_frames_pass_meanwhile(right):
    recognizer = ActionRecognizer.from_state(right.state(), deferred=True)
    recognizer.unteach(give(recognizer, "bow", "wave").id)
    assert recognizer.rebuilding
    for _ in range(3):  # no more work than one label takes, however many others there are
        for scene in scenes("squat"):
            recognizer.step_scene(scene, learn=False)
            recognizer.consolidate()
    assert usual(recognizer, "bow", "average") != "wave"
    recognizer.settle()
    assert not recognizer.rebuilding
    assert agreement(recognizer, right) >= 0.95


def test_a_lesson_or_a_label_moves_to_a_new_or_a_known_name(right):
    recognizer = taught(ACTIONS[:1])
    squat = give(recognizer, "squat", "wave")
    give(recognizer, "jumping jacks", "jaks")
    recognizer.relabel("squat", lesson=squat.id)
    recognizer.relabel("jumping jacks", label="JAKS")
    assert agreement(recognizer, right) >= 0.95
    recognizer.relabel("SQUAT", label="jumping jacks")
    recognizer.relabel("Wave", label="wave")
    assert list(recognizer.labels) == ["Wave", "squat"]
    assert usual(recognizer, "jumping jacks") == "squat"


def test_merging_adds_the_other_robots_lessons_once(right):
    recognizer, other = taught(ACTIONS[:1]), taught(ACTIONS[1:])
    assert recognizer.merge(other) == other.lessons()
    assert recognizer.merge(other) == recognizer.merge(recognizer) == []
    assert agreement(recognizer, right) >= 0.95


def test_a_merge_obeys_the_picture_switch(right):
    recognizer = ActionRecognizer(store_pictures=False)
    assert not any(lesson.has_pictures for lesson in recognizer.merge(right))
    assert agreement(recognizer, right) >= 0.9


@pytest.mark.parametrize("other", [FeatureRecognizer(), ActionRecognizer(preset="paper"), "a folder"])
def test_a_model_of_another_kind_is_not_merged(other):
    with pytest.raises(InputError, match="merge"):
        ActionRecognizer().merge(other)


def test_the_same_seconds_under_another_name_move_to_it():
    recognizer = show(taught(ACTIONS[1:]), later(scenes("wave", seconds=4), 10), "bow", "camera")
    assert recognizer.name_span("wave", 10, 14).remark == "these seconds were 'bow' before"
    assert "bow" not in recognizer.labels
    assert set(published(recognizer, ["wave"], "average")) == {"wave"}


def test_naming_the_middle_of_a_lesson_leaves_its_two_ends():
    recognizer = show(ActionRecognizer(), scenes("wave", seconds=6), "bow")
    recognizer.teach_span("wave", 2, 4)
    spans = sorted((lesson.start, lesson.end, lesson.label) for lesson in recognizer.lessons())
    assert [label for *_, label in spans] == ["bow", "wave", "bow"]
    assert spans[0][1] < spans[1][0] < spans[1][1] < spans[2][0]


def test_the_last_lesson_is_the_last_that_was_given_not_the_last_that_was_seen():
    recognizer = show(ActionRecognizer(), scenes("wave", seconds=6), "bow", "camera")
    show(recognizer, later(scenes("squat"), 10), "squat", "camera")
    recognizer.end_lesson()
    recognizer.teach_span("wave", 2, 4)
    assert [lesson.label for lesson in recognizer.unteach(last=True)] == ["wave"]


def test_a_file_learnt_again_moves_but_another_of_its_name_does_not():
    recognizer = ActionRecognizer()
    give(recognizer, "wave", "bow", source="clip.avi")
    give(recognizer, "squat", source="clip.avi")
    give(recognizer, "wave", source="clip.avi")
    assert list(recognizer.labels) == ["squat", "wave"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda one: one.unteach("nothing"), "no lesson 'nothing'"),
        (lambda one: one.unteach(one.lessons()[0].id, "nothing"), "no lesson 'nothing'"),
        (lambda one: one.unteach(), "which lessons"),
        (lambda one: one.relabel("bow", label="dance"), "'dance' is not a known label"),
        (lambda one: one.relabel("\u200b", label="wave"), "needs a label"),
        (lambda one: one.relabel("bow"), "what to relabel"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(right, edit, cause):
    before = right.lessons()
    with pytest.raises(InputError, match=cause):
        edit(right)
    assert right.lessons() == before


def test_a_frozen_model_stays_as_it_is_but_can_forget(right):
    recognizer = ActionRecognizer.from_state(right.state(), freeze=True)
    show(recognizer, scenes("bow"), "bow")
    for edit in (lambda: recognizer.unteach(last=True), lambda: recognizer.teach("bow", 3)):
        with pytest.raises(InputError, match="frozen"):
            edit()
    assert recognizer.lessons() == right.lessons()
    assert recognizer.forget("wave")


def test_at_the_budget_the_most_redundant_goes_and_never_a_labels_last():
    recognizer = ActionRecognizer(max_lesson_seconds=10)
    only = give(recognizer, "squat")
    unlike = give(recognizer, "bow", "wave")
    give(recognizer, "wave", source="first")
    again = give(recognizer, "wave", source="second")
    assert recognizer.lessons() == [only, unlike, again]
    give(recognizer, "jumping jacks")
    give(recognizer, "punch")
    assert list(recognizer.labels) == ["squat", "wave", "jumping jacks", "punch"]
    assert sum(lesson.frames for lesson in recognizer.lessons()) <= 100


def test_networks_of_other_constants_are_derived_again_from_the_pictures(right, monkeypatch):
    state = right.state()
    spoilt = {name: array * 0 if name.endswith("/descriptors") else array for name, array in state.items()}
    assert ActionRecognizer.from_state(spoilt).frames_learnt == 0
    monkeypatch.setattr(patches, "DESCRIPTOR_FINGERPRINT", "of a later front end")
    upgraded = ActionRecognizer.from_state(spoilt)
    assert upgraded.frames_learnt > 0
    assert [usual(upgraded, action) for action in ACTIONS] == list(ACTIONS)


def test_old_pictures_expire_and_what_they_taught_stays(right, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 3 * 86_400)
    assert all(one.has_pictures for one in ActionRecognizer.from_state(right.state(), picture_days=4).lessons())
    recognizer = ActionRecognizer.from_state(right.state(), picture_days=2)
    assert not any(one.has_pictures or recognizer.preview(one.id) for one in recognizer.lessons())
    assert agreement(recognizer, right) == 1


STEPS = st.tuples(st.sampled_from(["teach", "undo", "rename", "forget", "work", "reload"]), st.sampled_from("abc"))


@settings(max_examples=25)
@given(st.lists(STEPS, max_size=10))
def test_whatever_is_done_in_any_order_the_networks_end_up_knowing_the_lessons_labels(steps):
    recognizer, expected = FeatureRecognizer(deferred=True), []
    for number, (verb, label) in enumerate(steps):
        if verb == "teach":
            frames = [FeatureFrame(index / 10, [index % 3, ord(label)]) for index in range(5)]
            for frame in [replace(frames[0], restart=True), *frames[1:]]:
                recognizer.step(frame, label, source=str(number))
            expected.append(label)
        elif verb == "undo" and expected:
            assert recognizer.unteach(last=True)[0].label == expected.pop()
        elif verb == "rename" and expected:
            recognizer.relabel(label, label=expected[0])
            expected = [label if one == expected[0] else one for one in expected]
        elif verb == "forget":
            assert recognizer.forget(label) == (label in expected)
            expected = [one for one in expected if one != label]
        elif verb == "reload":
            recognizer = FeatureRecognizer.from_state(recognizer.state(), deferred=True)
        else:
            for _ in range(ord(label) - 95):
                recognizer.consolidate()
        assert [lesson.label for lesson in recognizer.lessons()] == expected
    recognizer.end_lesson()
    recognizer.settle()
    assert set(recognizer.hierarchy.vocabulary.names) - {""} == set(expected)
