"""TwoNN (Facco et al. 2017): mu = u_2 / u_1 has the Pareto density d mu^-(d + 1), whatever the density of points."""

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError
from dimflow.core.neighborhoods import Neighborhoods

# Shape and rate of the Gamma prior.
PRIOR = (0.001, 0.001)
LINEAR_FIT_SHARE = 0.9
MOST_TIED = 0.5


def log_ratios(near: Neighborhoods, inner: int = 1, outer: int = 2) -> FloatArray:
    near.require(outer)
    logs = np.log(near.distances[:, outer - 1].astype(np.float64) / near.distances[:, inner - 1])
    if (tied := np.mean(logs < 1e-7)) > MOST_TIED:
        raise InputError(
            f"neighbours {inner} and {outer} are equidistant for {tied:.0%} of the points, as on grids and with small "
            "counts, so their ratio says nothing. Smooth or average the data first."
        )
    return logs


def posterior(
    logs: FloatArray, prior: tuple[float, float] = PRIOR, discard: float = 0
) -> tuple[float, float]:
    """Shape and rate of the Gamma posterior.

    Discarded ratios count as censored at the largest one kept. Just dropping 1% of them would add 5%.
    """
    kept = np.sort(logs)[: len(logs) - int(discard * len(logs))]
    return prior[0] + len(kept), prior[1] + kept.sum() + (len(logs) - len(kept)) * kept[-1]


def pareto_line(logs: FloatArray) -> tuple[FloatArray, FloatArray]:
    """log mu against -log(1 - F(mu)), which lie on a line of slope d through the origin."""
    return np.sort(logs)[:-1], -np.log1p(-np.arange(1, len(logs)) / len(logs))


def twonn(near: Neighborhoods) -> float:
    shape, rate = posterior(log_ratios(near))
    return shape / rate


def twonn_mle(near: Neighborhoods) -> float:
    """With N - 1 for N, which removes its bias."""
    return (len(near.queries) - 1) / log_ratios(near).sum()


def twonn_linear(near: Neighborhoods) -> float:
    x, y = (values[: int(LINEAR_FIT_SHARE * len(near.queries))] for values in pareto_line(log_ratios(near)))
    return float(x @ y / (x @ x))
