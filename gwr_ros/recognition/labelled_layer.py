"""What G2 and STS share: wide neurons that carry labels, and two samples a frame that mirror each other."""

from typing import Any

from gwr_ros.arrays import Floats, State
from gwr_ros.recognition.byte_weights import ByteWeights
from gwr_ros.recognition.layer import Layer


class LabelledLayer(Layer):
    def __init__(self, dimension: int, positions: int, budget: int, growth: float, **rules: Any) -> None:
        # At a rate of 1 the firing counter alone slows a neuron down, so that it is about the mean of its samples.
        super().__init__(dimension, positions, budget, growth, epsilon_best=1.0, **rules)
        self._weights = ByteWeights(self.network)

    def distances(self, samples: Floats) -> Floats:
        return self._weights.distances(samples)

    def adopt(self, neurons: Floats, label: str) -> None:
        """Add neurons as they are."""
        usual, self.network.growth_distance = self.network.growth_distance, -1
        self._weights.update(self.network.learn_samples(neurons, label))
        self.network.growth_distance = usual

    def learn(self, samples: Floats, distances: Floats, label: str | None) -> None:
        self._weights.update(self.network.learn_samples(samples, label, distances))

    def forget(self, label: str) -> None:
        self.network.forget(label)
        self._weights = ByteWeights(self.network)

    def restore(self, state: State) -> None:
        super().restore(state)
        self._weights = ByteWeights(self.network)
