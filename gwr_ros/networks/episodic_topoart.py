"""Episodic TopoART (Tscherepanow, Kühnel and Riechers, 2012): clusters of samples that are close in space and time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gwr_ros.arrays import Floats
from gwr_ros.errors import InputError
from gwr_ros.networks.topoart import TopoART, TopoArtSettings
from gwr_ros.networks.topoart_module import Resonance
from gwr_ros.settings import setting


@dataclass(frozen=True)
class EpisodicSettings(TopoArtSettings):
    t_max: int = setting(200, "Steps after which the temporal match has fallen to zero", 1, 10**9)


@dataclass(frozen=True)
class Recollection:
    """A node of the second module, as a recall returns it."""

    node: int
    episode: int
    """Its cluster's id, which changes if the cluster is later joined to an older one."""
    start: int
    end: float
    """The learning steps that it spans."""
    output: Floats
    """The centre of its box."""
    activation: float | None = None
    """How near the stimulus is to its box, from 0 to 1."""


class EpisodicTopoART(TopoART):
    """A node learns only while it is young, so a step takes the same time however much has been learnt."""

    def __init__(
        self, rho: float = 0.86, beta_sbm: float = 0.5, phi: int = 1, tau: int = 200, t_max: int = 200
    ) -> None:
        self._build(EpisodicSettings(rho, beta_sbm, phi, tau, t_max), t_max)
        self._t_max = t_max

    def learn_coded(self, coded: Floats) -> tuple[Resonance, Resonance | None]:
        if self.first.steps % self.settings.tau == 0:
            # Only the second module is ever recalled.
            self.first.drop_frozen(self.time)
        return super().learn_coded(coded)

    def reset_context(self) -> None:
        """End the episode: let so much time pass that no node can learn the next sample."""
        self.time += self._t_max

    def recall(self, x: ArrayLike, max_episodes: int | None = None) -> list[Recollection]:
        """Inter-episode recall: the node nearest to the stimulus in each episode, best first."""
        if max_episodes is not None and max_episodes < 1:
            raise InputError(f"max_episodes must be at least 1, not {max_episodes}")
        activations = self.second.activations(self._code(x))
        found: dict[int, Recollection] = {}
        for row in np.argsort(activations, kind="stable")[::-1]:
            node = self.second.ids.item(row)
            episode = self.second.cluster(node)
            if episode is None or len(found) == max_episodes:
                break
            if episode not in found:
                found[episode] = self._recollect(node, activations.item(row))
        return list(found.values())

    def replay(self, node: int) -> list[Recollection]:
        """Intra-episode recall: the nodes that follow this one, taking the longest stride in time at each."""
        walk = [self._recollect(node)]
        while (following := self.successor(walk[-1].node)) is not None:
            walk.append(self._recollect(following))
        return walk[1:]

    def successor(self, node: int) -> int | None:
        """Of the later permanent nodes that share an edge with this one, the farthest in time."""
        module = self.second
        here = module.row(node)

        def stride(other: int) -> tuple[float, int]:
            there = module.row(other)
            return module.starts[there] - module.starts[here] + abs(module.ends[there] - module.ends[here]), other

        later = (other for other in module.neighbours[node] if other > node and module.cluster(other) is not None)
        return max(later, key=stride, default=None)

    def _recollect(self, node: int, activation: float | None = None) -> Recollection:
        module = self.second
        episode = module.cluster(node)
        if episode is None:
            raise InputError(f"the second module has no permanent node {node}")
        row, centre = module.row(node), module.centre(node)
        return Recollection(node, episode, module.starts.item(row), module.ends.item(row), centre, activation)
