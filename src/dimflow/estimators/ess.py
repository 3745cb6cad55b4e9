"""The expected simplex skewness (Johnsson, Soneson and Fontes 2015): the mean sine of the angles among neighbours."""

import numpy as np
from scipy.special import gammaln

from dimflow.core.arrays import FloatArray
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.estimators.angles import over_pairs

pool = np.mean
DIMENSIONS = np.arange(1, 5001)


def _skewness(products: FloatArray, lengths: FloatArray) -> FloatArray:
    return np.sqrt(np.abs(lengths**2 - products**2)).sum(axis=1) / lengths.sum(axis=1)


def local(near: Neighborhoods, ks: list[int], threads: int | None) -> FloatArray:
    """Between whole dimensions it is interpolated linearly, as by its authors."""
    in_a_ball = np.exp(
        2 * gammaln(DIMENSIONS / 2) - gammaln((DIMENSIONS - 1) / 2) - gammaln((DIMENSIONS + 1) / 2)
    )
    return np.array(
        [np.interp(over_pairs(near, k, True, _skewness, threads), in_a_ball, DIMENSIONS) for k in ks]
    )
