import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference_gwr import ReferenceGwr

from gwr_ros import GammaGWR
from gwr_ros.errors import InputError, ModelError
from gwr_ros.networks.gamma_context import GammaContext
from gwr_ros.networks.gwr_settings import CONTEXT_RULES, PAPER, GwrSettings, paper_alphas


def cloud(centre, count, seed=0, dimension=3):
    return np.random.default_rng(seed).normal(centre, 1, (count, dimension)).astype(np.float32)


def assert_same_state(one, other):
    np.testing.assert_equal(one.state(), other.state())


def test_alphas_are_those_of_table_2():
    np.testing.assert_allclose(paper_alphas(1), [0.536, 0.464], atol=1e-3)
    np.testing.assert_allclose(paper_alphas(3), [0.318, 0.248, 0.222, 0.212], atol=1e-3)
    np.testing.assert_allclose(paper_alphas(5), [0.248, 0.178, 0.152, 0.142, 0.139, 0.138], atol=3e-3)


@pytest.mark.parametrize(("depth", "dimension"), [(0, 2), (1, 9), (3, 4), (5, 30)])
def test_follows_algorithm_1_step_for_step(depth, dimension):
    network, reference = GammaGWR(PAPER, depth=depth, max_age=2), ReferenceGwr(depth, max_age=2)
    random, pruned = np.random.default_rng(depth), False
    for step in range(700):
        x = (random.normal(step // 100 % 3, 1, dimension) * 1.5 / dimension**0.5).astype(np.float32)
        label = None if step % 7 == 0 else f"class {step // 150}"
        before = len(network)
        for learner in (network, reference):
            if step % 90 == 0:
                learner.reset_context()
            learner.learn_one(x, label)
        rows = sorted(reference.weights)
        assert np.flatnonzero(network.alive).tolist() == rows
        assert network.edges == {tuple(sorted(edge)): age for edge, age in reference.edges.items()}
        np.testing.assert_allclose(network.weights[rows], [reference.weights[i] for i in rows], atol=1e-4)
        np.testing.assert_allclose(network.firing[rows], [reference.firing[i] for i in rows], atol=1e-5)
        votes = [[reference.votes[i].get(name, 0) for name in reference.labels] for i in rows]
        np.testing.assert_allclose(network.votes[rows], votes, atol=1e-3)
        pruned |= len(network) < before
    assert pruned
    assert len(network) > 5


def test_context_tells_a_sequence_from_its_reverse():
    rising = np.linspace(0, 5, 30)[:, None]
    network = GammaGWR()
    for label, inputs in [("up", rising), ("down", rising[::-1])]:
        network.reset_context()
        network.learn_many(inputs, label)
    for label, inputs in [("up", rising), ("down", rising[::-1])]:
        network.reset_context()
        assert set(network.predict_many(inputs + 0.05)[5:]) == {label}


@pytest.mark.parametrize("rule", CONTEXT_RULES)
def test_batches_and_own_contexts_equal_single_steps(rule):
    inputs, labels = cloud(0, 200), ["a", "b", None, "A "] * 50
    single, batch, composed = (GammaGWR(PAPER, context_rule=rule, dimension=3) for _ in range(3))
    context = GammaContext(composed.settings, 3)
    batch.learn_many(inputs, labels)
    for x, label in zip(inputs, labels, strict=True):
        single.learn_one(x, label)
        samples = context.push(x)
        best = composed.match(samples)[0] if len(composed) >= 2 else [len(composed)]
        composed.learn_samples(samples, label, composed.distances(samples))
        context.advance(composed.weights[best])
    assert_same_state(single, batch)
    np.testing.assert_array_equal(composed.weights, single.weights)


@pytest.mark.parametrize("dimension", [5, 70])
@pytest.mark.parametrize("count", [1, 50])
def test_distances_follow_equation_8(dimension, count):
    network = GammaGWR(depth=2)
    network.learn_many(cloud(0, 40, dimension=dimension), ["kept", "gone"] * 20)
    network.forget("gone")
    samples = cloud(0, count * 3, 1, dimension).reshape(count, 3, dimension)
    expected = ((samples[:, None] - network.weights) ** 2).sum(axis=3) @ network.alphas
    np.testing.assert_allclose(network.distances(samples), np.where(network.alive, expected, np.inf), rtol=1e-4)


def test_equal_samples_matched_together_make_one_neuron():
    network = GammaGWR(depth=0)
    network.learn_many(cloud(0, 10))
    samples, before = np.full((6, 1, 3), 50, np.float32), len(network)
    assert network.learn_samples(samples, None, network.distances(samples)).tolist() == [before] * 6


def test_a_full_network_learns_new_labels_and_keeps_the_old():
    network = GammaGWR(depth=0, max_neurons=30)
    for index in range(10):
        network.learn_many(cloud(20 * index, 300, index), str(index))
    assert np.bincount(network.owners).tolist() == [3] * 10
    assert [network.predict_one([20 * index] * 3) for index in range(10)] == [str(index) for index in range(10)]


@pytest.mark.parametrize("budget", [20, 200])
def test_unlabelled_input_leaves_labelled_neurons_alone(budget):
    network = GammaGWR(max_neurons=budget, prune=True, max_age=2)
    network.learn_many(cloud(0, 60), "taught")
    rows = np.flatnonzero(network.owners == 0)
    before = network.weights[rows]
    network.learn_many(cloud(0.5, 3000, 1))
    np.testing.assert_array_equal(network.weights[rows], before)
    assert np.all(network.owners[rows] == 0)


def test_a_label_beyond_the_neuron_budget_is_refused():
    network = GammaGWR(max_neurons=2)
    network.learn_many(cloud(0, 2), ["a", "b"])
    with pytest.raises(InputError, match="at most 2 labels"):
        network.learn_one([9, 9, 9], "c")


def test_forgetting_erases_a_labels_neurons_and_frees_its_number():
    network = GammaGWR(depth=0)
    network.learn_many(cloud(0, 30), "Wave")
    network.learn_many(cloud(20, 30), "walk")
    assert network.forget(" WAVE")
    assert not network.forget("wave")
    assert not network.weights[~network.alive].any()
    assert network.predict_one([0, 0, 0]) == "walk"
    network.learn_many(cloud(-20, 5), "run")
    assert network.vocabulary.names == ["run", "walk"]


def test_a_state_with_a_wild_index_or_too_many_neurons_is_refused():
    network = GammaGWR()
    network.learn_many(cloud(0, 30))
    state = network.state()
    with pytest.raises(ModelError, match="budget of 5"):
        GammaGWR.from_state(state, max_neurons=5)
    state["neighbours"][0, 0] = 10**6
    with pytest.raises(ModelError, match="neighbours"):
        GammaGWR.from_state(state)


variants = st.builds(
    GwrSettings,
    depth=st.integers(0, 3),
    max_neurons=st.integers(3, 40),
    max_edges=st.integers(2, 5),
    max_age=st.integers(1, 20),
    context_rule=st.sampled_from(CONTEXT_RULES),
    **dict.fromkeys(("recycle", "warm_start", "grow_on_error", "grow_on_sample", "prune"), st.booleans()),
    protect_labelled=st.booleans(),
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(variants, st.integers(0, 1000), st.sampled_from([0, 1e-20, 1, 1e14]), st.integers(0, 200))
def test_invariants_and_round_trip(variant, seed, scale, pause):
    inputs = cloud(0, 300, seed) * np.float32(scale)
    labels = list(np.random.default_rng(seed).choice(["a", "b", "c", ""], 300))
    network = GammaGWR(variant)
    network.learn_many(inputs[:pause], labels[:pause])
    network.forget("b")
    continued = GammaGWR.from_state(network.state())
    for learner in (network, continued):
        learner.learn_many(inputs[pause:], labels[pause:])
    assert_same_state(network, continued)
    state, alive = network.state(), network.alive
    assert 2 <= len(network) == alive.sum() <= network.size <= variant.max_neurons
    assert np.isfinite(network.weights).all()
    assert np.all((network.firing[alive] > 0) & (network.firing[alive] <= 1))
    ends = [(one, other) for one, degree in enumerate(state["degrees"]) for other in state["neighbours"][one, :degree]]
    assert sorted(ends) == sorted([*network.edges, *(edge[::-1] for edge in network.edges)])
    assert all(
        alive[one] and alive[other] and 0 <= age <= variant.max_age for (one, other), age in network.edges.items()
    )


def test_a_full_network_keeps_early_lessons_and_each_labels_neurons():
    network = GammaGWR(depth=0, max_neurons=40)
    network.learn_many(np.arange(40)[:, None], "long lesson")
    network.learn_many(100 + np.arange(20)[:, None], "other")
    kept = network.weights[network.owners == 0].ravel()
    assert np.histogram(kept, 4, (0, 40))[0].min() >= 3
    owners = network.owners.copy()
    network.learn_many(np.tile(kept, 20)[:, None] + 0.1, "other")
    np.testing.assert_array_equal(network.owners, owners)
