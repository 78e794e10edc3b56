import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gwr_ros.networks.kernel_ridge import KernelRidge


def kernel(one, other):
    return np.exp(-np.square(one[:, None] - other).sum(axis=2)).astype(np.float32)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 60), st.floats(0, 1)), min_size=1, max_size=5))
def test_any_course_of_adding_and_removing_gives_the_direct_solution(course):
    random, ridge = np.random.default_rng(0), KernelRidge(300)
    samples, targets = np.zeros((0, 4)), np.zeros((0, 0), np.float32)
    for count, leaving in course:
        new = random.normal(size=(count, 4))
        wanted = random.normal(size=(count, targets.shape[1] + 1)).astype(np.float32)
        ridge.add(kernel(new, samples), kernel(new, new) + np.eye(count, dtype=np.float32) / 10, wanted)
        samples, targets = np.vstack([samples, new]), np.vstack([np.pad(targets, ((0, 0), (0, 1))), wanted])
        order = ridge.remove(random.permutation(len(samples))[: 1 + int(leaving * (len(samples) - 1))])
        samples, targets = samples[order], targets[order]
    direct = np.linalg.solve(kernel(samples, samples) + np.eye(len(samples)) / 10, targets)
    np.testing.assert_allclose(ridge.weights, direct, atol=0.01)
