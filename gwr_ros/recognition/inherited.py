"""Labels from a model of format 1, of which only the mean of the motion crop's cells and their scatter are of use.

They have no body view and no G1 code, so all labels are first compared by the motion crop alone. Where an inherited
one wins there, that is the answer.
"""

import numpy as np
from numpy.typing import ArrayLike

from gwr_ros.arrays import Array, Floats, State, unnest
from gwr_ros.networks.linear_discriminant import LinearDiscriminant
from gwr_ros.networks.mirrored import FLIPPED, KEPT, cosines, facing_alike, products, unit
from gwr_ros.recognition.calibration import Evidence, best_and_lead, score_cues
from gwr_ros.recognition.encoder import CELL_WIDTH
from gwr_ros.recognition.labelled_layer import GIVE_WAY_COSINE
from gwr_ros.recognition.priors import Priors
from gwr_ros.vision.descriptors.cells import CHANNELS, POSE_CHANNELS

CROP_WIDTH = CELL_WIDTH // 2
RIDGE = 1.0
LESSON_FRAMES = 25
"""Format 1 counted at most this many frames of each showing."""
TWIN_COST = 0.5
"""The share of its fit that a label loses by facing the way of a label that is its mirror image."""
_PLACES = np.arange(CROP_WIDTH).reshape(-1, CHANNELS)
_FORMER_ORDER = np.argsort(np.concatenate([_PLACES[:, :POSE_CHANNELS], _PLACES[:, POSE_CHANNELS:]], axis=None))
"""Format 1 had all the pose channels before all the motion channels."""


def crop_of(cells: Floats) -> Floats:
    return unit(cells[..., :CROP_WIDTH])


def project_crops(crops: Floats, priors: Priors) -> Floats:
    centred = crops.swapaxes(0, 1).copy()
    centred[KEPT] -= priors.crop_mean
    return np.asarray((centred @ priors.crop_axes).swapaxes(0, 1))


def former_means(state: State) -> Floats:
    """Each label's mean crop, from the state of a format 1 hierarchy."""
    return state["readout/means"].astype(np.float32)[..., _FORMER_ORDER]


def former_scatter(state: State) -> tuple[Floats, int]:
    """The crops' scatter about their labels' means, and the number of frames in it."""
    lower = np.zeros((2, CROP_WIDTH, CROP_WIDTH), np.float32)
    lower[:, np.tri(CROP_WIDTH, dtype=np.bool_)] = state["readout/scatter"]
    scatter = lower + np.tril(lower, -1).swapaxes(1, 2)
    return scatter[:, _FORMER_ORDER][:, :, _FORMER_ORDER], int(state["readout/count"])


class InheritedLabels:
    """It keeps a mean for every newly taught label too, since a merge may bring inherited ones at any time."""

    def __init__(self, priors: Priors) -> None:
        self._priors, width = priors, priors.crop_axes.shape[2]
        self._rows: State = {
            "means": np.zeros((0, 2, width), np.float32),
            "owners": np.zeros(0, np.int64),
            "frames": np.zeros(0),
            "forbidden": np.zeros((0, 2), np.float32),
            "inherited": np.zeros(0, np.bool_),
        }
        self._scatters: dict[str, tuple[Floats, int]] = {}
        self._discriminant: LinearDiscriminant | None = None
        self._everyday = priors.crop_everyday

    def __bool__(self) -> bool:
        return self._discriminant is not None

    def share_scatter(self, heritage_id: str, scatter: Floats, frames: int) -> None:
        axes = self._priors.crop_axes
        self._scatters[heritage_id] = axes.swapaxes(1, 2) @ scatter @ axes, frames

    def adopt(self, crops: Floats, owners: Array, frames: Array, forbidden: Floats) -> None:
        """Take in labels' mean crops. `forbidden` says for each facing, from 0 to 1, whether it is a twin's."""
        self._extend(project_crops(crops, self._priors), owners, frames, forbidden, np.ones(len(owners), np.bool_))

    def learn(self, cells: Floats, owner: int) -> None:
        """Take in the mean cells of a new lesson's frames."""
        mean = facing_alike(project_crops(crop_of(cells), self._priors)).mean(axis=0)
        means, frames = self._rows["means"], self._rows["frames"]
        for row in np.flatnonzero((self._rows["owners"] == owner) & ~self._rows["inherited"]):
            mean[FLIPPED] *= 1 if mean[FLIPPED] @ means[row, FLIPPED] >= 0 else -1
            frames[row] += len(cells)
            means[row] += (mean - means[row]) * len(cells) / frames[row]
            return self._fit()
        return self._extend(mean[None], [owner], [len(cells)], np.zeros((1, 2), np.float32), [False])

    def evidence(self, cells: Floats, age: int, labels: int, without: int) -> Evidence:
        """Marked as `inherited` if an inherited label fits best."""
        assert self._discriminant is not None
        crop, rows = project_crops(crop_of(cells[None]), self._priors), self._rows
        kept, flipped = self._discriminant.read(crop[0])
        facings = 1 - TWIN_COST * rows["forbidden"]
        fits = np.maximum((kept + flipped) * facings[:, 0], (kept - flipped) * facings[:, 1])
        fits[rows["owners"] == without] = -np.inf
        scores, row = np.full(labels, -np.inf), int(fits.argmax())
        np.maximum.at(scores, rows["owners"], fits)
        if not np.isfinite(fits[row]):
            return Evidence(scores, {})
        cues = {
            **score_cues(float(fits[row]), best_and_lead(scores)[1], rows["frames"][row] / LESSON_FRAMES),
            "everyday": float(cosines(products(self._discriminant.whiten(crop), self._everyday)).max(initial=0)),
            "earliness": 1 / age,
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
        for name, (scatter, frames) in self._scatters.items():
            state |= {f"scatters/{name}": scatter.copy(), f"counts/{name}": np.array(frames)}
        return state

    def restore(self, state: State) -> None:
        self._rows = {name: state[name].copy() for name in self._rows}
        self._scatters = {name: (one, int(state[f"counts/{name}"])) for name, one in unnest("scatters", state).items()}
        self._fit()

    def _extend(self, *columns: ArrayLike) -> None:
        pairs = zip(self._rows.items(), columns, strict=True)
        self._rows = {name: np.concatenate([known, new]) for (name, known), new in pairs}
        self._fit()

    def _fit(self) -> None:
        self._discriminant, means = None, self._rows["means"]
        if not self._rows["inherited"].any():
            return
        scatters, frames = zip(*self._scatters.values(), strict=True)
        covariance = np.sum(scatters, axis=0) / max(sum(frames), 1)
        variance = float(np.square(means).sum() / len(means) + np.einsum("hii->", covariance))
        self._discriminant = LinearDiscriminant(means, covariance, RIDGE * variance)
        everyday = self._priors.crop_everyday
        unlike = cosines(products(unit(everyday), unit(means))).max(axis=1) <= GIVE_WAY_COSINE
        self._everyday = self._discriminant.whiten(everyday[unlike])
