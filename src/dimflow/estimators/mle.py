"""Levina and Bickel's (2004) maximum likelihood estimate: (k - 1) / sum of log(r / u_j) over j < k."""

import numpy as np

from dimflow.arrays import FloatArray, slabs
from dimflow.neighborhoods import Neighborhoods

pool = np.mean


def local(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    estimates = np.empty((len(ks), len(near.distances)))
    for slab in slabs(len(near.distances), 8 * max(ks)):
        logs = np.log(near.distances[slab, : max(ks)], dtype=np.float64)
        logs -= logs[:, :1].copy()
        for row, k in zip(estimates, ks, strict=True):
            row[slab] = 1 / (logs[:, k - 1] - logs[:, : k - 1].mean(axis=1))
    return estimates
