"""Theorem 5.2 against Monte Carlo."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from dimflow.core.seeds import generator
from dimflow.experiments.trials import chance_inside, refuse_endless
from dimflow.simulate.manifolds import gaussian
from dimflow.theory.gaussian_hull import gaussian_hull_probability


def simulate_gaussian_hull(
    n: Sequence[int] = (20, 100, 1000),
    d: Sequence[int] = (1, 2, 3, 4, 6, 8, 10, 14),
    variances: Sequence[float] = (0.25, 1),
    *,
    trials: int = 300,
    seed: int = 0,
) -> pd.DataFrame:
    """The formula, the simulated share with its 95% interval, and the binomial p of their difference."""
    refuse_endless(len(n) * len(d) * len(variances), trials, max(n), max(d))
    rows = []
    for variance, size, width in product(variances, n, d):
        formula = gaussian_hull_probability(size, width, variance)
        found = chance_inside(
            gaussian,
            size,
            width,
            trials,
            generator(seed, f"gaussian {variance} {size} {width}"),
            np.sqrt(variance),
        )
        p = binomtest(round(found["inside"] * trials), trials, formula).pvalue
        rows.append({"variance": variance, "n": size, "d": width, "formula": formula, **found, "p": p})
    return pd.DataFrame(rows)
