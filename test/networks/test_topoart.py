import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gwr_ros import EpisodicTopoART, TopoART
from gwr_ros.errors import InputError
from gwr_ros.evaluation.experiments._topoart import rand_index, spirals

POINTS, _ = spirals(np.arange(96, -1, -1))
BETWEEN, TRUTH = spirals(np.random.default_rng(0).uniform(0, 96, 250))
# Sixteenths and these rates keep every sum exact, so that ties and thresholds fall alike in any implementation.
SAMPLES = st.lists(st.tuples(*[st.integers(0, 16).map(lambda n: n / 16)] * 2), min_size=1, max_size=60)
SETTINGS = st.fixed_dictionaries(
    {
        "rho": st.sampled_from([0.0, 0.5, 0.75, 0.875, 1.0]),
        "beta_sbm": st.sampled_from([0.0, 1.0]),
        "phi": st.integers(1, 4),
        "tau": st.integers(1, 20),
    }
)
T_MAX = st.sampled_from([None, 16, 64])


def network_of(settings, t_max):
    return TopoART(**settings) if t_max is None else EpisodicTopoART(**settings, t_max=t_max)


def taught(network, samples):
    for sample in samples:
        network.learn_one(sample)
    return network


def printed_algorithm(samples, rho, beta_sbm, phi, tau, t_max):
    """The second module's nodes by the equations, scanning every node at every step."""
    modules, steps = ([], []), [0, 0]
    for time, sample in enumerate(samples):
        coded = np.concatenate((sample, 1 - np.array(sample)))
        for index, (nodes, vigilance) in enumerate(zip(modules, (rho, (rho + 1) / 2), strict=True)):
            ranked = []
            for age, node in enumerate(nodes):
                overlap = np.minimum(coded, node["w"]).sum()
                recency = 1 - min(time - node["s"], t_max) / t_max if t_max else 1
                ranked.append((overlap / (0.001 + node["w"].sum()), age, min(overlap / len(sample), recency), node))
            ranked.sort(key=lambda entry: entry[:2], reverse=True)
            strict = (vigilance + 1) / 2 if t_max else vigilance
            best = next((node for *_, match, node in ranked if match >= strict), None)
            if best is None:
                nodes.append(best := {"w": coded, "n": 1 if t_max else 0, "s": time})
            second = next((node for *_, match, node in ranked if match >= vigilance and node is not best), None)
            for node, beta in ((best, 1), (second, beta_sbm)):
                if node:
                    node.update(w=beta * np.minimum(coded, node["w"]) + (1 - beta) * node["w"], n=node["n"] + 1)
            steps[index] += 1
            if steps[index] % tau == 0:
                nodes[:] = [node for node in nodes if node["n"] >= phi]
            if best["n"] < phi:
                break
    return modules[1]


@pytest.mark.parametrize(("rho", "beta_sbm", "nodes", "least_rand"), [(0.78, 0.25, 92, 0.98), (0.86, 0.5, 134, 1.0)])
def test_two_spirals_become_two_episodes(rho, beta_sbm, nodes, least_rand):
    network = taught(EpisodicTopoART(rho=rho, beta_sbm=beta_sbm, phi=1, tau=200, t_max=200), POINTS)
    assert (len(network.clusters), len(network)) == (2, nodes)
    assert rand_index(np.array([network.predict_one(x) for x in BETWEEN]), TRUTH) >= least_rand


def test_plain_topoart_cannot_part_the_spirals():
    network = taught(TopoART(rho=0.86), POINTS)
    assert rand_index(np.array([network.predict_one(x) for x in BETWEEN]), TRUTH) < 0.6


def test_topoart_finds_blobs_in_noise():
    rng = np.random.default_rng(0)
    blobs = rng.choice([0.2, 0.8], (600, 1)) + rng.normal(0, 0.04, (600, 2))
    samples = np.where(rng.random((600, 1)) < 0.05, rng.random((600, 2)), blobs).clip(0, 1)
    network = taught(TopoART(rho=0.8, phi=5, tau=100), samples)
    assert len(network.clusters) == 2
    assert network.predict_one([0.2, 0.2]) != network.predict_one([0.8, 0.8])


@given(SAMPLES, SETTINGS, T_MAX)
def test_follows_the_printed_algorithm(samples, settings, t_max):
    module = taught(network_of(settings, t_max), samples).second
    expected = printed_algorithm(samples, **settings, t_max=t_max)
    assert module.weights[: module.size].tolist() == [node["w"].tolist() for node in expected]
    assert module.counts[: module.size].tolist() == [node["n"] for node in expected]


@given(SAMPLES, SETTINGS, T_MAX)
def test_boxes_edges_and_clusters_stay_sound(samples, settings, t_max):
    network = taught(network_of({**settings, "beta_sbm": 0.3}, t_max), samples)
    module = network.second
    assert list(module.neighbours) == module.ids[: module.size].tolist()
    for node, others in module.neighbours.items():
        lower, upper = module.box(node)
        assert np.all(lower <= upper + 1e-6)
        assert np.mean(upper - lower) <= 1 - module.rho + 1e-6
        assert all(node in module.neighbours[other] and node != other for other in others)
    for cluster, nodes in network.clusters.items():
        reached = {cluster}
        for _ in nodes:
            reached |= {b for a in reached for b in module.neighbours[a] if module.cluster(b) is not None}
        assert reached == set(nodes)


@given(SAMPLES, SETTINGS, T_MAX, st.integers(0, 60))
def test_a_restored_network_goes_on_like_an_unbroken_one(samples, settings, t_max, cut):
    whole, half = taught(network_of(settings, t_max), samples), taught(network_of(settings, t_max), samples[:cut])
    half.predict_one(samples[0])
    resumed = taught(type(half).from_state(half.state()), samples[cut:])
    assert resumed.clusters == whole.clusters
    for name, array in whole.state().items():
        assert np.array_equal(resumed.state()[name], array), name


def test_inter_episode_recall_ranks_episodes_and_intra_episode_recall_walks_to_the_end():
    network = taught(EpisodicTopoART(), POINTS)
    first, second = network.recall(POINTS[120])
    assert first.episode == network.predict_one(POINTS[120]) != second.episode
    assert pytest.approx(first.activation) == 1 and first.activation > second.activation
    assert np.abs(first.output - POINTS[120]).max() < 0.05
    walk = network.replay(first.node)
    starts = [node.start for node in (first, *walk)]
    assert starts == sorted(set(starts))
    assert {node.episode for node in walk} == {first.episode}
    assert np.abs(walk[-1].output - POINTS[-1]).max() < 0.05


def test_a_pause_ends_the_episode():
    network = taught(EpisodicTopoART(), [[0.5]] * 30)
    assert len(network.clusters) == 1
    network.reset_context()
    assert len(taught(network, [[0.5]] * 30).clusters) == 2


def test_the_first_module_does_not_grow():
    network = taught(EpisodicTopoART(tau=20), np.random.default_rng(0).random((1000, 8)))
    assert len(network) > 900
    assert network.first.size <= 50


@pytest.mark.parametrize("kind", [TopoART, EpisodicTopoART])
def test_knows_nothing_at_first_and_refuses_bad_input(kind):
    network = kind(phi=3)
    assert network.predict_one([0.1, 0.2]) is None
    network.learn_one([0.1, 0.2])
    assert network.predict_one([0.1, 0.2]) is None
    for sample, cause in (
        ([0.1], "2 values"),
        ([0.1, 1.5], r"\[0, 1\]"),
        ([-0.1, 0], r"\[0, 1\]"),
        ([0, np.nan], "finite"),
    ):
        with pytest.raises(InputError, match=cause):
            network.learn_one(sample)
    assert network.time == 1
    with pytest.raises(InputError, match="rho"):
        kind(rho=1.5)
