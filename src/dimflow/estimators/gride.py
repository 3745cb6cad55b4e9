"""Gride, TwoNN at a larger scale: mu = u_b / u_a has density proportional to d (mu^d - 1)^(b-a-1) mu^-(d(b-1)+1)."""

import numpy as np
from scipy.optimize import brentq

from dimflow.core.neighborhoods import Neighborhoods
from dimflow.estimators.twonn import log_ratios


def gride(near: Neighborhoods, k: int) -> float:
    """By maximum likelihood, from neighbours k // 2 and k, with N - 1 for N as in TwoNN."""
    inner = k // 2
    logs = np.maximum(log_ratios(near, inner, k), 1e-12)

    def score(d: float) -> float:
        return (
            (len(logs) - 1) / d + (k - inner - 1) * (logs / -np.expm1(-d * logs)).sum() - (k - 1) * logs.sum()
        )

    return brentq(score, 1e-6, 1e12, rtol=1e-12, maxiter=500)
