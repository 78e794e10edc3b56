"""A network's weights at one byte each. A scan of wide neurons waits for memory, so this is several times faster."""

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.kernel import kernel
from gwr_ros.networks.gamma_gwr import GammaGWR


class ByteWeights:
    """Distances for two samples at a time, to about 0.001. For networks whose alphas are all 1."""

    def __init__(self, network: GammaGWR) -> None:
        self._network = network
        budget = network.settings.max_neurons
        self._bytes = np.zeros((budget, len(network.alphas) * (network.dimension or 0)), np.int8)
        self._steps, self._squares = np.zeros(budget, np.float32), np.full(budget, np.inf, np.float32)
        self._wins = np.zeros(budget, np.int64)
        self._wins[: network.size] = network.wins
        self.update(np.flatnonzero(network.alive))

    def update(self, rows: Array) -> None:
        """Take over the neurons in these rows, and those whose wins show that another was merged into them."""
        network = self._network
        self._wins[rows] = -1
        _round(network.weights, network.wins, self._wins, self._bytes, self._steps, self._squares)

    def distances(self, samples: Floats) -> Floats:
        return _scan(samples.reshape(2, -1), self._bytes, self._steps, self._squares, self._network.size)


@kernel
def _round(weights: Floats, wins: Array, known_wins: Array, rounded: Array, steps: Floats, squares: Floats) -> None:
    for row in range(len(wins)):
        if wins[row] != known_wins[row]:
            known_wins[row] = wins[row]
            neuron, largest, square = weights[row].ravel(), np.float32(1e-9), np.float32(0)
            for j in range(len(neuron)):
                largest = max(largest, abs(neuron[j]))
            steps[row] = largest / 127
            for j in range(len(neuron)):
                rounded[row, j] = np.rint(neuron[j] / steps[row])
                square += (rounded[row, j] * steps[row]) ** 2
            squares[row] = square


@kernel
def _scan(samples: Floats, rounded: Array, steps: Floats, squares: Floats, size: int) -> Floats:
    distances = np.empty((2, size), np.float32)
    first_square = second_square = np.float32(0)
    for j in range(samples.shape[1]):
        first_square += samples[0, j] * samples[0, j]
        second_square += samples[1, j] * samples[1, j]
    for row in range(size):
        first = second = np.float32(0)
        for j in range(samples.shape[1]):
            weight = np.float32(rounded[row, j])
            first += weight * samples[0, j]
            second += weight * samples[1, j]
        distances[0, row] = abs(first_square + squares[row] - 2 * steps[row] * first)
        distances[1, row] = abs(second_square + squares[row] - 2 * steps[row] * second)
    return distances
