"""What a model of format 1 had learnt. It kept no frames, so its networks stand in for its lessons."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from gwr_ros.arrays import State, nest, unnest
from gwr_ros.networks.gamma_gwr import GammaGWR

_BY_LABEL = ("variety", *(f"readout/{name}" for name in ("means", "directions", "offsets", "facings", "forbidden")))
_AFTER_A_SHARED_ROW = ("features/counts", "features/means", "features/squares")


@dataclass(frozen=True, eq=False)
class Heritage:
    """A format 1 hierarchy's state, in which each label is called by the id of the lesson that it became."""

    id: str
    state: State

    def __post_init__(self) -> None:
        for array in self.state.values():
            array.flags.writeable = False

    @classmethod
    def of(cls, state: State, labels: Collection[str]) -> tuple["Heritage", dict[str, str]]:
        """Also gives each label's lesson id. The ids follow from the contents, so every reader finds the same."""
        digest = hashlib.sha256()
        for name in sorted(state):
            digest.update(state[name].tobytes())
        ids = {label: hashlib.sha256(digest.digest() + label.encode()).hexdigest()[:12] for label in labels}
        renamed = {
            f"{network}/labels": np.array([ids.get(name, "") for name in state[f"{network}/labels"].tolist()], np.str_)
            for network in _networks(state)
        }
        return cls(digest.hexdigest()[:12], state | renamed | _without_pending_frames(state)), ids

    @property
    def lesson_ids(self) -> list[str]:
        """By the number that the hierarchy gave each label; empty where one was forgotten."""
        return list(self.state["sts/labels" if "sts/labels" in self.state else "sequences/labels"].tolist())

    def keeping(self, lesson_ids: Collection[str]) -> "Heritage":
        """Without a trace of the other labels, but for what all labels share."""
        dropped = {number: name for number, name in enumerate(self.lesson_ids) if name and name not in lesson_ids}
        if not dropped:
            return self
        state = {name: array.copy() for name, array in self.state.items()}
        for prefix in _networks(state):
            network = GammaGWR.from_state(unnest(prefix, state))
            for name in dropped.values():
                network.forget(name)
            state |= nest(prefix, network.state())
        for names, first in ((_BY_LABEL, 0), (_AFTER_A_SHARED_ROW, 1)):
            for name in state.keys() & names:
                state[name][[first + number for number in dropped]] = 0
        return Heritage(self.id, state)

    def network(self, prefix: str, labels: Mapping[str, str], **overrides: int) -> GammaGWR:
        """One of its networks, with only these lessons' neurons, under these labels."""
        network = GammaGWR.from_state(unnest(prefix, self.state), **overrides)
        for name in filter(None, self.lesson_ids):
            if name in labels:
                network.rename(name, labels[name])
            else:
                network.forget(name)
        return network


def _networks(state: State) -> list[str]:
    return [name.removesuffix("/owners") for name in state if name.endswith("/owners")]


def _without_pending_frames(state: State) -> State:
    """The discriminant held its latest frames one by one, unmarked. Summed into its scatter, they are nobody's."""
    if "readout/residuals" not in state:
        return {}
    pending = state["readout/residuals"]
    triangle = np.tri(pending.shape[2], dtype=np.bool_)
    products = np.stack([(half.T @ half)[triangle] for half in np.ascontiguousarray(pending.swapaxes(0, 1))])
    return {
        "readout/residuals": pending[:0].copy(),
        "readout/scatter": state["readout/scatter"] + products,
        "readout/count": np.array(int(state["readout/count"]) + len(pending)),
    }
