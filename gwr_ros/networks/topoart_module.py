"""One module of a TopoART network: its categories, their edges and the clusters that these form."""

import math
from typing import NamedTuple

import numpy as np

from gwr_ros.arrays import Array, Floats, State
from gwr_ros.networks import topoart_kernels as kernels

_COLUMNS = {"ids": np.int64, "counts": np.int64, "starts": np.int64, "ends": np.float64, "sums": np.float64}
_SPARE_BYTES = 2**30
"""Rows are reserved generously so that they are seldom copied: they take no memory until they are written."""


class Resonance(NamedTuple):
    """The nodes that learnt a sample."""

    best: int
    second: int | None
    added: bool
    """Whether the best node was made for this sample."""
    permanent: bool
    """Whether the best node has now been met `phi` times."""


class Module:
    """Nodes lie in rows in the order of their making. A node's id stays when rows are removed.

    With `t_max`, the module is episodic: a node learns only while it is young, so a step scans only the last rows.
    """

    ids: Array
    counts: Array
    starts: Array
    ends: Array
    sums: Array

    def __init__(self, rho: float, beta_sbm: float, phi: int, tau: int, t_max: int | None) -> None:
        self.rho, self.beta_sbm, self.phi, self.tau, self.t_max = rho, beta_sbm, phi, tau, t_max
        self._rho_best = rho if t_max is None else (rho + 1) / 2
        self.size = self.steps = self._next_id = 0
        self.weights: Floats = np.empty((0, 0), np.float32)
        for name, kind in _COLUMNS.items():
            setattr(self, name, np.empty(0, kind))
        self.neighbours: dict[int, set[int]] = {}
        self._parents: dict[int, int] = {}
        """A forest over the permanent nodes, with a tree for each cluster and its oldest node as the root."""
        self._checked = 0
        """The rows before this one are known to be permanent."""

    def learn(self, coded: Floats, time: int) -> Resonance:
        if self.size == len(self.ids):
            self._grow(len(coded))
        best, second = kernels.find_winners(
            coded,
            self.weights,
            self.sums,
            self._first_young(time, self.rho),
            self._first_young(time, self._rho_best),
            self.size,
            self._rho_best,
            self.rho,
        )
        added = best < 0
        if added:
            best = self._add(coded, time)
        node, partner = self.ids.item(best), self.ids.item(second) if second >= 0 else None
        self._update(best, coded, time, 1.0)
        if partner is not None:
            self._update(second, coded, time, self.beta_sbm)
            self._link(node, partner)
        resonance = Resonance(node, partner, added, node in self._parents)
        self.steps += 1
        if self.steps % self.tau == 0:
            self._keep(self._checked, self.counts[self._checked : self.size] >= self.phi)
            self._checked = self.size
        return resonance

    def activations(self, coded: Floats) -> Array:
        """Each row's activation for prediction; minus infinity for a node that is not yet permanent."""
        activations = np.empty(self.size)
        kernels.activations(coded, self.weights, activations)
        activations[self.counts[: self.size] < self.phi] = -np.inf
        return activations

    def cluster(self, node: int) -> int | None:
        """The id of the oldest node connected to this one; None if it is not yet permanent."""
        parents = self._parents
        if node not in parents:
            return None
        while parents[node] != node:
            parents[node] = parents[parents[node]]
            node = parents[node]
        return node

    def row(self, node: int) -> int:
        return int(self.ids[: self.size].searchsorted(node))

    def box(self, node: int) -> tuple[Floats, Floats]:
        """A category's lowest and highest corner."""
        lower, complement = self.weights[self.row(node)].reshape(2, -1)
        return lower.copy(), 1 - complement

    def centre(self, node: int) -> Floats:
        """A node's output."""
        lower, upper = self.box(node)
        return (lower + upper) / np.float32(2)

    def drop_frozen(self, time: int) -> None:
        """Remove the nodes that are too old to learn; clusters are then those of the nodes that remain."""
        first = self._first_young(time, self.rho)
        if first:
            self._keep(0, np.arange(self.size) >= first)
            self._checked = max(self._checked - first, 0)
            self._find_clusters()

    def state(self) -> State:
        edges = sorted((node, other) for node, others in self.neighbours.items() for other in others if node < other)
        return {
            **{name: getattr(self, name)[: self.size].copy() for name in (*_COLUMNS, "weights")},
            "edges": np.array(edges, np.int64).reshape(-1, 2),
            "counters": np.array([self.steps, self._next_id]),
        }

    def restore(self, state: State) -> None:
        for name, kind in {**_COLUMNS, "weights": np.float32}.items():
            setattr(self, name, np.array(state[name], kind))
        self.size = len(self.ids)
        self.steps, self._next_id = state["counters"].tolist()
        self.neighbours = {node: set() for node in self.ids.tolist()}
        for node, other in state["edges"].tolist():
            self.neighbours[node].add(other)
            self.neighbours[other].add(node)
        self._find_clusters()

    def _first_young(self, time: int, rho: float) -> int:
        """The first row whose temporal match reaches `rho`."""
        if self.t_max is None or rho == 0:
            return 0
        # The limit often falls on a whole number, which rounding must not push to the one below.
        oldest = time - math.floor(self.t_max * (1 - rho) + 1e-9)
        return int(self.starts[: self.size].searchsorted(oldest))

    def _grow(self, width: int) -> None:
        capacity = self.size + min(max(7 * self.size, 16), max(_SPARE_BYTES // (4 * width), self.size // 4))
        for name in (*_COLUMNS, "weights"):
            old = getattr(self, name)
            new = np.empty((capacity, width) if name == "weights" else capacity, old.dtype)
            if self.size:
                new[: self.size] = old[: self.size]
            setattr(self, name, new)

    def _add(self, coded: Floats, time: int) -> int:
        row = self.size
        self.weights[row] = coded
        self.ids[row], self.starts[row], self.ends[row] = self._next_id, time, time
        # The update that follows counts once more; as in the authors' library, an episodic node so starts at two.
        self.counts[row] = self.t_max is not None
        self.neighbours[self._next_id] = set()
        self.size, self._next_id = row + 1, self._next_id + 1
        return row

    def _update(self, row: int, coded: Floats, time: int, beta: float) -> None:
        self.sums[row] = kernels.adapt(coded, self.weights[row], beta)
        self.ends[row] += beta * (time - self.ends.item(row))
        self.counts[row] = count = self.counts.item(row) + 1
        node = self.ids.item(row)
        if count >= self.phi and node not in self._parents:
            self._make_permanent(node)

    def _make_permanent(self, node: int) -> None:
        self._parents[node] = node
        for other in self.neighbours[node]:
            self._join(node, other)

    def _link(self, node: int, other: int) -> None:
        if other not in self.neighbours[node]:
            self.neighbours[node].add(other)
            self.neighbours[other].add(node)
            self._join(node, other)

    def _join(self, node: int, other: int) -> None:
        ours, theirs = self.cluster(node), self.cluster(other)
        if ours is not None and theirs is not None:
            self._parents[max(ours, theirs)] = min(ours, theirs)

    def _find_clusters(self) -> None:
        self._parents = {}
        for node in self.ids[: self.size][self.counts[: self.size] >= self.phi].tolist():
            self._make_permanent(node)

    def _keep(self, first: int, kept: Array) -> None:
        """Of the rows from `first` on, remove those not marked, with their edges."""
        if kept.all():
            return
        for node in self.ids[first : self.size][~kept].tolist():
            for other in self.neighbours.pop(node):
                self.neighbours[other].remove(node)
        size = first + int(np.count_nonzero(kept))
        for name in (*_COLUMNS, "weights"):
            column = getattr(self, name)
            column[first:size] = column[first : self.size][kept]
        self.size = size
