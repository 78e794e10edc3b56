"""What every learner promises: the same verbs, None while nothing is known, and a state that continues exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pytest

from gwr_ros import ActionRecognizer, EpisodicTopoART, GammaGWR, PredictiveHierarchy, TopoART
from gwr_ros.errors import InputError
from gwr_ros.networks.gwr_settings import PAPER
from gwr_ros.recognition.features import FeatureRecognizer
from gwr_ros.sources.synthetic import draw_scene
from gwr_ros.storage.array_store import ArrayStore

BAD_VECTORS = ([0.5, np.nan, 0.5, 0.5], [np.inf] * 4, [0.5] * 3, [], "text", None, np.zeros((2, 4)), [[1], [1, 2]])
BAD_IMAGES = (np.full((120, 160), np.nan), np.zeros((0, 0), np.uint8), np.zeros((9, 9, 5), np.uint8), "text", None)


def vectors(kind):
    steps = np.arange(60)[:, None]
    return list(0.2 + 0.6 * kind + 0.15 * np.sin(0.4 * (1 + kind) * steps + np.arange(4)))


@cache
def images(kind):
    return [draw_scene(("squat", "jumping jacks")[kind], "average", step / 10, (160, 120), 0) for step in range(30)]


@dataclass(frozen=True)
class Learner:
    make: Callable
    stream: Callable = vectors
    bad_inputs: tuple = BAD_VECTORS
    labelled: bool = True
    passes: int = 1

    def teach(self, learner, kind, label=None):
        for _ in range(self.passes):
            for x in self.stream(kind):
                learner.learn_one(x, *[label or f"Kind {kind}"] * self.labelled)
            self.end_sequence(learner)
        return learner

    def answers(self, learner, kind):
        answers = [learner.predict_one(x) for x in self.stream(kind)]
        self.end_sequence(learner)
        return answers

    def end_sequence(self, learner):
        # The labelled learners are the ones that predict from a context.
        if self.labelled:
            learner.reset_context()

    def usual_answer(self, learner, kind):
        answers = self.answers(learner, kind)[10:]
        return max(answers, key=answers.count)


LEARNERS = {
    "GammaGWR": Learner(GammaGWR),
    "GammaGWR, paper": Learner(partial(GammaGWR, PAPER, activation_threshold=0.95)),
    "PredictiveHierarchy": Learner(PredictiveHierarchy),
    "FeatureRecognizer": Learner(FeatureRecognizer),
    "TopoART": Learner(partial(TopoART, rho=0.6), labelled=False),
    "EpisodicTopoART": Learner(partial(EpisodicTopoART, rho=0.6, t_max=1), labelled=False),
    "ActionRecognizer": Learner(ActionRecognizer, images, BAD_IMAGES),
    "ActionRecognizer, paper": Learner(
        partial(ActionRecognizer, preset="paper", novelty_threshold=1), images, BAD_IMAGES, passes=4
    ),
}
LABELLED = {name: kind for name, kind in LEARNERS.items() if kind.labelled}
every_learner = pytest.mark.parametrize("kind", LEARNERS.values(), ids=LEARNERS)
labelled_learners = pytest.mark.parametrize("kind", LABELLED.values(), ids=LABELLED)


def learnt(learner):
    """Without the lessons, whose ids and times of day differ from run to run."""
    return {
        name: array for name, array in learner.state().items() if not name.startswith(("lessons/", "networks/header"))
    }


@every_learner
def test_knows_nothing_at_first_even_when_restored(kind):
    learner = kind.make()
    assert set(kind.answers(learner, 0)) == {None}
    assert set(kind.answers(type(learner).from_state(learner.state()), 0)) == {None}


@every_learner
def test_tells_two_streams_apart_and_predicting_changes_nothing(kind):
    learner = kind.teach(kind.teach(kind.make(), 0), 1)
    before = learner.state()
    answers = [kind.usual_answer(learner, index) for index in (0, 1)]
    assert answers == ["Kind 0", "Kind 1"] if kind.labelled else len({*answers, None}) == 3
    np.testing.assert_equal(learner.state(), before)


@every_learner
def test_save_load_and_continue_equals_an_unbroken_run(kind, tmp_path):
    unbroken = kind.teach(kind.make(), 0)
    state = unbroken.state()
    kind.teach(unbroken, 1)
    with ArrayStore(tmp_path) as store:
        store.save(state)
        continued = kind.teach(type(unbroken).from_state(store.load()), 1)
    one, other = learnt(continued), learnt(unbroken)
    # A label matrix is solved again on loading, which rounds otherwise.
    for name in [name for name in one if name.endswith("label_matrix")]:
        np.testing.assert_allclose(one.pop(name), other.pop(name), atol=1e-4)
    np.testing.assert_equal(one, other)
    assert kind.answers(continued, 0) == kind.answers(unbroken, 0)


@every_learner
def test_bad_input_is_refused_and_leaves_no_mark(kind):
    learner = kind.teach(kind.make(), 0)
    before = learner.state()
    for bad in kind.bad_inputs:
        for verb in (learner.learn_one, learner.predict_one):
            with pytest.raises(InputError):
                verb(bad)
    for bad in (7, "x" * 1000, ["a"]) * kind.labelled:
        with pytest.raises(InputError):
            learner.learn_one(kind.stream(0)[0], bad)
    np.testing.assert_equal(learner.state(), before)


@labelled_learners
def test_labels_are_trimmed_caseless_shown_as_first_spelt_and_can_be_forgotten(kind):
    learner = kind.teach(kind.teach(kind.make(), 0, " Wave "), 1, "WAVE")
    assert kind.usual_answer(learner, 1) == "Wave"
    assert learner.forget("wave")
    assert not learner.forget("wave")
    assert set(kind.answers(learner, 0)) == {None}
    assert kind.usual_answer(kind.teach(learner, 1, "wAvE"), 1) == "wAvE"
