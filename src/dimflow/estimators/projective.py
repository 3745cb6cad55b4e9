"""Linear estimates, from the variance along each principal axis. They bound a curved manifold's from above."""

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.neighborhoods import Neighborhoods


def variance_shares(points: FloatArray) -> FloatArray:
    """Largest first."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    centred /= np.abs(centred).max()
    small = centred.T @ centred if len(centred) > centred.shape[1] else centred @ centred.T
    variances = np.maximum(np.linalg.eigvalsh(small)[::-1][: len(points) - 1], 0)
    return variances / variances.sum()


def components_holding(shares: FloatArray, variance: float) -> int:
    return int(np.searchsorted(np.cumsum(shares), variance - 1e-12)) + 1


def participation(shares: FloatArray) -> float:
    return float(1 / (shares @ shares))


def pca(near: Neighborhoods) -> float:
    return components_holding(variance_shares(near.coordinates()), 0.95)


def participation_ratio(near: Neighborhoods) -> float:
    return participation(variance_shares(near.coordinates()))
