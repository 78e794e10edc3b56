"""The paper preset: Episodic TopoART unchanged. Its nodes are the key frames, and its clusters the episodes."""

from itertools import pairwise

from gwr_ros.arrays import State
from gwr_ros.memory.catalogue import Catalogue, Worth
from gwr_ros.memory.snapshots import Snapshot, jpeg_of
from gwr_ros.memory.views import quantise
from gwr_ros.networks.episodic_topoart import EpisodicTopoART

_RHO, _T_MAX = 0.7, 400
_YOUTH = round(_T_MAX * (1 - _RHO) / 2)
"""The steps for which a node of the second module can learn, and so gain edges."""


class Clusters:
    """The network holds only the nodes that may still change; the catalogue keeps the boxes and edges of all."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.store_pictures = True
        self._catalogue = catalogue
        self.reset()

    def reset(self) -> None:
        self._network = EpisodicTopoART(_RHO, beta_sbm=0.25, phi=5, tau=200, t_max=_T_MAX)
        self._openings: dict[int, Snapshot] = {}
        """The frame that made each node."""
        self._moments: dict[int, int] = {}
        """The key frame of each permanent node."""
        self._settled = -1
        """Up to this node, it is known where clusters begin."""

    def learn(self, snapshot: Snapshot, episode: int) -> list[float]:
        """Returns the stamps at which new episodes are now known to have begun."""
        network, module = self._network, self._network.second
        if network.time == 0:
            # Too brief a stream makes no node, and yet its episode must have something to show.
            self.keep(snapshot, episode, Worth.OPENS_EPISODE)
        _, resonance = network.learn_coded(snapshot.sample)
        if resonance is not None:
            if resonance.added:
                self._openings[resonance.best] = snapshot.shrunk()
            for node in (resonance.best, resonance.second):
                if node is not None and module.cluster(node) is not None:
                    self._record(node, episode)
        began = self._settle(network.time - _YOUTH)
        if network.time % _YOUTH == 0:
            module.drop_frozen(network.time - 2 * _YOUTH)
            self._openings = {node: first for node, first in self._openings.items() if node in module.neighbours}
            self._moments = {node: moment for node, moment in self._moments.items() if node in module.neighbours}
        return began

    def finish(self) -> list[float]:
        """The same at the end of a stream, when no edge can come any more."""
        began = self._settle(self._network.time + 1)
        self.reset()
        return began

    def is_camera_still(self) -> bool:
        """Never: the network sees every frame, and visits do not divide its clusters."""
        return False

    def keep(self, snapshot: Snapshot, episode: int, worth: Worth = Worth.PLAIN) -> int:
        picture = jpeg_of(snapshot.shrunk().image) if self.store_pictures else None
        point, stamp = quantise(snapshot.sample), snapshot.stamp
        return self._catalogue.add_moment(point, picture, episode=episode, stamp=stamp, worth=worth, used=len(point))

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        """A reopened memory begins a new cluster."""

    def _record(self, node: int, episode: int) -> None:
        network, moments = self._network, self._catalogue.moments
        if node not in self._moments:
            self._moments[node] = self.keep(self._openings[node], episode)
        if (row := moments.find(self._moments[node])) is not None:
            self._catalogue.categories[moments["slot"][row]] = quantise(
                network.second.weights[network.second.row(node)]
            )
            moments.set(row)
        for other in {node, *network.second.neighbours[node]} & self._moments.keys():
            if (row := moments.find(self._moments[other])) is not None:
                successor = network.successor(other)
                moments.set(row, successor=0 if successor is None else self._moments.get(successor, 0))

    def _settle(self, frozen_before: int) -> list[float]:
        """An episode begins at a permanent node that no edge passes. Clusters that overlap in time stay together."""
        module, began = self._network.second, []

        def counts(node: int) -> bool:
            return node in self._moments or module.starts[module.row(node)] >= frozen_before

        for last, node in pairwise(filter(counts, module.neighbours)):
            if node <= self._settled:
                continue
            if node not in self._moments or module.starts[module.row(last)] >= frozen_before:
                break
            earlier = [other for other in self._moments if other < node]
            across = {end for other in earlier for end in module.neighbours[other] if end >= node and counts(end)}
            if across and not across & self._moments.keys():
                break
            self._settled = node
            if not across:
                began.append(self._openings[node].stamp)
        return began
