"""The default hierarchy with one part taken out or made random, to measure what that part adds.

Whatever rests on the part is derived again without it, so that nothing else is weakened. Only the calibration stays.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gwr_ros.arrays import Array, Floats
from gwr_ros.evaluation.fitting.priors import Movement, fit_priors
from gwr_ros.networks.mirrored import cosines, products, unit
from gwr_ros.recognition import neurons
from gwr_ros.recognition.cell_layer import VIEWS
from gwr_ros.recognition.encoder import G2_CELL_AXES, Encoder, Encoding, MovementContext
from gwr_ros.recognition.hierarchy import RobotHierarchy
from gwr_ros.recognition.labelled_layer import LabelledLayer
from gwr_ros.recognition.priors import Priors, load_priors
from gwr_ros.recognition.readout import SHARES, Readout
from gwr_ros.recognition.settings import RecognizerSettings

Factory = Callable[..., RobotHierarchy]
"""Takes the settings, and perhaps `priors`."""
_SCORERS = ("g2", "sts", "means")


class _EncoderWithoutG1(Encoder):
    def _read(self, context: MovementContext) -> tuple[Encoding, float]:
        whole, steadiness = super()._read(context)
        g2, sts = _without_code(whole.g2, whole.sts, self._priors)
        return replace(whole, g2=g2, sts=sts), steadiness


class _RandomLayer(LabelledLayer):
    """Its neurons' weights are random and stay so. A lesson only gives its label to those that win."""

    def grow(self, samples: Floats, owner: int, kind: int) -> tuple[Floats, Array]:
        pool = unit(np.random.default_rng(0).standard_normal((self.budget, *samples.shape[1:]), np.float32))
        winners, wins = np.unique(cosines(products(samples, pool)).argmax(axis=1), return_counts=True)
        return pool[winners], neurons.describe(len(winners), owner, kind, wins)


def ablations(whole: Factory, movements: Sequence[Movement]) -> dict[str, Factory]:
    """Variants of the hierarchy that `whole` builds. `movements` are those that its priors were made from."""
    shape = load_priors().g1_neurons.shape
    random_g1 = np.random.default_rng(0).standard_normal(shape, np.float32) / np.float32(np.sqrt(shape[0]))
    return {
        "g1_bypassed": partial(_without_g1, whole),
        "g2_bypassed": partial(_silencing, whole, ("g2",)),
        "sts_bypassed": partial(_silencing, whole, ("sts",)),
        "all_bypassed": partial(_silencing, partial(_without_g1, whole), ("g2", "sts")),
        "no_readout": partial(_silencing, whole, ("means",)),
        "g1_frozen": partial(whole, priors=fit_priors(movements, random_g1)),
        "g2_frozen": partial(_randomising, whole, "g2"),
        "sts_frozen": partial(_randomising, whole, "sts"),
    }


def _without_code(g2: Floats, sts: Floats, priors: Priors) -> tuple[Floats, Floats]:
    cells = sts.reshape(*sts.shape[:-1], VIEWS, -1)[..., : priors.cell_axes.shape[-1]]
    return unit(g2[..., : 2 * G2_CELL_AXES]), unit(cells.reshape(*sts.shape[:-1], -1))


def _without_g1(whole: Factory, settings: RecognizerSettings) -> RobotHierarchy:
    hierarchy, priors = whole(settings), load_priors()
    g2, sts = _without_code(priors.g2_everyday, priors.sts_everyday, priors)
    hierarchy.encoder = _EncoderWithoutG1(priors, settings.g1_neurons)
    hierarchy.readout = Readout(
        replace(priors, g2_everyday=g2, sts_everyday=sts), settings.g2_neurons, settings.sts_neurons
    )
    return hierarchy


def _silencing(whole: Factory, parts: Sequence[str], settings: RecognizerSettings) -> RobotHierarchy:
    """The others take over these parts' share of a label's score."""
    hierarchy, shares = whole(settings), SHARES * [scorer not in parts for scorer in _SCORERS]
    hierarchy.readout.shares = shares / shares.sum()
    return hierarchy


def _randomising(whole: Factory, name: str, settings: RecognizerSettings) -> RobotHierarchy:
    hierarchy = whole(settings)
    layer = getattr(hierarchy.readout, name)
    setattr(hierarchy.readout, name, _RandomLayer(layer.shape, layer.budget, layer.weights))
    return hierarchy
