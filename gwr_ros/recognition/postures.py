"""Held poses. Nothing moves in them, so they are told by the edges around the body, from each other and from rest."""

import numpy as np

from gwr_ros.arrays import Array, Floats, State
from gwr_ros.networks.mirrored import KEPT, cosines, products, unit
from gwr_ros.recognition import neurons
from gwr_ros.recognition.contract import Judgement
from gwr_ros.recognition.encoder import CELL_WIDTH
from gwr_ros.recognition.neurons import FIELDS, REST, TAUGHT
from gwr_ros.vision.descriptors.cells import CHANNELS, EDGE_CHANNELS
from gwr_ros.vision.percept import BODY, MOTION_CROP

SAME_POSE = 0.3
"""One less the cosine at which a pose is as likely to be another as the taught one."""
_BUDGET, _GROWTH_DISTANCE, _LESSON_NEURONS = 300, 0.1, 4
_STILL_SHARE = 0.3
_SHARPNESS = 30.0


def pose_of(folded: Floats) -> Floats:
    """From one view's folded cells (frames, 2, width), how its edges depart from lying evenly everywhere."""
    edges = folded.reshape(len(folded), 2, -1, CHANNELS)[..., EDGE_CHANNELS].copy()
    edges[:, KEPT] -= edges[:, KEPT].mean(axis=1, keepdims=True)
    return unit(edges.reshape(len(folded), 2, -1))


def shows_stillness(folded: Floats) -> bool:
    """Whether mean cells are mostly of frames in which nothing moved, and so hold little but edges."""
    strengths = np.square(folded).reshape(-1, CHANNELS).sum(axis=0)
    return bool(strengths[EDGE_CHANNELS].sum() > _STILL_SHARE * strengths.sum())


class Poses:
    """The poses that were seen in one view."""

    def __init__(self, view: int) -> None:
        self.view = view
        self.weights: Floats = pose_of(np.zeros((1, 2, CELL_WIDTH), np.float32))[:0]
        self.table: Array = np.zeros(0, FIELDS)

    def learn(self, folded: Floats, owner: int, kind: int) -> None:
        grown, wins = neurons.grow(pose_of(folded), _GROWTH_DISTANCE, _LESSON_NEURONS)
        self.weights = np.concatenate([self.weights, grown])
        self.table = np.concatenate([self.table, neurons.describe(len(grown), owner, kind, wins)])
        self.keep(neurons.fit_to_budget(self.weights, self.table, _BUDGET + len(np.unique(self.table["owner"]))))

    def keep(self, rows: Array) -> None:
        self.weights, self.table = self.weights[rows], self.table[rows]

    def gaps(self, folded: Floats, labels: int) -> Array:
        """One less the cosine to each label's pose, or 1 where rest fits plainly better."""
        gaps, taught = np.ones(labels), self.table["kind"] == TAUGHT
        if taught.any():
            each = 1 - cosines(products(pose_of(folded[None, self.view]), self.weights))[0]
            np.minimum.at(gaps, self.table["owner"][taught], each[taught])
            gaps[gaps > each[~taught].min(initial=1)] = 1
        return gaps


class Postures:
    def __init__(self) -> None:
        self._body, self._crop = Poses(BODY), Poses(MOTION_CROP)
        self._glimpses: dict[str, tuple[int, Floats]] = {}
        self.known = False

    def glimpse(self, lesson_id: str, label: int, folded: Floats) -> None:
        """Let the latest frame of a lesson stand for it, until it is learnt whole."""
        self._glimpses[lesson_id], self.known = (label, pose_of(folded[None, BODY])), True

    def drop_glimpses(self, lesson_id: str) -> None:
        self._glimpses.pop(lesson_id, None)
        self._take_stock()

    def learn(self, folded: Floats, owner: int, kind: int) -> None:
        self._body.learn(folded[:, BODY], owner, kind)
        rest, taught = self._body.table["kind"] == REST, self._body.table["kind"] == TAUGHT
        # Rest that is the very pose, held again, must not cancel it.
        alike = cosines(products(self._body.weights, self._body.weights[taught])).max(axis=1, initial=0)
        self._body.keep(~rest | (alike < 1 - SAME_POSE / 3))
        self._take_stock()

    def inherit(self, crop: Floats, owner: int) -> None:
        self._crop.learn(crop[None], owner, TAUGHT)
        self._take_stock()

    def judge(self, folded: Floats, labels: int, without: int) -> Judgement:
        gaps = np.minimum(self._body.gaps(folded, labels), self._crop.gaps(folded, labels))
        for label, pose in self._glimpses.values():
            gaps[label] = min(gaps[label], 1 - cosines(products(pose_of(folded[None, BODY]), pose)).item())
        gaps[np.arange(labels) == without] = np.inf
        least = min(float(gaps.min()), 1.0)
        odds, strangeness = np.exp(-_SHARPNESS * (np.minimum(gaps, 2) - least)), (least / SAME_POSE) ** 4
        novelty = strangeness / (1 + strangeness)
        return Judgement(odds / odds.sum(), novelty, novelty)

    def knows(self, label: int) -> bool:
        taught = (poses.table["owner"][poses.table["kind"] == TAUGHT] for poses in (self._body, self._crop))
        return any(label in owners for owners in taught) or any(one == label for one, _ in self._glimpses.values())

    def forget(self, owner: int) -> None:
        self._glimpses = {name: one for name, one in self._glimpses.items() if one[0] != owner}
        for poses in (self._body, self._crop):
            poses.keep(poses.table["owner"] != owner)
        self._take_stock()

    def state(self) -> State:
        state: State = {}
        for poses in (self._body, self._crop):
            columns = {"weights": poses.weights, **{name: poses.table[name] for name in FIELDS.names or ()}}
            state |= {f"{poses.view}/{name}": column.copy() for name, column in columns.items()}
        return state

    def restore(self, state: State) -> None:
        for poses in (self._body, self._crop):
            poses.weights = state[f"{poses.view}/weights"].copy()
            columns = (state[f"{poses.view}/{name}"] for name in FIELDS.names or ())
            poses.table = neurons.describe(len(poses.weights), *columns)
        self._take_stock()

    def _take_stock(self) -> None:
        self.known = bool(self._glimpses) or any(TAUGHT in one.table["kind"] for one in (self._body, self._crop))
