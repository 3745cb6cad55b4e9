"""The local MLE pooled by its harmonic mean, as scikit-dimension's `fit` does."""

from dimflow.core.arrays import FloatArray
from dimflow.estimators import mle

local = mle.local


def pool(estimates: FloatArray) -> float:
    return 1 / (1 / estimates).mean()
