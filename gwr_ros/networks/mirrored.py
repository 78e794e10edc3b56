"""Vectors that can be seen in a mirror, as arrays (..., 2, width).

The first half is what a mirror keeps. The second is what it negates, so both facings cost one product.
"""

import numpy as np

from gwr_ros.arrays import Array, Floats

KEPT, FLIPPED = range(2)


def unit(vectors: Array) -> Floats:
    squares = np.einsum("...ij,...ij->...", vectors, vectors)
    return np.asarray(vectors / np.sqrt(squares + 1e-12)[..., None, None], np.float32)


def products(vectors: Floats, others: Floats) -> Floats:
    """The dot products of each half, as (2, vectors, others)."""
    return vectors.swapaxes(0, 1) @ others.transpose(1, 2, 0)


def cosines(halves: Floats) -> Floats:
    """From the `products` of unit vectors: with whichever facing fits better."""
    return np.asarray(halves[KEPT] + np.abs(halves[FLIPPED]))


def facings(vectors: Floats) -> Array:
    """For each vector, 1 if it faces as most do, else -1."""
    flipped = vectors[:, FLIPPED]
    signs = np.where(flipped @ flipped[len(flipped) // 2] < 0, -1, 1)
    for _ in range(2):
        signs = np.where(flipped @ (signs @ flipped) < 0, -1, 1)
    return signs if signs.sum() >= 0 else -signs


def facing_alike(vectors: Floats) -> Floats:
    """A copy in which each vector is turned to face as most do."""
    turned = vectors.copy()
    turned[facings(vectors) < 0, FLIPPED] *= -1
    return turned


def unmirrored_gaps(vectors: Floats) -> Array:
    """For each unit vector, the least share of its difference from another that is left when one of them is turned.

    It is near 0 for twins such as "point left" and "point right".
    """
    kept, flipped = products(vectors, vectors)
    return np.asarray(((1.001 - kept + flipped) / (1.001 - kept - flipped)).min(axis=1, initial=1))
