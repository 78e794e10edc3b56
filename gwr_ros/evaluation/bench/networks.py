"""A step of each network through its public API."""

from functools import partial

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.evaluation.bench.material import Material
from gwr_ros.evaluation.bench.timing import Figures, best_seconds, cpu_seconds
from gwr_ros.kernel import kernel
from gwr_ros.networks.episodic_topoart import EpisodicTopoART
from gwr_ros.networks.gamma_gwr import GammaGWR

GWR_SIZES = ((9, 1, 100), (16, 3, 500), (98, 5, 2000))
"""Dimension, K and neurons."""
ART_DIMENSION = 6912
ART_CATEGORIES = 200
_OPERATIONS = 10**9
_MAX_STEPS = 50_000


def measure(material: Material) -> Figures:
    figures: Figures = {}
    for size in GWR_SIZES:
        figures |= _gamma_gwr(material, *size)
    network, time = EpisodicTopoART(), partial(_art_step, material)
    figures[art_measure(ART_CATEGORIES)] = time(network, ART_CATEGORIES)
    figures[art_measure(10 * ART_CATEGORIES)] = time(network, 10 * ART_CATEGORIES)
    return figures


def gwr_measure(dimension: int, depth: int, neurons: int) -> str:
    return f"Gamma-GWR, dimension {dimension}, K {depth}, {neurons} neurons: µs a step"


def art_measure(categories: int) -> str:
    return f"Episodic TopoART, dimension {ART_DIMENSION}, {categories} categories: µs a step"


def gwr_sequence(dimension: int, neurons: int, steps: int) -> Floats:
    """A loop of as many distant points as there are to be neurons, gone round again and again with some noise."""
    rng = np.random.default_rng(0)
    loop = 3 * rng.standard_normal((neurons, dimension))
    return np.asarray(loop[np.arange(steps) % neurons] + rng.normal(0, 0.01, (steps, dimension)), np.float32)


def art_samples(count: int, seed: int = 0) -> Floats:
    """So far apart that each makes a category."""
    return np.random.default_rng(seed).random((count, ART_DIMENSION), np.float32)


def _gamma_gwr(material: Material, dimension: int, depth: int, neurons: int) -> Figures:
    rounds = material.amount(min(_OPERATIONS // (dimension * (depth + 1) * neurons), _MAX_STEPS) // neurons + 1)
    sequence = gwr_sequence(dimension, neurons, rounds * neurons)
    network = GammaGWR(depth=depth, max_neurons=neurons)
    network.learn_many(sequence, "label")
    batch = best_seconds(lambda: network.learn_many(sequence, "label")) / len(sequence)

    def one_by_one() -> None:
        for sample in sequence[:neurons]:
            network.learn_one(sample, "label")

    weights = network.weights.reshape(network.size, -1).copy()
    samples = weights[np.arange(len(sequence)) % len(weights)]
    layouts = ((scan_rows, weights), (scan_columns, np.ascontiguousarray(weights.T)))
    scan = min(best_seconds(partial(scan, layout, samples)) for scan, layout in layouts) / len(samples)
    return {
        gwr_measure(dimension, depth, len(network)): 1e6 * batch,
        f"dimension {dimension}: times a bare scan": batch / scan,
        f"dimension {dimension}: learn_one, µs": 1e6 * best_seconds(one_by_one) / neurons,
    }


def _art_step(material: Material, network: EpisodicTopoART, categories: int) -> float:
    """Grow to this size, then learn the latest samples again, as a camera that lingers would have it."""
    samples = art_samples(categories - len(network), categories)
    for sample in samples:
        network.learn_one(sample)
    latest = samples[-material.amount(ART_CATEGORIES // 2) :]
    return 1e6 * sum(cpu_seconds(partial(network.learn_one, sample)) for sample in latest) / len(latest)


@kernel
def scan_rows(weights: Floats, samples: Floats) -> Array:
    """The nearest row to each sample and nothing else, vectorised along a weight."""
    winners = np.zeros(len(samples), np.int64)
    for step in range(len(samples)):
        least = np.float32(np.inf)
        for row in range(weights.shape[0]):
            total = np.float32(0)
            for column in range(weights.shape[1]):
                gap = weights[row, column] - samples[step, column]
                total += gap * gap
            if total < least:
                least, winners[step] = total, row
    return winners


@kernel
def scan_columns(columns: Floats, samples: Floats) -> Array:
    """The same on transposed weights, vectorised across neurons."""
    winners = np.zeros(len(samples), np.int64)
    totals = np.zeros(columns.shape[1], np.float32)
    for step in range(len(samples)):
        totals[:] = 0
        for column in range(columns.shape[0]):
            value = samples[step, column]
            for row in range(columns.shape[1]):
                gap = columns[column, row] - value
                totals[row] += gap * gap
        least = np.float32(np.inf)
        for row in range(len(totals)):
            if totals[row] < least:
                least, winners[step] = totals[row], row
    return winners
