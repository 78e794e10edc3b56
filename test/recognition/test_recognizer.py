import numpy as np
import pytest
from acting import acting, frames_of, grainy, mirrored, picture, results, shaken, share, teach

from gwr_ros import ActionRecognizer, GammaGWR
from gwr_ros.errors import InputError, ModelError
from gwr_ros.sources.synthetic import ACTIONS, EMPTY

TAUGHT = ("wave", "jumping jacks", "squat")


def taught(actions=TAUGHT, **settings):
    recognizer = ActionRecognizer(**settings)
    for action in actions:
        teach(recognizer, acting(action), action)
    return recognizer


@pytest.fixture(scope="module")
def state():
    return taught().state()


@pytest.fixture
def recognizer(state):
    return ActionRecognizer.from_state(state)


def novelties(recognizer, action):
    return [window.novelty for window in results(recognizer, acting(action, "tall"))]


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[name], other[name]) for name in one)


@pytest.mark.parametrize("action", TAUGHT)
@pytest.mark.parametrize("view", [list, mirrored, shaken])
def test_an_action_is_recognised_on_another_actor(recognizer, action, view):
    assert share(action, results(recognizer, view(acting(action, "tall")))) > 0.8


@pytest.mark.parametrize("actions", [TAUGHT[:1], TAUGHT])
@pytest.mark.parametrize("action", ["walk", "bow"])
def test_an_untaught_action_is_unknown(actions, action):
    windows = results(taught(actions), acting(action, "tall"))
    assert {(window.state, window.label) for window in windows} == {("unknown", None)}


def test_an_empty_room_is_idle_and_still_has_hypotheses(recognizer):
    windows = results(recognizer, grainy([picture(EMPTY)] * 20))
    assert [window.state for window in windows] == ["idle"] * 11
    assert sorted(hypothesis.label for hypothesis in windows[0].hypotheses) == sorted(TAUGHT)


def test_a_window_spans_ten_frames_and_ranks_its_hypotheses(recognizer):
    first = results(recognizer, acting("wave"))[0]
    scores = [hypothesis.score for hypothesis in first.hypotheses]
    assert (first.start, first.end) == pytest.approx((0, 0.9))
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1)
    assert first.confidence == scores[0]


def test_stride_thins_the_windows(state):
    windows = results(ActionRecognizer.from_state(state, stride=5), acting("wave"))
    assert [window.end for window in windows] == pytest.approx([0.9, 1.4, 1.9, 2.4, 2.9])


def test_a_change_of_action_is_followed_without_a_cut(recognizer):
    windows = results(recognizer, acting("jumping jacks", "tall") + acting("squat", "tall", 40))
    assert share("jumping jacks", windows[:21]) == 1
    assert share("squat", windows[-20:]) == 1


def test_mirror_images_can_be_two_labels():
    recognizer = teach(teach(ActionRecognizer(), acting("punch"), "right"), mirrored(acting("punch", start=3)), "left")
    assert share("right", results(recognizer, acting("punch", "tall"))) > 0.8
    assert share("left", results(recognizer, mirrored(acting("punch", "tall")))) > 0.8


def held(action, frames, build="average"):
    moves = acting(action, build, frames)
    return grainy(moves + [moves[-1]] * 40)


def test_a_held_posture_can_be_taught(recognizer):
    for frame in frames_of(held("bow", 12)):
        recognizer.step(frame, "bowed", posture=True)
    assert share("bowed", results(recognizer, held("bow", 12, "tall"))[-15:]) == 1
    assert {window.state for window in results(recognizer, held("jumping jacks", 21, "tall"))[-15:]} == {"idle"}


def test_a_rest_within_a_lesson_does_not_make_resting_that_action():
    lesson = held("jumping jacks", 31)
    recognizer = teach(ActionRecognizer(), lesson[:45], "jacks")
    assert {window.state for window in results(recognizer, lesson)[-25:]} == {"idle"}


def test_images_may_come_at_any_rate():
    recognizer = ActionRecognizer()
    for index in range(90):
        recognizer.learn_one(picture("wave", index / 30), "Wave", stamp=index / 30)
    recognizer.reset_context()
    answers = [recognizer.predict_one(image) for image in acting("wave", "tall")]
    assert recognizer.labels["Wave"] == pytest.approx(3, abs=0.2)
    assert answers[:9] == [None] * 9
    assert answers[-1] == "Wave"


def test_recognising_changes_nothing(recognizer, state):
    results(recognizer, acting("walk"))
    assert same(recognizer.state(), state)


def test_a_restored_recognizer_continues_as_an_unbroken_one(recognizer):
    restored, unbroken = teach(recognizer, acting("bow"), "bow"), taught((*TAUGHT, "bow"))
    for action in ("bow", "walk"):
        assert novelties(restored, action) == pytest.approx(novelties(unbroken, action), abs=1e-3)


def test_a_rebuild_gives_what_online_teaching_gave_in_whatever_order():
    online, rebuilt = taught(), taught(TAUGHT[::-1])
    rebuilt.rebuild()
    for action in ("wave", "bow"):
        assert novelties(online, action) == pytest.approx(novelties(rebuilt, action), abs=1e-3)


def test_a_lesson_counts_from_its_first_frames():
    recognizer = ActionRecognizer()
    answers = [recognizer.learn_one(image, "wave") for image in acting("wave", frames=12)]
    assert answers[-3:] == ["wave"] * 3


def test_everyday_movement_gives_way_to_a_lesson_like_it():
    assert share("walk", results(taught(["walk"]), acting("walk", "tall"))) > 0.8


def test_a_full_network_learns_a_new_label_and_keeps_the_old():
    recognizer = taught(ACTIONS, g2_neurons=32, sts_neurons=16)
    assert (recognizer.layer_sizes["g2"], recognizer.layer_sizes["sts"]) == (32, 16)
    for action in ACTIONS:
        assert results(recognizer, acting(action, "tall"))[-1].hypotheses[0].label == action


def test_broken_pictures_cannot_poison_a_model(recognizer):
    before = results(recognizer, acting("wave", "tall"))
    noise = np.random.default_rng(0).integers(0, 256, (40, 240, 320), np.uint8)
    for pictures in (noise, noise * 0, [noise[0]] * 40):
        teach(recognizer, pictures, "wave")
    assert [one.label for one in results(recognizer, acting("wave", "tall"))] == [one.label for one in before]


def test_a_forgotten_label_is_gone_and_can_be_taught_anew(recognizer):
    assert recognizer.forget(" WAVE")
    assert not recognizer.forget("wave")
    assert all(one.label != "wave" for window in results(recognizer, acting("wave")) for one in window.hypotheses)
    teach(recognizer, acting("bow"), "wave")
    assert share("wave", results(recognizer, acting("bow", "tall"))) > 0.8
    assert share("squat", results(recognizer, acting("squat", "tall"))) > 0.8


def test_one_label_too_many_is_refused_and_harms_nothing():
    recognizer = ActionRecognizer(g2_neurons=16, sts_neurons=8)
    for number in range(8):
        teach(recognizer, acting("wave", frames=8, start=number), str(number), start=10 * number)
    with pytest.raises(InputError, match="at most 8 labels"):
        teach(recognizer, acting("squat"), "squat")
    recognizer.forget("0")
    teach(recognizer, acting("squat"), "squat")
    assert results(recognizer, acting("squat"))[-1].hypotheses[0].label == "squat"


def test_a_deferred_recognizer_leaves_slow_work_to_its_caller():
    recognizer = taught(deferred=True)
    assert recognizer.consolidation_due
    assert share("squat", results(recognizer, acting("squat", "tall"))) > 0.8
    recognizer.settle()
    assert not recognizer.consolidation_due


def test_bad_settings_are_refused_by_name(state):
    with pytest.raises(InputError, match="stride must be between"):
        ActionRecognizer(stride=0)
    with pytest.raises(InputError, match="no setting 'strde'"):
        ActionRecognizer(strde=2)
    with pytest.raises(ModelError, match="preset"):
        ActionRecognizer.from_state(state, preset="paper")


def test_a_recycled_neuron_is_averaged_into_its_label():
    network = GammaGWR(depth=0, max_neurons=4, activation_threshold=0.99)
    network.learn_many([[0.0], [1.0], [10.0], [11.0]], "early")
    network.learn_many([[50.0], [60.0]], "late")
    early = np.sort(network.weights[network.owners == 0].ravel())
    assert len(early) == 2
    assert 0 < early[0] < 1
    assert 10 < early[1] < 11
