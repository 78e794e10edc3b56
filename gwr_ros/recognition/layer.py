"""What the layers of the default hierarchy share."""

import math
from typing import Any

import numpy as np

from gwr_ros.arrays import Floats, State
from gwr_ros.kernel import kernel
from gwr_ros.networks.gamma_context import GammaContext
from gwr_ros.networks.gamma_gwr import GammaGWR

_BETA = 0.5


class Layer:
    """A Gamma-GWR with one context descriptor at each of its positions. Samples have a length of about 1."""

    def __init__(self, dimension: int, positions: int, budget: int, growth: float, **rules: Any) -> None:
        self.network = GammaGWR(
            dimension=dimension,
            alphas=(1, 1),
            depth=1,
            beta=_BETA,
            max_neurons=budget,
            activation_threshold=math.exp(-growth),
            **rules,
        )
        self._shape = dimension, positions

    def new_context(self) -> GammaContext:
        return GammaContext(self.network.settings, *self._shape)

    def state(self) -> State:
        return self.network.state()

    def restore(self, state: State) -> None:
        self.network = GammaGWR.from_state(state, max_neurons=self.network.settings.max_neurons)

    def _sample(self, context: GammaContext, inputs: Floats, quiet: float) -> Floats:
        """Each position's input, with its context; then the context moves on."""
        samples = _normalised(context.push(inputs), quiet)
        context.advance()
        return samples


@kernel
def _normalised(samples: Floats, quiet: float) -> Floats:
    """Scaled to length 1, but for samples as faint as `quiet`, whose direction is mostly noise."""
    scaled = samples.copy()
    for position in range(len(scaled)):
        square = np.float32(quiet * quiet + 1e-12)
        for j in range(scaled.shape[2]):
            square += scaled[position, 0, j] ** 2 + scaled[position, 1, j] ** 2
        for k in range(2):
            for j in range(scaled.shape[2]):
                scaled[position, k, j] /= np.sqrt(square)
    return scaled
