import numpy as np
import pytest

from gwr_ros import PredictiveHierarchy


def rhythm(speed, count, seed=0, noise=0.05, dimension=6):
    phases = np.arange(dimension) * speed * 7
    return np.sin(speed * np.arange(count)[:, None] + phases) + np.random.default_rng(seed).normal(
        0, noise, (count, dimension)
    )


def teach(hierarchy, inputs, label=None):
    hierarchy.reset_context()
    for x in inputs:
        hierarchy.learn_one(x, label)
    return sum(hierarchy.layer_sizes.values())


def guesses(hierarchy, inputs):
    hierarchy.reset_context()
    return [hierarchy.predict_one(x) for x in inputs][9:]


def white_noise(centre, count):
    return np.random.default_rng(count).normal(centre, 1, (count, 30))


@pytest.mark.parametrize(
    ("stationary", "changed"), [(rhythm(0.3, 1500), rhythm(0.7, 200)), (white_noise(0, 1500), white_noise(5, 200))]
)
def test_growth_stops_on_a_stationary_stream_and_resumes_when_it_changes(stationary, changed):
    hierarchy, sizes = PredictiveHierarchy(), []
    for x in [*stationary, *changed]:
        hierarchy.learn_one(x)
        sizes.append(hierarchy.layer_sizes)
    for layer in ("g1", "g2"):
        assert sizes[1499][layer] - sizes[800][layer] <= 1
        assert sizes[-1][layer] - sizes[1499][layer] >= 5


@pytest.mark.parametrize(
    ("unit", "offset"), [(1e-9, 0), (1e9, 0), (np.array([1e-6, 1, 1e3, 1e6, 0.01, -5]), 0), (1e-3, 1e6)]
)
def test_units_and_offsets_do_not_matter(unit, offset):
    plain, converted = PredictiveHierarchy(), PredictiveHierarchy()
    for speed in (0.3, 0.7):
        neurons = teach(plain, rhythm(speed, 100), str(speed))
        assert teach(converted, rhythm(speed, 100) * unit + offset, str(speed)) == pytest.approx(neurons, rel=0.05)
    for speed in (0.3, 0.7):
        assert set(guesses(converted, rhythm(speed, 40, seed=1) * unit + offset)) == {str(speed)}


def test_the_winner_reconstructs_what_it_has_learnt_better_than_what_it_has_not():
    hierarchy = PredictiveHierarchy()
    teach(hierarchy, 100 * rhythm(0.3, 300) + 500)
    known = 100 * rhythm(0.3, 50, seed=1) + 500
    guesses(hierarchy, known)
    assert hierarchy.reconstruction.shape == (10, 6)
    np.testing.assert_allclose(hierarchy.reconstruction[0], known[-1], atol=40)
    error = hierarchy.prediction_error
    guesses(hierarchy, 100 * rhythm(0.9, 50) + 500)
    assert hierarchy.prediction_error > 2 * error


def test_labelling_errors_make_the_dictionary_finer():
    inputs, sizes = white_noise(0, 900), []
    for labels in ("aa", "ab"):
        hierarchy = PredictiveHierarchy()
        for index, x in enumerate(inputs):
            hierarchy.learn_one(x, labels[index // 10 % 2])
        sizes.append(hierarchy.layer_sizes["g1"])
    assert sizes[1] > 2 * sizes[0]


@pytest.mark.parametrize("intrusion", [np.full((1, 6), 1e12), np.zeros((1500, 6)), 50 * rhythm(1.1, 1500, noise=1)])
def test_glitches_stillness_and_other_input_do_not_undo_lessons(intrusion):
    hierarchy = PredictiveHierarchy(dictionary_neurons=150, sequence_neurons=150)
    teach(hierarchy, rhythm(0.3, 100), "slow")
    teach(hierarchy, intrusion)
    teach(hierarchy, rhythm(0.7, 100), "fast")
    teach(hierarchy, intrusion)
    assert set(guesses(hierarchy, rhythm(0.3, 40, seed=1))) == {"slow"}
    assert set(guesses(hierarchy, rhythm(0.7, 40, seed=1))) == {"fast"}
