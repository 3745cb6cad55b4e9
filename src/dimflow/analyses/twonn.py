"""TwoNN three ways, and whether one Pareto law fits at all."""

from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
from scipy import stats

from dimflow.analyses.shown import shown
from dimflow.core.errors import InputError
from dimflow.estimators import twonn as estimator
from dimflow.inputs import Sampling, as_sample

FIT_POINTS = 300
MIXED_BELOW = 0.01


@shown("twonn")
class TwoNN(NamedTuple):
    summary: pd.DataFrame
    # Points of the Pareto plot.
    fit: pd.DataFrame


def twonn(
    X: Any, *, prior: tuple[float, float] = estimator.PRIOR, discard: float = 0, **sampling: Unpack[Sampling]
) -> TwoNN:
    """The linear fit, the maximum likelihood estimate, and the Gamma posterior with its 95% credible interval.

    `prior` is the Gamma's shape and rate; `discard` censors that share of the largest ratios in the posterior.
    `mixed` flags ratios more dispersed than one dimension allows.
    """
    if not (0 <= discard < 1 and min(prior) >= 0):
        raise InputError("discard must be in [0, 1), and the prior's shape and rate must not be negative.")
    near = as_sample(X, **sampling).neighbors(2)
    logs = estimator.log_ratios(near)
    shape, rate = estimator.posterior(logs, prior, discard)
    low, high = stats.gamma.ppf([0.025, 0.975], shape, scale=1 / rate)
    p = _mixture_p(logs, len(near.queries) / len(near.rows))
    summary = {
        "linear": estimator.twonn_linear(near),
        "mle": estimator.twonn_mle(near),
        "posterior": shape / rate,
        "credible_low": low,
        "credible_high": high,
        "n": len(near.rows),
        "p_mixed": p,
        "mixed": p < MIXED_BELOW,
    }
    x, y = estimator.pareto_line(logs)
    shown = np.unique(np.searchsorted(y, np.linspace(0, y[-1], FIT_POINTS)))
    return TwoNN(pd.DataFrame([summary]), pd.DataFrame({"log_mu": x[shown], "minus_log_survival": y[shown]}))


def _mixture_p(logs: np.ndarray, queried_share: float) -> float:
    """One-sided Gini test: log mu is exponential, with a Gini index of 1/2, and any mixture raises the index."""
    n = len(logs)
    gini = (2 * np.arange(1, n + 1) - n - 1) @ np.sort(logs) / ((n - 1) * logs.sum())
    # Mutual neighbours share a distance, so their ratios are dependent. That at most doubles the variance.
    return float(stats.norm.sf((gini - 0.5) * np.sqrt(12 * (n - 1) / (1 + queried_share / 2))))
