"""The manifold-adaptive estimate: log 2 / log(u_k / u_(k/2)).

scikit-dimension's gives the same values, but from an n x n matrix of its own rather than the shared search.
"""

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.neighborhoods import Neighborhoods

pool = np.mean


def local(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    logs = np.log(near.radii(ks) / near.radii([k // 2 for k in ks]))
    return np.log(2) / np.where(logs > 1e-9, logs, 0)
