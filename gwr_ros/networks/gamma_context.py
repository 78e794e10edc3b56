"""The global context descriptors C_1..C_K of one sequence, or of many that share a network."""

import numpy as np

from gwr_ros.arrays import Array, Floats, State
from gwr_ros.networks.gwr_matching import advance_all
from gwr_ros.networks.gwr_settings import GwrSettings


class GammaContext:
    """At each step, `push` the inputs, match or learn the samples that it returns, then `advance`."""

    def __init__(self, settings: GwrSettings, dimension: int, positions: int = 1) -> None:
        self._settings = settings
        self.samples: Floats = np.zeros((positions, settings.depth + 1, dimension), np.float32)
        self.fresh = True

    def reset(self) -> None:
        self.samples[:] = 0
        self.fresh = True

    def push(self, inputs: Array) -> Floats:
        """The samples [x, C_1..C_K] of one input a position. They last until `advance`: copy those to keep."""
        filled = None if self.fresh and self._settings.warm_start else 1
        self.samples[:, :filled] = inputs.reshape(len(self.samples), 1, -1)
        self.fresh = False
        return self.samples

    def advance(self, winner_weights: Floats | None = None) -> None:
        """Prepare the next step. The rules other than "input" need each position's winner, `weights[best]`."""
        rule = self._settings.context_rule
        sources = self.samples if rule == "input" or winner_weights is None else winner_weights
        positions, _, dimension = self.samples.shape
        rows = self.samples.reshape(positions, -1)
        advance_all(rows, sources.reshape(rows.shape), dimension, np.float32(self._settings.beta), rule == "equation9")

    def state(self) -> State:
        return {"samples": self.samples.copy(), "fresh": np.array(self.fresh)}

    def restore(self, state: State) -> None:
        self.samples[:] = state["samples"]
        self.fresh = bool(state["fresh"])
