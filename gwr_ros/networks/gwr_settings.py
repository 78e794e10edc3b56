"""The constants of a Gamma-GWR, and the rules in which the default departs from Parisi et al. (2017)."""

from dataclasses import dataclass

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.settings import Settings, setting

CONTEXT_RULES = ("input", "winner", "equation9")


@dataclass(frozen=True)
class GwrSettings(Settings):
    depth: int = setting(3, "K, the number of context descriptors; 0 is the plain GWR", 0, 100, stored=True)
    beta: float = setting(0.7, "Share of a context descriptor that it keeps at each step", 0, 1)
    activation_threshold: float = setting(0.7, "a_T: a neuron is added when exp(-distance) is below it", 0, 1)
    firing_threshold: float = setting(0.1, "f_T: the firing counter below which a neuron is habituated", 0, 1)
    tau_best: float = setting(0.3, "Habituation rate of the winner", 0, 0.5)
    tau_neighbour: float = setting(0.1, "Habituation rate of its neighbours", 0, 0.5)
    kappa: float = setting(1.05, "Firing counters settle at 1 - 1 / kappa", 1, 2)
    epsilon_best: float = setting(0.1, "Learning rate of the winner", 0, 1)
    epsilon_neighbour: float = setting(0.0, "Learning rate of its neighbours; at 0 a step rewrites one neuron", 0, 1)
    max_age: int = setting(200, "Age above which an edge is removed", 1, 10**9)
    delta_plus: float = setting(1.0, "Gain of the shown label in the winner's row of the label matrix", 1e-6, 1e6)
    delta_minus: float = setting(0.1, "Loss of every other label in that row", 0, 1e6)
    max_neurons: int = setting(2000, "Neuron budget", 2, 10**6)
    max_edges: int = setting(8, "Edges of one neuron; one more replaces the oldest", 2, 1000, stored=True)
    recycle: bool = setting(True, "At the budget, a new neuron replaces the least useful one")
    context_rule: str = setting(
        "input",
        "Filter the context from the inputs, or from the winner's weights as in Algorithm 1 or as in Eq. 9",
        choices=CONTEXT_RULES,
    )
    warm_start: bool = setting(True, "A sequence's context starts as its first input, not as zeros")
    grow_on_error: bool = setting(True, "Add a neuron when the winner carries another label than the one shown")
    grow_on_sample: bool = setting(True, "Put a new neuron on the sample, without waiting for habituation")
    prune: bool = setting(False, "Remove a neuron when its last edge has grown too old")
    protect_labelled: bool = setting(True, "Only its own label moves a labelled neuron, and it is never pruned")


PAPER = GwrSettings(
    epsilon_neighbour=0.001,
    max_edges=64,
    recycle=False,
    context_rule="winner",
    warm_start=False,
    grow_on_error=False,
    grow_on_sample=False,
    prune=True,
    protect_labelled=False,
)
"""Algorithm 1 with Table 1, as far as the budgets for neurons and edges allow."""


def paper_alphas(depth: int, as_printed: bool = False) -> Floats:
    """Table 2's weights of the input and each context. Eq. 14 as printed has the sign of the exponential wrong."""
    # As printed, the deepest contexts count most.
    alphas = 1 / (depth + 1) + (-1 if as_printed else 1) * np.exp(-(np.arange(depth + 1) + 2.0))
    return np.asarray(alphas / alphas.sum(), np.float32)
