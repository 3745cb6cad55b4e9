"""The local MLE with k - 2 in place of k - 1, pooled by its harmonic mean (Pope et al. 2021)."""

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.estimators import mle, mle_harmonic

pool = mle_harmonic.pool


def local(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    k = np.array(ks)[:, None]
    return mle.local(near, ks, threads) * (k - 2) / (k - 1)
