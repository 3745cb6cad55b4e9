"""Levina and Bickel's (2004) maximum likelihood estimate: (k - 1) / sum of log(r / u_j) over j < k."""

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.neighborhoods import Neighborhoods

pool = np.mean


def local(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    return 1 / (np.log(near.radii(ks)) - near.means([k - 1 for k in ks], threads, np.log))
