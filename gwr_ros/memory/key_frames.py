"""The default preset: each category of Episodic TopoART becomes a key frame, and cuts and places part the episodes."""

import math
from dataclasses import replace

import numpy as np

from gwr_ros.arrays import Array, Floats, State, nest, unnest
from gwr_ros.memory.boundaries import Boundaries
from gwr_ros.memory.catalogue import Catalogue, Worth
from gwr_ros.memory.snapshots import Snapshot, jpeg_of
from gwr_ros.memory.view_kernels import LENGTH
from gwr_ros.memory.views import quantise, values_used
from gwr_ros.networks.episodic_topoart import EpisodicTopoART
from gwr_ros.networks.topoart import complement_code
from gwr_ros.networks.topoart_kernels import overhang

_RHO = 0.86
_STEPS_OF_A_KEY_FRAME = 3
_SECONDS_OF_A_KEY_FRAME, _CLEARLY = 1.5, 1.25
"""A clear change after a pause makes the network's time leap, so that it gets a category and a stamp of its own."""
_STILL, _STILL_IN_NOISE = 0.004, 0.02
"""A frame this near to the latest category teaches nothing, so it is not learnt and the network's time stands still."""
_LOOK_ALIKE = 0.3
"""As a share of the distance at which a cue stops fitting."""
_LOOK_ALIKE_SECONDS = 3.0
_FIXED_CAMERA = 0.01
"""A view that usually changes by less from frame to frame."""
_NEARBY = 48
_SEARCH_EVERY = 32


class KeyFrames:
    """The network holds only the categories that can still learn; the catalogue keeps the rest, as bytes."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.store_pictures = True
        self._catalogue = catalogue
        self._echo = 0
        """The earlier key frame that the latest one was most like."""
        self.reset()

    def reset(self) -> None:
        self._boundaries = Boundaries()
        t_max = math.ceil(4 * _STEPS_OF_A_KEY_FRAME / (1 - _RHO))
        self._network = EpisodicTopoART(_RHO, beta_sbm=0.0, phi=1, tau=8, t_max=t_max)
        self._node, self._moment, self._began = -1, 0, 0.0
        self._box: Floats | None = None

    def learn(self, snapshot: Snapshot, episode: int) -> list[float]:
        """Returns the stamps at which new episodes are now known to have begun."""
        self._categorise(snapshot, episode, self._boundaries.unrest)
        began = self._boundaries.push(snapshot.stamp, snapshot.sample)
        return [] if began is None else [began]

    def finish(self) -> list[float]:
        """The end of a stream shows no further boundary."""
        return []

    def is_camera_still(self) -> bool:
        return self._boundaries.unrest < _FIXED_CAMERA

    def keep(self, snapshot: Snapshot, episode: int) -> int:
        point = quantise(snapshot.sample)
        used = values_used(snapshot.sample)
        picture = jpeg_of(snapshot.shrunk().image) if self.store_pictures else None
        worth = self._worth(point, used, episode)
        return self._catalogue.add_moment(point, picture, episode=episode, stamp=snapshot.stamp, worth=worth, used=used)

    def state(self) -> State:
        return {
            "counters": np.array([self._node, self._moment, self._echo]),
            "began": np.array(self._began),
            **nest("boundaries", self._boundaries.state()),
            **nest("network", self._network.state()),
        }

    def restore(self, state: State) -> None:
        self._node, self._moment, self._echo = state["counters"].tolist()
        self._began = state["began"].item()
        self._boundaries.restore(unnest("boundaries", state))
        self._network = EpisodicTopoART.from_state(unnest("network", state))
        if self._node >= 0:
            self._box = self._network.second.weights[self._network.second.row(self._node)].copy()

    def _categorise(self, snapshot: Snapshot, episode: int, unrest: float) -> None:
        coded, network = complement_code(snapshot.sample), self._network
        if self._box is not None:
            still = min(max(1.25 * unrest, _STILL), _STILL_IN_NOISE) * LENGTH
            novelty = overhang(self._box, coded, np.inf)
            if novelty <= still:
                return
            if novelty > _CLEARLY * still and snapshot.stamp - self._began > _SECONDS_OF_A_KEY_FRAME:
                network.time += _STEPS_OF_A_KEY_FRAME
        if network.second.steps % network.settings.tau == 0:
            network.second.drop_frozen(network.time)
        _, resonance = network.learn_coded(coded)
        assert resonance is not None  # With phi = 1 the first module lets everything through.
        self._box = network.second.weights[network.second.row(resonance.best)].copy()
        centre = network.second.centre(resonance.best)
        moments = self._catalogue.moments
        row = moments.find(self._moment) if resonance.best == self._node else None
        if row is None:
            self._drop_fleeting(snapshot.stamp, episode)
            self._node, self._moment = resonance.best, self.keep(replace(snapshot, sample=centre), episode)
            self._began = snapshot.stamp
        else:
            self._catalogue.categories[moments["slot"][row]] = quantise(centre)
            moments.set(row)

    def _drop_fleeting(self, now: float, episode: int) -> None:
        """A repeated movement or a shaking camera goes through the same views again and again: keep few of them."""
        moments = self._catalogue.moments
        if len(moments) < 2 or moments["id"][-1] != self._moment or moments["worth"][-1] != int(Worth.REDUNDANT):
            return
        if (
            moments["episode"][-2] == episode
            and now - moments["stamp"][-2] < _LOOK_ALIKE_SECONDS
            and self._echo_is_of(episode)
        ):
            self._catalogue.remove_moments(np.array([len(moments) - 1]))

    def _echo_is_of(self, episode: int) -> bool:
        row = self._catalogue.moments.find(self._echo)
        return row is not None and bool(self._catalogue.moments["episode"][row] == episode)

    def _worth(self, point: Array, used: int, episode: int) -> Worth:
        """Redundant, if a key frame that is not itself redundant looks the same."""
        moments = self._catalogue.moments
        count = len(moments)
        opens_episode = count == 0 or moments["episode"][-1] != episode
        if opens_episode or moments.last_id % _SEARCH_EVERY == 0:
            rows = np.arange(count)
        else:
            # Between full searches, a second visit is followed along the key frames of the first.
            echo = int(moments["id"].searchsorted(self._echo))
            around = np.arange(max(echo - _NEARBY, 0), min(echo + _NEARBY, count))
            rows = np.concatenate((around, np.arange(max(count - _NEARBY, 0), count)))
        rows = rows[moments["worth"][rows] != int(Worth.REDUNDANT)]
        distances = self._catalogue.distances(rows, point[None], used)
        look_alike = distances.min(initial=np.inf) <= _LOOK_ALIKE * self._catalogue.preset.fits
        if look_alike:
            self._echo = moments["id"].item(rows[distances.argmin()])
        if opens_episode:
            return Worth.OPENS_EPISODE
        return Worth.REDUNDANT if look_alike else Worth.PLAIN
