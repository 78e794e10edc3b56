"""Kernels that find a sample's best neurons (Eq. 7 and 8) and carry its context forward."""

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.kernel import inlined, kernel
from gwr_ros.networks.gwr_neurons import LANES, SIZE, Neurons

NO_NEURON = -1
_INFINITY_BITS = 0x7F800000


@inlined
def _padded_size(neurons: Neurons) -> int:
    return int(neurons.counters[SIZE] + LANES - 1) // LANES * LANES


@inlined
def distance(neurons: Neurons, neuron: int, sample: Floats) -> np.float32:
    total = np.float32(0)
    for j in range(len(sample)):
        difference = sample[j] - neurons.weights[neuron, j]
        total += neurons.alphas[j] * difference * difference
    return np.float32(total + neurons.vacancy[neuron])


@inlined
def _scan_wide(neurons: Neurons, sample: Floats, distances: Floats) -> None:
    """Two neurons at a time, so that the sample and the alphas are loaded half as often."""
    size, weights, vacancy = neurons.counters[SIZE], neurons.weights, neurons.vacancy
    half = (size + 1) // 2
    for one in range(half):
        other = min(one + half, size - 1)
        to_one = to_other = np.float32(0)
        for j in range(len(sample)):
            d0, d1 = sample[j] - weights[one, j], sample[j] - weights[other, j]
            to_one += neurons.alphas[j] * d0 * d0
            to_other += neurons.alphas[j] * d1 * d1
        distances[one], distances[other] = to_one + vacancy[one], to_other + vacancy[other]


@inlined
def scan(neurons: Neurons, sample: Floats, distances: Floats) -> None:
    """Write the distance to every row in use; `distances` is as long as `neurons.vacancy`."""
    columns, alphas = neurons.columns, neurons.alphas
    width = len(columns)
    if width == 0:
        _scan_wide(neurons, sample, distances)
        return
    padded = _padded_size(neurons)
    for neuron in range(padded):
        distances[neuron] = neurons.vacancy[neuron]
    # Four weights at a time, so that each running sum is loaded and stored a quarter as often.
    for group in range(width // 4):
        j = 4 * group
        x0, x1, x2, x3 = sample[j], sample[j + 1], sample[j + 2], sample[j + 3]
        a0, a1, a2, a3 = alphas[j], alphas[j + 1], alphas[j + 2], alphas[j + 3]
        for neuron in range(padded):
            d0, d1 = x0 - columns[j, neuron], x1 - columns[j + 1, neuron]
            d2, d3 = x2 - columns[j + 2, neuron], x3 - columns[j + 3, neuron]
            distances[neuron] += a0 * d0 * d0 + a1 * d1 * d1 + a2 * d2 * d2 + a3 * d3 * d3
    for j in range(width // 4 * 4, width):
        x0, a0 = sample[j], alphas[j]
        for neuron in range(padded):
            d0 = x0 - columns[j, neuron]
            distances[neuron] += a0 * d0 * d0


@inlined
def nearest(neurons: Neurons) -> int:
    """The first row at the least finite distance.

    Floats that are not negative order as their bits do, and a minimum
    of integers, with the row in the low half, vectorises.
    """
    none = np.int64(_INFINITY_BITS) << 32
    least = none
    for neuron in range(_padded_size(neurons)):
        least = min(least, (np.int64(neurons.distance_bits[neuron]) << 32) | neuron)
    return NO_NEURON if least == none else int(least & 0xFFFFFFFF)


@inlined
def advance(sample: Floats, source: Floats, dimension: int, beta: np.float32, equation9: bool) -> None:
    """Gamma-filter `source`, a neuron or the sample itself, into the contexts of the next sample."""
    rest = np.float32(1) - beta
    for k in range(len(sample) // dimension - 1, 0, -1):
        start = np.uint64(k * dimension)
        before = np.uint64((k - 1) * dimension)
        kept = np.uint64(0) if equation9 else start
        for j in range(np.uint64(dimension)):
            sample[start + j] = beta * source[kept + j] + rest * source[before + j]


@kernel
def advance_all(samples: Floats, sources: Floats, dimension: int, beta: np.float32, equation9: bool) -> None:
    for position in range(len(samples)):
        advance(samples[position], sources[position], dimension, beta, equation9)


@kernel
def scan_all(weights: Floats, alphas: Floats, vacancy: Floats, samples: Floats, distances: Floats) -> None:
    """Fill `distances` (samples, rows), reading the weights once for every two samples."""
    for pair in range((len(samples) + 1) // 2):
        one, other = 2 * pair, min(2 * pair + 1, len(samples) - 1)
        for neuron in range(distances.shape[1]):
            to_one = to_other = np.float32(0)
            for j in range(len(alphas)):
                d0, d1 = samples[one, j] - weights[neuron, j], samples[other, j] - weights[neuron, j]
                to_one += alphas[j] * d0 * d0
                to_other += alphas[j] * d1 * d1
            distances[one, neuron], distances[other, neuron] = to_one + vacancy[neuron], to_other + vacancy[neuron]
