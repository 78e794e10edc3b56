"""TopoART (Tscherepanow, 2010): online clustering into boxes that are linked when they learn the same sample."""

import json
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gwr_ros.arrays import Floats, State, nest, unnest
from gwr_ros.errors import InputError
from gwr_ros.networks.topoart_module import Module, Resonance
from gwr_ros.networks.vectors import as_rows
from gwr_ros.settings import Settings, setting

Network = TypeVar("Network", bound="TopoART")


@dataclass(frozen=True)
class TopoArtSettings(Settings):
    rho: float = setting(0.86, "Vigilance of the first module; the second has (rho + 1) / 2", 0, 1)
    beta_sbm: float = setting(0.5, "Learning rate of the second-best node", 0, 1)
    phi: int = setting(1, "Samples that make a node permanent", 1, 10**9)
    tau: int = setting(200, "Steps between removals of the nodes that are not permanent", 1, 10**9)


class TopoART:
    """Two modules: the first filters noise, and the second clusters what it lets through. Samples lie in [0, 1]."""

    def __init__(self, rho: float = 0.86, beta_sbm: float = 0.5, phi: int = 1, tau: int = 200) -> None:
        self._build(TopoArtSettings(rho, beta_sbm, phi, tau), t_max=None)

    def _build(self, settings: TopoArtSettings, t_max: int | None) -> None:
        self.settings = settings
        self.first, self.second = (
            Module(rho, settings.beta_sbm, settings.phi, settings.tau, t_max)
            for rho in (settings.rho, (settings.rho + 1) / 2)
        )
        self.dimension: int | None = None
        self.time = 0

    def __len__(self) -> int:
        """The number of nodes in the second module."""
        return self.second.size

    @property
    def clusters(self) -> dict[int, list[int]]:
        """The permanent nodes of the second module, by cluster. A cluster's id is that of its oldest node."""
        clusters: dict[int, list[int]] = {}
        for node in self.second.neighbours:
            if (cluster := self.second.cluster(node)) is not None:
                clusters.setdefault(cluster, []).append(node)
        return clusters

    def learn_one(self, x: ArrayLike) -> None:
        self.learn_coded(self._code(x))

    def learn_coded(self, coded: Floats) -> tuple[Resonance, Resonance | None]:
        """Learn a sample that is known to be valid and is complement-coded, and say what each module made of it."""
        self.dimension = len(coded) // 2
        first = self.first.learn(coded, self.time)
        second = self.second.learn(coded, self.time) if first.permanent else None
        self.time += 1
        return first, second

    def predict_one(self, x: ArrayLike) -> int | None:
        """The second module's cluster nearest to the sample; None while nothing is known."""
        activations = self.second.activations(self._code(x))
        if not len(activations):
            return None
        newest_best = len(activations) - 1 - activations[::-1].argmax()
        return self.second.cluster(self.second.ids.item(newest_best))

    def state(self) -> State:
        return {
            "settings": np.array(json.dumps(asdict(self.settings), default=lambda number: number.item())),
            "counters": np.array([self.time, self.dimension or 0]),
            **nest("first", self.first.state()),
            **nest("second", self.second.state()),
        }

    @classmethod
    def from_state(cls: type[Network], state: State) -> Network:
        settings: dict[str, Any] = json.loads(state["settings"].item())
        network = cls(**settings)
        network.time, dimension = state["counters"].tolist()
        network.dimension = dimension or None
        network.first.restore(unnest("first", state))
        network.second.restore(unnest("second", state))
        return network

    def _code(self, x: ArrayLike) -> Floats:
        sample = as_rows(x, self.dimension, single=True)[0]
        coded = complement_code(sample)
        if coded.min() < 0:
            raise InputError(f"a sample's values must lie in [0, 1], not in [{sample.min():g}, {sample.max():g}]")
        return coded


def complement_code(sample: Floats) -> Floats:
    """A point as a box without extent: its lowest corner, then the complement of its highest."""
    return np.concatenate((sample, np.float32(1) - sample))
