"""Labels from a model of format 1, of which only the mean of the motion crop's cells and their scatter are of use.

They have no body view and no G1 code, so all labels are first compared by the motion crop alone. Where an inherited
one wins there, that is the answer.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gwr_ros.arrays import Array, Floats, State, unnest
from gwr_ros.networks.linear_discriminant import LinearDiscriminant
from gwr_ros.networks.mirrored import FLIPPED, KEPT, cosines, facing_alike, products, unit
from gwr_ros.recognition.calibration import Evidence, agreements, familiarity, maturities, rival_cues
from gwr_ros.recognition.encoder import CELL_WIDTH, Encoding
from gwr_ros.recognition.labelled_layer import GIVE_WAY_COSINE
from gwr_ros.recognition.priors import Priors
from gwr_ros.teaching.heritage import Heritage
from gwr_ros.vision.descriptors.cells import CHANNELS, POSE_CHANNELS
from gwr_ros.vision.percept import MOTION_CROP

RIDGE = 1.0
LESSON_FRAMES = 25
"""Format 1 counted at most this many frames of each showing."""
TWIN_COST = 0.5
"""The share of its fit that a label loses by facing the way of a label that is its mirror image."""
_PLACES = np.arange(CELL_WIDTH).reshape(-1, CHANNELS)
_FORMER_ORDER = np.argsort(np.concatenate([_PLACES[:, :POSE_CHANNELS], _PLACES[:, POSE_CHANNELS:]], axis=None))
"""Format 1 had all the pose channels before all the motion channels."""


def former_means(state: State) -> Floats:
    """Each label's mean crop, from the state of a format 1 hierarchy."""
    return state["readout/means"].astype(np.float32)[..., _FORMER_ORDER]


def _former_scatter(state: State) -> Floats:
    """The crops' scatter about their labels' means."""
    lower = np.zeros((2, CELL_WIDTH, CELL_WIDTH), np.float32)
    lower[:, np.tri(CELL_WIDTH, dtype=np.bool_)] = state["readout/scatter"]
    return (lower + np.tril(lower, -1).swapaxes(1, 2))[:, _FORMER_ORDER][:, :, _FORMER_ORDER]


class InheritedLabels:
    """It keeps a mean for every newly taught label too, since a merge may bring inherited ones at any time."""

    def __init__(self, priors: Priors) -> None:
        self._priors, width = priors, priors.cell_axes.shape[-1]
        self._rows: State = {
            "means": np.zeros((0, 2, width), np.float32),
            "owners": np.zeros(0, np.int64),
            "frames": np.zeros(0),
            "forbidden": np.zeros((0, 2), np.float32),
            "inherited": np.zeros(0, np.bool_),
        }
        self.scatters: dict[str, tuple[Floats, int]] = {}
        """For each former model, with the number of frames in it."""
        self._discriminant: LinearDiscriminant | None = None
        self._everyday, self._agreement = self._rows["means"], self._rows["frames"]

    def __bool__(self) -> bool:
        return self._discriminant is not None

    def inherit(self, heritage: Heritage, former: Sequence[int], owners: Array) -> None:
        """Take in the labels with these `former` numbers."""
        state, axes = heritage.state, self._priors.cell_axes[MOTION_CROP]
        if heritage.id not in self.scatters:
            scatter = axes.swapaxes(1, 2) @ _former_scatter(state) @ axes
            self.scatters[heritage.id] = scatter, int(state["readout/count"])
        means = former_means(state)[former].swapaxes(0, 1)
        means[KEPT] -= self._priors.cell_mean[MOTION_CROP]
        self.adopt((means @ axes).swapaxes(0, 1), owners, state["variety"][former], state["readout/forbidden"][former])

    def adopt(self, crops: Floats, owners: Array, frames: Array, forbidden: Floats) -> None:
        """Take in labels' mean crops. `forbidden` says for each facing, from 0 to 1, whether it is a twin's."""
        self._extend(crops, owners, frames, forbidden, np.ones(len(owners), np.bool_))

    def learn(self, crops: Floats, owner: int) -> None:
        """Take in a new lesson's frames."""
        mean = facing_alike(crops).mean(axis=0)
        means, frames = self._rows["means"], self._rows["frames"]
        for row in np.flatnonzero((self._rows["owners"] == owner) & ~self._rows["inherited"]):
            mean[FLIPPED] *= 1 if mean[FLIPPED] @ means[row, FLIPPED] >= 0 else -1
            frames[row] += len(crops)
            means[row] += (mean - means[row]) * len(crops) / frames[row]
            return self._fit()
        return self._extend(mean[None], [owner], [len(crops)], np.zeros((1, 2), np.float32), [False])

    def evidence(self, encoding: Encoding, labels: int, without: int) -> Evidence:
        """Marked as `inherited` if an inherited label fits best."""
        assert self._discriminant is not None
        crop, rows = encoding.crop[None], self._rows
        kept, flipped = self._discriminant.read(crop[0])
        facings = 1 - TWIN_COST * rows["forbidden"]
        fits = np.maximum((kept + flipped) * facings[:, 0], (kept - flipped) * facings[:, 1])
        fits[rows["owners"] == without] = -np.inf
        scores, row = np.full(labels, -np.inf), int(fits.argmax())
        np.maximum.at(scores, rows["owners"], fits)
        if not np.isfinite(fits[row]):
            return Evidence(scores, {})
        rivals = fits[rows["owners"] != rows["owners"][row]]
        everyday = cosines(products(self._discriminant.whiten(crop), self._everyday)).max(initial=0)
        cues = {
            **rival_cues(scores, float(self._agreement[row]), float(fits[row]), float(rivals.max(initial=0))),
            "familiarity": familiarity(float(fits[row]), float(everyday)),
        }
        return Evidence(scores, cues, bool(rows["inherited"][row]))

    def knows(self, label: int) -> bool:
        return label in self._rows["owners"]

    def forget(self, owner: int) -> None:
        kept = self._rows["owners"] != owner
        self._rows = {name: column[kept] for name, column in self._rows.items()}
        self._fit()

    def state(self) -> State:
        state = {name: column.copy() for name, column in self._rows.items()}
        for name, (scatter, frames) in self.scatters.items():
            state |= {f"scatters/{name}": scatter.copy(), f"counts/{name}": np.array(frames)}
        return state

    def restore(self, state: State) -> None:
        self._rows = {name: state[name].copy() for name in self._rows}
        self.scatters = {name: (one, int(state[f"counts/{name}"])) for name, one in unnest("scatters", state).items()}
        self._fit()

    def _extend(self, *columns: ArrayLike) -> None:
        pairs = zip(self._rows.items(), columns, strict=True)
        self._rows = {name: np.concatenate([known, new]) for (name, known), new in pairs}
        self._fit()

    def _fit(self) -> None:
        self._discriminant, means = None, self._rows["means"]
        if not self._rows["inherited"].any():
            return
        scatters, frames = zip(*self.scatters.values(), strict=True)
        covariance = np.sum(scatters, axis=0) / max(sum(frames), 1)
        squares, variance = np.square(means).sum(axis=(1, 2)), float(np.einsum("hii->", covariance))
        self._agreement = agreements(squares / (squares + variance), maturities(self._rows["frames"] / LESSON_FRAMES))
        self._discriminant = LinearDiscriminant(means, covariance, RIDGE * (float(squares.mean()) + variance))
        everyday = self._priors.sts_everyday[..., : means.shape[2]]
        unlike = cosines(products(unit(everyday), unit(means))).max(axis=1) <= GIVE_WAY_COSINE
        self._everyday = self._discriminant.whiten(everyday[unlike])
