"""Time a Gamma-GWR learning step against a bare numba distance scan of the same size, in CPU microseconds."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from gwr_ros import GammaGWR
from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel
from gwr_ros.networks.gwr_settings import PAPER, GwrSettings

SIZES = ((9, 1, 100), (16, 3, 500), (98, 5, 2000))


@kernel
def scan_rows(weights: Floats, samples: Floats, winners: Array) -> None:
    for i in range(len(samples)):
        least = np.float32(1e30)
        for neuron in range(len(weights)):
            total = np.float32(0)
            for j in range(weights.shape[1]):
                total += (samples[i, j] - weights[neuron, j]) ** 2
            if total < least:
                least, winners[i] = total, neuron


@kernel
def scan_columns(columns: Floats, samples: Floats, winners: Array) -> None:
    totals = np.empty(columns.shape[1], np.float32)
    for i in range(len(samples)):
        totals[:] = 0
        for j in range(len(columns)):
            x = samples[i, j]
            for neuron in range(len(totals)):
                totals[neuron] += (x - columns[j, neuron]) ** 2
        best, least = 0, totals[0]
        for neuron in range(len(totals)):
            if totals[neuron] < least:
                best, least = neuron, totals[neuron]
        winners[i] = best


def microseconds(work: Callable[[], object], steps: int) -> float:
    """The best of seven runs."""
    times = []
    for _ in range(7):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) / steps * 1e6


def filled(settings: GwrSettings, inputs: Floats, depth: int, neurons: int) -> GammaGWR:
    """A network at its budget that goes on adapting at every step, and so keeps its size."""
    network = GammaGWR(settings, depth=depth, max_neurons=neurons, activation_threshold=1.0, prune=False)
    while len(network) < neurons:
        network.learn_many(np.random.default_rng(len(network)).random(inputs.shape))
    network.growth_distance = np.inf
    return network


def learn_singly(network: GammaGWR, inputs: Floats) -> None:
    for x in inputs:
        network.learn_one(x)


def main() -> None:
    random = np.random.default_rng(0)
    print("dimension  K  neurons  bare scan  rules    learn_many  ratio  learn_one")
    for dimension, depth, neurons in SIZES:
        width = dimension * (depth + 1)
        steps = min(50_000, 10**9 // (width * neurons))
        weights, samples = (random.random((count, width), np.float32) for count in (neurons, steps))
        winners, inputs = np.empty(steps, np.int64), samples[:, :dimension].copy()
        bare = min(
            microseconds(partial(scan_rows, weights, samples, winners), steps),
            microseconds(partial(scan_columns, weights.T.copy(), samples, winners), steps),
        )
        for name, settings in (("default", GwrSettings()), ("paper", PAPER)):
            network = filled(settings, inputs, depth, neurons)
            batch = microseconds(partial(network.learn_many, inputs), steps)
            single = microseconds(partial(learn_singly, network, inputs[:500]), 500)
            size = f"{dimension:9} {depth:2} {neurons:8}"
            print(f"{size} {bare:10.2f}  {name:8} {batch:10.2f} {batch / bare:6.2f} {single:10.1f}")


if __name__ == "__main__":
    main()
