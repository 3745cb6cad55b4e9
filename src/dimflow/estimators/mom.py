"""The method of moments (Amsaleg et al. 2018): m / (r - m), with m the mean neighbour distance."""

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.neighborhoods import Neighborhoods

pool = np.mean


def local(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    means = near.means(ks, threads)
    return means / (near.radii(ks) - means)
