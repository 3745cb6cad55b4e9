"""Theorem 5.2 (Kabluchko and Zaporozhets 2020): the chance that a Gaussian point falls in a Gaussian sample's hull.

P(outside) = 2 (b_(d-1) + b_(d-3) + ...), and P(inside) = 2 (b_(d+1) + b_(d+3) + ...), where
b_k = C(n, k) g_k(-s) g_(n-k)(s), s = variance / (1 + k variance),
and g_m(r) = E[Phi(sqrt(r) x)^m] for a standard normal x.
"""

import numpy as np
from scipy import special
from scipy.optimize import minimize_scalar

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError, count

MOST_POINTS, MOST_DIMENSIONS, MOST_VARIANCE = 10**9, 1000, 1e8
NODES = 1601


def gaussian_hull_probability(n: int, d: int, variance: float = 1.0) -> float:
    """P(a point from N(0, variance I) lies in the hull of n points from N(0, I)), in d dimensions."""
    n, d = count("n", n), count("d", d)
    if not 0 <= variance <= MOST_VARIANCE or n > MOST_POINTS or d > MOST_DIMENSIONS:
        raise InputError(
            f"the limits are n = {MOST_POINTS:,}, d = {MOST_DIMENSIONS:,} and a variance from 0 to"
            f" {MOST_VARIANCE:g}."
        )
    if n <= d:
        return 0.0
    if variance == 0:
        # Wendel's formula.
        return float(special.bdtrc(d - 1, n - 1, 0.5))
    outside = 2 * sum(_term(n, k, variance) for k in range(d - 1, -1, -2))
    if outside < 0.99:
        return 1 - outside
    # A small probability is summed directly, since 1 - P(outside) would lose its digits.
    inside = 0.0
    for k in range(d + 1, n + 1, 2):
        inside += (term := 2 * _term(n, k, variance))
        if term <= 1e-13 * inside:
            break
    return inside


def _term(n: int, k: int, variance: float) -> float:
    log_ways = np.log((n - np.arange(k)) / np.arange(1, k + 1)).sum()
    return float(
        np.exp(
            log_ways + _log_g_negative(k, variance) + _log_g_positive(n - k, variance / (1 + k * variance))
        )
    )


def _nodes(width: float) -> tuple[FloatArray, FloatArray]:
    """The trapezoid rule after x = width sinh(u): fine at a narrow peak, and still reaching the Gaussian's tails."""
    u, step = np.linspace(-1, 1, NODES, retstep=True)
    reach = np.arcsinh(10 / width)
    return width * np.sinh(reach * u), width * np.cosh(reach * u) * reach * step / np.sqrt(2 * np.pi)


def _log_g_positive(m: int, s: float) -> float:
    def log_integrand(x: FloatArray) -> FloatArray:
        return m * special.log_ndtr(np.sqrt(s) * x) - x**2 / 2

    peak = minimize_scalar(lambda x: -log_integrand(x), bracket=(0, 1 / np.sqrt(1 + s))).x
    offsets, weights = _nodes(0.1 / np.sqrt(1 + s * (1 + np.log1p(m))))
    return special.logsumexp(log_integrand(peak + offsets), b=weights)


def _log_g_negative(k: int, variance: float) -> float:
    """On the real line this integrand oscillates and cancels to almost nothing.

    With Faddeeva's w it is sqrt(1 + k variance) E[(w(x sqrt(variance / 2)) / 2)^k], and moving the path of
    integration up to the saddle point leaves a single peak of the result's own size.
    """
    if k == 0:
        return 0.0
    scale = np.sqrt(variance / 2)
    height = minimize_scalar(
        lambda y: k * np.log(special.erfcx(scale * y)) + y**2 / 2,
        bounds=(0, np.sqrt(k) + 1),
        method="bounded",
    ).x
    offsets, weights = _nodes(0.3)
    path = offsets + 1j * height
    logs = k * np.log(special.wofz(scale * path) / 2) - path**2 / 2
    top = logs.real.max()
    return top + np.log((np.exp(logs - top) @ weights).real) + np.log1p(k * variance) / 2
