"""A linear discriminant of mirrored vectors that reads cosines, which say how well a class fits as well as which."""

import numpy as np

from gwr_ros.arrays import Floats
from gwr_ros.networks.mirrored import products, unit


def scatter_of(residuals: Floats) -> Floats:
    """Each half's sum of outer products."""
    return np.stack([half.T @ half for half in np.ascontiguousarray(residuals.swapaxes(0, 1))])


class LinearDiscriminant:
    def __init__(self, means: Floats, covariance: Floats, ridge: float) -> None:
        """`covariance` is within classes, as `scatter_of` lays it out. `ridge` is the variance added in all."""
        padded = covariance + np.eye(covariance.shape[1], dtype=np.float32) * np.float32(ridge / means[0].size)
        self._whitening = np.ascontiguousarray(np.linalg.inv(np.linalg.cholesky(padded)).swapaxes(1, 2))
        self._means = self.whiten(means)

    def whiten(self, vectors: Floats) -> Floats:
        """Unit vectors in which what varies within classes counts little."""
        return unit((vectors.swapaxes(0, 1) @ self._whitening).swapaxes(0, 1))

    def read(self, vector: Floats) -> Floats:
        """Each half's share of the cosine to each class's mean, as (2, classes)."""
        return products(self.whiten(vector[None]), self._means)[:, 0]
