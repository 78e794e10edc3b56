"""The `teach` action, and the services that list and change lessons and questions."""

import pytest

pytest.importorskip("rclpy")

from action_msgs.msg import GoalStatus
from node_clips import Stage
from ros_harness import wait_for
from std_srvs.srv import SetBool, Trigger

from gwr_ros.nodes.messages import time_message
from gwr_ros.sources.synthetic import EMPTY
from gwr_ros.srv import Answer, EditLessons, ListLessons, ListQuestions, TeachSpan
from gwr_ros.storage.model import load_recognizer


def on_disk(ros):
    lessons = load_recognizer(ros.home / "gwr_ros", lessons_only=True).lessons()
    return {lesson.id: lesson.label for lesson in lessons if lesson.teacher == "person"}


def test_a_goal_is_answered_once_on_disk_and_cancelling_undoes_it(ros):
    nodes, stage = ros.run(max_age=60), Stage(ros)
    goal = ros.teach(label="wave", seconds=3.0)
    second = ros.teach(label="squat")
    assert (second.status, second.result().lesson) == (GoalStatus.STATUS_ABORTED, "")
    assert "'wave' is being given" in second.result().message
    stage.show("wave", 35)
    taught = goal.result()
    assert on_disk(ros) == {taught.lesson: "wave"}
    assert (goal.status, taught.seconds) == (GoalStatus.STATUS_SUCCEEDED, pytest.approx(2.5, abs=0.55))
    wait_for(lambda: taught.message in nodes.log, "the lesson's report")

    def half_taught(label):
        goal = ros.teach(label=label, seconds=60.0)
        stage.show("squat", 30)
        wait_for(lambda: goal.feedback[-1].seconds > 1, "feedback")
        return goal

    goal = half_taught("bow")
    assert ros.call(Trigger, "save").success
    assert "bow" in on_disk(ros).values()
    goal.handle.cancel_goal_async()
    assert (goal.status, goal.result().lesson) == (GoalStatus.STATUS_CANCELED, "")
    assert on_disk(ros) == {taught.lesson: "wave"}

    goal = half_taught("squat")
    assert ros.call(Trigger, "finish_lesson").success
    finished, goal = goal, half_taught("crouch")  # without waiting for the first to be saved
    assert finished.result().lesson in on_disk(ros)
    nodes.stop()
    assert "stopped" in goal.result().message
    assert on_disk(ros)[goal.result().lesson] == "crouch"


def test_a_goal_that_teaches_nothing_says_why(ros):
    nodes, stage = ros.run(max_age=60), Stage(ros)

    def reason(goal):
        assert (goal.status, goal.result().lesson, goal.result().seconds) == (GoalStatus.STATUS_ABORTED, "", 0)
        return goal.result().message

    goal = ros.teach(label="wave", seconds=1.5)
    stage.show(EMPTY, 20)
    assert "nobody is in view" in reason(goal)
    goal = ros.teach(label="wave")
    assert "no image" in reason(goal)
    assert "no image" in goal.feedback[-1].problem
    assert "needs a label" in reason(ros.teach(label="\u200b"))
    for seconds in (-1.0, float("nan"), 1e9):
        assert "a lesson lasts" in reason(ros.teach(label="wave", seconds=seconds))

    for switch, cause in [
        (lambda off: ros.call(SetBool, "set_learning", data=not off), "learning is off"),
        (lambda off: ros.set_parameter("freeze", off), "frozen"),
    ]:
        goal = ros.teach(label="wave")
        switch(True)
        assert cause in reason(goal)
        assert cause in reason(ros.teach(label="wave"))
        switch(False)
    nodes.stop()
    assert not on_disk(ros)


def test_lessons_are_listed_renamed_and_removed_and_bad_edits_change_nothing(ros, tmp_path):
    ros.run(max_age=60)
    stage = Stage(ros)

    def name_afterwards(action):
        stage.show(action)
        span = {"start": time_message(stage.start), "end": time_message(stage.end)}
        return ros.call(TeachSpan, "teach_span", label=action, **span).lesson

    wave, squat = name_afterwards("wave"), name_afterwards("squat")
    assert on_disk(ros) == {wave: "wave", squat: "squat"}
    (listed,) = ros.call(ListLessons, "list_lessons", label="SQUAT", previews=True).lessons
    assert (listed.id, listed.source, listed.teacher, listed.has_pictures) == (squat, "squat", "person", True)
    assert len(listed.preview) > 10
    assert bytes(listed.preview[0].data[:2]) == b"\xff\xd8"

    for fields, cause in [
        ({"operation": "undo"}, "unteach, relabel, merge or rebuild"),
        ({"operation": "unteach"}, "say which"),
        ({"operation": "unteach", "last": True, "label": "wave"}, "say which"),
        ({"operation": "unteach", "lessons": [wave, "missing"]}, "missing"),
        ({"operation": "relabel", "lessons": [wave, "missing"], "new_label": "x"}, "missing"),
        ({"operation": "relabel", "label": "wave"}, "needs a label"),
        ({"operation": "merge", "models": [str(tmp_path / "none")]}, "no model in"),
    ]:
        answer = ros.call(EditLessons, "edit_lessons", **fields)
        assert not answer.success
        assert cause in answer.message
    assert not ros.call(TeachSpan, "teach_span", label="long ago", end=time_message(5)).success
    assert ros.call(EditLessons, "edit_lessons", operation="rebuild").success
    assert on_disk(ros) == {wave: "wave", squat: "squat"}

    assert ros.call(EditLessons, "edit_lessons", operation="relabel", lessons=[wave], new_label="hi").lessons == [wave]
    assert ros.call(EditLessons, "edit_lessons", operation="unteach", label="squat").lessons == [squat]
    assert on_disk(ros) == {wave: "hi"}
    assert [hypothesis.class_id for hypothesis in stage.show("wave")[-1].hypotheses] == ["hi"]


def test_a_recurring_action_is_asked_about_and_one_answer_teaches_it(ros):
    ros.run(max_age=60)
    stage = Stage(ros)
    stage.teach("wave")
    for build in ("average", "tall", "average", "stocky"):
        stage.show("squat", 40, build)
    stage.show(EMPTY, 12)

    question = wait_for(lambda: ros.call(ListQuestions, "list_questions", previews=True).questions, "a question")[0]
    assert question.count >= 3
    assert {example.source for example in question.examples} == {"squat"}
    assert question.examples[0].preview
    assert not ros.call(Answer, "answer", id=question.id).success
    answer = {"id": question.id, "label": "squat", "without": [question.examples[-1].id]}
    assert [ros.call(Answer, "answer", **answer).success for _ in range(2)] == [True, False]
    taught = {lesson for lesson, label in on_disk(ros).items() if label == "squat"}
    assert taught >= {example.id for example in question.examples[:-1]}
    assert stage.show("squat")[-1].hypotheses[0].class_id == "squat"
