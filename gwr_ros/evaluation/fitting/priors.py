"""Make the hierarchy's priors from made-up scenes of the drawn actor. No recording has a part in them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, eigh, solve_triangular

from gwr_ros.arrays import Array, Floats
from gwr_ros.evaluation.workers import run_all
from gwr_ros.frames import FRAME_PERIOD, Detection, Detections, make_frame
from gwr_ros.networks.gamma_gwr import GammaGWR
from gwr_ros.networks.gwr_settings import GwrSettings
from gwr_ros.networks.mirrored import FLIPPED, KEPT, unit
from gwr_ros.recognition import neurons
from gwr_ros.recognition.cell_layer import BANDS, SAMPLE_SHAPE, VIEWS, CellContext
from gwr_ros.recognition.encoder import CELL_WIDTH, SO_FAR, Encoder, Encoding, folded_roots
from gwr_ros.recognition.priors import Priors
from gwr_ros.sources.synthetic.everyday import everyday_scene
from gwr_ros.vision.front_end import FrontEnd
from gwr_ros.vision.percept import Percept

MOVEMENTS, TAKES, SECONDS = 400, 3, 3.0
G1_NEURONS, G1_SAMPLES = 128, 30_000
CELL_AXES, CODE_AXES = 112, 40
EVERYDAY_NEURONS = 300
_RIDGE = 0.3
"""Added to the variance between takes, as a share of its mean."""
_DETECTOR_FRAMES = 5
_FIRST_AGE, _STRIDE = 4, 5

Movement = Sequence[Sequence[Percept]]
"""Each take's percepts."""


class _Frame(NamedTuple):
    movement: int
    encoding: Encoding
    cells: Floats
    code: Floats


def see_movements(count: int = MOVEMENTS) -> list[Movement]:
    return run_all([partial(_see_movement, movement) for movement in range(count)], "drawing everyday movement")


def _see_movement(movement: int) -> Movement:
    """Every other take is seen with a detector, so that it matters little whether a lesson had one."""
    takes = []
    for take in range(TAKES):
        front_end, percepts = FrontEnd(), []
        for number, (picture, box) in enumerate(everyday_scene(movement, take, SECONDS)):
            frame = make_frame(picture, number * FRAME_PERIOD, restart=not number)
            if take % 2 and number % _DETECTOR_FRAMES == 0:
                frame = replace(frame, detections=(Detections(frame.stamp, (Detection(box, 1.0),)),))
            percepts += [replace(one.slim(), patch=None) for one in front_end.see(frame).percepts[:1] if one.attended]
        takes.append(percepts)
    return takes


def grow_g1(movements: Sequence[Movement]) -> Floats:
    """A Gamma-GWR's neurons, grown on fields that are drawn by how much they change."""
    random, chosen = np.random.default_rng(0), []
    takes = [take for movement in movements for take in movement if any(percept.moving for percept in take)]
    for take in takes:
        cells = [percept.cells.ravel() for percept in take if percept.cells is not None]
        context = CellContext(cells[0])
        samples = np.concatenate([context.samples(one) for one in cells])
        lengths = np.linalg.norm(samples, axis=1).astype(float) + 1e-9
        chosen.append(samples[random.choice(len(samples), G1_SAMPLES // len(takes), p=lengths / lengths.sum())])
    samples = unit(random.permutation(np.concatenate(chosen)).reshape(-1, *SAMPLE_SHAPE))
    rules = GwrSettings(max_neurons=G1_NEURONS, activation_threshold=math.exp(-0.7), recycle=False, epsilon_best=0.5)
    network = GammaGWR(rules, dimension=SAMPLE_SHAPE[1], alphas=(1, 1), depth=1)
    for sample in samples:
        # By direction alone, as G1 matches them: the neuron with the shortest weights would otherwise win all.
        directions = unit(network.weights).reshape(network.size, sample.size)
        network.learn_samples(sample[None], distances=2 - 2 * (directions @ sample.ravel())[None])
    return np.ascontiguousarray(unit(network.weights).reshape(network.size, -1).T)


def fit_priors(movements: Sequence[Movement], g1_neurons: Floats) -> Priors:
    def blank(width: int, axes: int) -> tuple[Floats, Floats]:
        return np.zeros((VIEWS, width), np.float32), np.zeros((VIEWS, 2, width, axes), np.float32)

    def fitted(vectors: Floats, axes: int) -> tuple[Floats, Floats]:
        means, bases = zip(*(discriminant_axes(vectors[:, view], groups, axes) for view in range(VIEWS)), strict=True)
        return np.array(means), np.array(bases)

    none = np.zeros((0, 2, 0), np.float32)
    blanks = (*blank(CELL_WIDTH, CELL_AXES), *blank(BANDS * g1_neurons.shape[1], CODE_AXES))
    frames = _encode(movements, Priors(g1_neurons, *blanks, none, none))
    groups = np.array([one.movement for one in frames])
    cells, codes = np.array([one.cells for one in frames]), np.array([one.code for one in frames])
    priors = Priors(g1_neurons, *fitted(cells, CELL_AXES), *fitted(codes, CODE_AXES), none, none)
    encodings = [one.encoding for one in _encode(movements, priors)]
    return replace(
        priors,
        g2_everyday=_summarise(np.array([one.g2 for one in encodings]), EVERYDAY_NEURONS),
        sts_everyday=_summarise(np.array([one.sts for one in encodings]), EVERYDAY_NEURONS),
    )


def discriminant_axes(vectors: Floats, groups: Array, count: int) -> tuple[Floats, Floats]:
    """The mean, and the principal axes scaled so that what differs within a group counts little.

    The scaling is triangular, so the first few axes are good without the rest.
    """
    mean = vectors[:, KEPT].mean(axis=0)
    centred = vectors - np.stack([mean, np.zeros_like(mean)])
    members = [centred[groups == group] for group in np.unique(groups)]
    residuals = np.concatenate([one - one.mean(axis=0) for one in members])
    bases, within, width = [], [], vectors.shape[2]
    for half in (KEPT, FLIPPED):
        values = np.ascontiguousarray(centred[:, half])
        bases.append(eigh(values.T @ values, subset_by_index=(width - count, width - 1))[1][:, ::-1])
        within.append(np.cov(residuals[:, half] @ bases[-1], rowvar=False))
    ridge = _RIDGE * np.mean([one.diagonal() for one in within]) * np.eye(count)
    axes = [
        solve_triangular(cholesky(one + ridge), basis.T, trans="T").T for basis, one in zip(bases, within, strict=True)
    ]
    return mean, np.array(axes, np.float32)


def _encode(movements: Sequence[Movement], priors: Priors) -> list[_Frame]:
    encoder, frames = Encoder(priors, G1_NEURONS), []
    for number, movement in enumerate(movements):
        for take in movement:
            context = encoder.new_context()
            for index, percept in enumerate(take):
                encoding = encoder.encode(context, percept)
                if percept.moving and encoding.age >= _FIRST_AGE and index % _STRIDE == 0:
                    code = folded_roots(context.codes[SO_FAR:])[:, :, 0]
                    frames.append(_Frame(number, encoding, unit(context.cells[SO_FAR]), code))
    return frames


def _summarise(samples: Floats, count: int) -> Floats:
    weights = samples.copy()
    return weights[neurons.merge(weights, np.ones(len(weights), np.float32), len(weights) - count)]
