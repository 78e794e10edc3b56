from concurrent.futures import ThreadPoolExecutor

import pytest
from acting import acting, frames_of, grainy, picture, results, share, teach
from hypothesis import given
from hypothesis import strategies as st

from gwr_ros import ActionRecognizer
from gwr_ros.errors import InputError
from gwr_ros.labels import clean_label, label_key
from gwr_ros.sources.synthetic import EMPTY
from gwr_ros.teaching.label_guard import LabelGuard
from gwr_ros.teaching.schedule import LabelSchedule


def test_a_label_is_trimmed_compared_without_case_and_shown_as_first_spelt():
    recognizer = teach(teach(ActionRecognizer(), acting("wave"), " Grüße "), acting("wave"), "GRÜSSE")
    assert recognizer.labels == {"Grüße": pytest.approx(5.4, abs=0.6)}


@given(
    st.text(
        st.characters(categories=["L", "N", "P", "S", "Zs"], exclude_characters="\u115f\u1160\u2800\u3164\uffa0"),
        max_size=50,
    )
)
def test_any_text_is_a_label_or_empty(text):
    label = clean_label(f" {text}\n")
    assert label == (text.strip() or None)
    assert label is None or label_key(label) == label_key(text)


@pytest.mark.parametrize("invisible", ["\u200b", "\ufeff \u2060", "\u3164", "\u200d\ufe0f", "\x08"])
def test_invisible_characters_are_no_name(invisible):
    assert clean_label(invisible) is None


def test_invisible_characters_around_a_name_do_not_make_it_another():
    assert clean_label("\ufeffwave\u200b") == "wave"


def test_a_label_expires_while_the_camera_is_down():
    schedule = LabelSchedule()
    schedule.set_label("wave", now=100)
    assert schedule.label_at(0.0, now=102) == "wave"
    assert schedule.label_at(0.1, now=3700) is None
    schedule.set_label("wave", now=4000)
    assert schedule.label_at(0.2, now=7600) is None


@pytest.mark.parametrize("label", ["x" * 201, "a\0b", 3])
def test_a_bad_label_is_refused(label):
    with pytest.raises(InputError, match="label"):
        ActionRecognizer().learn_one(picture("wave"), label)


def test_a_label_never_attaches_to_an_empty_room():
    assert teach(ActionRecognizer(), grainy([picture(EMPTY)] * 20), "wave").labels == {}


def test_a_span_teaches_what_was_seen_half_a_minute_ago_once():
    recognizer = teach(ActionRecognizer(), acting("wave") + [picture(EMPTY)] * 290, None, start=100)
    assert recognizer.teach_span("wave", 100, 102.9) > 24
    assert recognizer.teach_span("Wave", 100, 102.9) == 0
    assert share("wave", results(recognizer, acting("wave", "tall"))) > 0.8


def test_a_span_cannot_reach_back_past_a_loop_in_time():
    recognizer = teach(ActionRecognizer(), acting("wave"), None, start=10)
    teach(recognizer, acting("squat", frames=5), None, start=10)
    assert recognizer.teach_span("squat", 10, 13) <= 4


@pytest.mark.parametrize("span", [("", 0, 1), ("wave", 2, 1), ("wave", float("nan"), 1)])
def test_a_bad_span_is_refused(span):
    with pytest.raises(InputError, match="span"):
        ActionRecognizer().teach_span(*span)


def admitted(labels):
    guard = LabelGuard()
    return "".join(
        labels[frame] for index, label in enumerate(labels) for frame in guard.admit(label.strip() or None, index)
    )


@pytest.mark.parametrize(
    ("given_labels", "taught"),
    [("aaabaacaa", "aaaaaaa"), ("aaaaaabbb", "aaaaaabbb"), ("a" + 10 * " " + "b", "ab"), ("aaaa bba", "aaaaa")],
)
def test_a_flicker_is_dropped_and_a_change_loses_nothing(given_labels, taught):
    assert admitted(given_labels) == taught


def test_a_worker_may_teach_save_and_forget_while_frames_arrive():
    recognizer = teach(ActionRecognizer(deferred=True), acting("squat"), None)

    def work():
        for _ in range(5):
            recognizer.forget("squat")
            recognizer.teach_span("squat", 0, 3)
            recognizer.consolidate()
            ActionRecognizer.from_state(recognizer.state())

    with ThreadPoolExecutor(1) as worker:
        done = worker.submit(work)
        for frame in frames_of(acting("wave") * 3, start=3.0):
            recognizer.step(frame, "wave")
        done.result()
    recognizer.end_lesson()
    recognizer.settle()
    assert recognizer.labels["squat"] == pytest.approx(2.7, abs=0.3)
    for action in ("wave", "squat"):
        assert share(action, results(recognizer, acting(action, "tall"))[-10:]) == 1
