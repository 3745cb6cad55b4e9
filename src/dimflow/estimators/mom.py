"""The method of moments (Amsaleg et al. 2018): m / (r - m), with m the mean neighbour distance."""

import numpy as np

from dimflow.arrays import FloatArray
from dimflow.neighborhoods import Neighborhoods

pool = np.mean


def local(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    means = np.array([near.distances[:, :k].mean(axis=1, dtype=np.float64) for k in ks])
    radii = np.array([near.distances[:, k - 1] for k in ks])
    return means / (radii - means)
