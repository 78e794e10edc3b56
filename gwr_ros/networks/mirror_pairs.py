"""Labels that are each other's mirror image, such as "swipe left" and "swipe right"."""

import numpy as np

from gwr_ros.arrays import Array, Floats

_ONE_SIDED = 0.4
_MIRROR_EXPLAINS = 0.8
"""Two means are twins if turning one of them leaves at most this share of their difference."""


def forbidden_facings(means: Floats, facings: Array) -> Floats:
    """From 0 to 1, for each label facing as its mean does and the other way: whether that way is its twin's.

    `means` has each label's half that a mirror keeps and the half that it flips; `facings` counts its lessons each way.
    """
    rare = (1 - (facings + 1) / (facings.max(axis=1, keepdims=True, initial=0) + 1)) ** 4
    sided = np.flatnonzero(rare.max(axis=1) > _ONE_SIDED)
    units = means[sided] / np.linalg.norm(means[sided], axis=(1, 2), keepdims=True)
    kept, flipping = units[:, 0], units[:, 1] * np.sign(rare[sided, 1:] - rare[sided, :1])
    apart, aligned = 1 - kept @ kept.T, flipping @ flipping.T
    has_twin = sided[((aligned < 0) & (apart + aligned < _MIRROR_EXPLAINS * (apart - aligned))).any(axis=1)]
    forbidden = np.zeros(facings.shape, np.float32)
    forbidden[has_twin] = rare[has_twin]
    return forbidden
