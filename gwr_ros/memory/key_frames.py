"""Episodic TopoART turns the stream into categories; each becomes a key frame of the catalogue."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gwr_ros.arrays import Array, Floats, Pixels, State, nest, unnest
from gwr_ros.memory.catalogue import Catalogue, Worth
from gwr_ros.memory.views import Preset, quantise
from gwr_ros.networks.episodic_topoart import EpisodicTopoART
from gwr_ros.networks.topoart import complement_code
from gwr_ros.networks.topoart_kernels import overhang

_PICTURE_AREA = 160 * 120
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 70]
_STEPS_OF_A_KEY_FRAME = 3
_SECONDS_OF_A_KEY_FRAME, _CLEARLY = 1.5, 1.25
"""A clear change after a pause makes the network's time leap, so that it gets a category and a stamp of its own."""
_STILL, _STILL_IN_NOISE = 0.004, 0.02
"""A frame this near to the latest category teaches nothing, so it is not learnt and the network's time stands still."""
_LOOK_ALIKE = 0.3
"""As a share of the distance at which a cue stops fitting."""
_NEARBY = 48
_SEARCH_EVERY = 32


@dataclass(frozen=True)
class Glimpse:
    """A frame that may yet become a key frame."""

    stamp: float
    image: Pixels
    sample: Floats

    def shrunk(self) -> "Glimpse":
        height, width = self.image.shape[:2]
        scale = math.sqrt(_PICTURE_AREA / (width * height))
        if scale > 0.99:
            return replace(self, image=self.image.copy())
        size = (max(round(width * scale), 1), max(round(height * scale), 1))
        return replace(self, image=cv2.resize(self.image, size, interpolation=cv2.INTER_LINEAR))


class KeyFrames:
    """The network holds only the categories that can still learn; the catalogue keeps the rest, as bytes."""

    def __init__(self, catalogue: Catalogue, preset: Preset, store_pictures: bool) -> None:
        self._catalogue, self._preset, self._store_pictures = catalogue, preset, store_pictures
        self._echo = 0
        """The earlier key frame that the latest one was most like."""
        self.reset()

    def reset(self) -> None:
        rho = self._preset.rho
        t_max = math.ceil(4 * _STEPS_OF_A_KEY_FRAME / (1 - rho))
        self._network = EpisodicTopoART(rho, beta_sbm=0.0, phi=1, tau=8, t_max=t_max)
        self._node, self._moment, self._began = -1, 0, 0.0
        self._box: Floats | None = None

    def learn(self, glimpse: Glimpse, episode: int, unrest: float) -> None:
        coded, network = complement_code(glimpse.sample), self._network
        if self._box is not None:
            still = min(max(1.25 * unrest, _STILL), _STILL_IN_NOISE) * self._preset.length
            novelty = overhang(self._box, coded, np.inf)
            if novelty <= still:
                return
            if novelty > _CLEARLY * still and glimpse.stamp - self._began > _SECONDS_OF_A_KEY_FRAME:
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
            self._node, self._moment = resonance.best, self.keep(replace(glimpse, sample=centre), episode)
            self._began = glimpse.stamp
        else:
            self._catalogue.centres[moments["slot"][row]] = quantise(centre)
            moments.set(row)

    def keep(self, glimpse: Glimpse, episode: int) -> int:
        point = quantise(glimpse.sample)
        used = self._preset.used(glimpse.sample)
        picture = cv2.imencode(".jpg", glimpse.shrunk().image, _JPEG)[1].tobytes() if self._store_pictures else None
        worth = self._worth(point, used, episode)
        return self._catalogue.add_moment(point, picture, episode=episode, stamp=glimpse.stamp, worth=worth, used=used)

    def state(self) -> State:
        return {
            "counters": np.array([self._node, self._moment, self._echo]),
            "began": np.array(self._began),
            **nest("network", self._network.state()),
        }

    def restore(self, state: State) -> None:
        self._node, self._moment, self._echo = state["counters"].tolist()
        self._began = state["began"].item()
        self._network = EpisodicTopoART.from_state(unnest("network", state))
        if self._node >= 0:
            self._box = self._network.second.weights[self._network.second.row(self._node)].copy()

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
        look_alike = distances.min(initial=np.inf) <= _LOOK_ALIKE * self._preset.fits
        if look_alike:
            self._echo = moments["id"].item(rows[distances.argmin()])
        if opens_episode:
            return Worth.OPENS_EPISODE
        return Worth.REDUNDANT if look_alike else Worth.PLAIN
