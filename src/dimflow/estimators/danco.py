"""DANCo (Ceruti et al. 2014): the dimension of the ball whose distances and angles are most like the data's."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.integrate import quad
from scipy.optimize import minimize_scalar
from scipy.special import i0e, i1e

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods
from dimflow.core.seeds import generator
from dimflow.estimators.angles import over_pairs
from dimflow.search.again import reaching
from dimflow.search.exact import nearest

# Of a simulated ball. More would only repeat what these show.
MOST_QUERIES = 1000
STEP = 1.3


class Statistics(NamedTuple):
    # By distances; and the mean and concentration of the angles' von Mises distribution.
    dimension: float
    angle: float
    concentration: float


def _von_mises(products: FloatArray, lengths: FloatArray) -> FloatArray:
    cosines = (products / lengths).clip(-1, 1)
    cosine, sine = cosines.mean(axis=1), np.sqrt(1 - cosines**2).mean(axis=1)
    r = np.hypot(cosine, sine).clip(max=1 - 1e-12)
    # Best and Fisher's approximation of the concentration.
    forms = [2 * r + r**3 + 5 * r**5 / 6, -0.4 + 1.39 * r + 0.43 / (1 - r)]
    with np.errstate(divide="ignore"):
        return np.column_stack(
            [np.arctan(sine / cosine), np.select([r < 0.53, r < 0.85], forms, 1 / (r**3 - 4 * r**2 + 3 * r))]
        )


def _statistics(near: Neighborhoods, k: int, most: int) -> Statistics:
    logs = np.log(near.distances[:, 0].astype(np.float64) / near.distances[:, k]).clip(max=-1e-12)
    best = minimize_scalar(
        lambda d: -np.mean(np.log(d) + d * logs + (k - 1) * np.log(-np.expm1(d * logs))), bounds=(0.01, most)
    )
    return Statistics(best.x, *over_pairs(near, k, False, _von_mises).mean(axis=0))


@cache
def _in_a_ball(d: int, n: int, k: int) -> Statistics:
    random, rows = generator(0, "danco", str(d)), np.arange(n)
    points = random.standard_normal((n, max(d, 2)), np.float32) * (np.arange(max(d, 2)) < d)
    points *= random.random((n, 1)) ** (1 / d) / np.linalg.norm(points, axis=1, keepdims=True)
    near = Neighborhoods(
        points, rows, rows[:MOST_QUERIES], *nearest(points, k + 1, queries=rows[:MOST_QUERIES]), rows, 0
    )
    # scikit-dimension caps a ball's estimate by distances at k, and these are its values.
    return _statistics(near, k, k)


def _divergence(data: Statistics, ball: Statistics, k: int) -> float:
    q = ball.dimension / data.dimension
    # The paper's alternating sum of digammas, as an integral that does not cancel.
    spread = quad(lambda t: (1 - t ** (1 / q)) ** k / (1 - t), 0, 1, full_output=1)[0]
    distances = q * np.sum(1 / np.arange(1, k + 1)) - np.log(q) + (k - 1) * spread
    a, b = data.concentration, ball.concentration
    return (
        distances
        + np.log(i0e(b) / i0e(a))
        + b
        - a
        + i1e(a) / i0e(a) * (a - b * np.cos(data.angle - ball.angle))
    )


def danco(near: Neighborhoods, k: int) -> float:
    """Only the balls near the best are simulated: in steps until the fit worsens, and then by bisection."""
    near, width = reaching(near, k + 1, np.searchsorted(near.rows, near.queries)), near.points.shape[1]
    if near.distances.shape[1] <= k:
        raise InputError(f"danco takes {k + 1} neighbours for k = {k}, and the data has fewer. Lower k.")
    data = _statistics(near, k, width)
    misfit = cache(lambda d: _divergence(data, _in_a_ball(d, len(near.rows), k), k))

    def step(d: int, way: int) -> int:
        return int(
            np.clip(d + way * max(1, round(d * (1 - 1 / STEP) if way < 0 else d * (STEP - 1))), 1, width)
        )

    best = int(np.clip(round(data.dimension), 1, width))
    for way in 1, -1:
        while misfit(step(best, way)) < misfit(best):
            best = step(best, way)
    low, high = step(best, -1), step(best, 1)
    while max(best - low, high - best) > max(1, 0.03 * best):
        trial = (low + best) // 2 if best - low > high - best else (best + high + 1) // 2
        low, first, second, high = sorted([low, best, trial, high])
        low, best, high = (low, first, second) if misfit(first) < misfit(second) else (first, second, high)
    if best in (low, high):
        return best
    curve = np.polyfit([low, best, high], [misfit(d) for d in (low, best, high)], 2)
    return -curve[1] / (2 * curve[0])
