"""Test an association without assuming that the observations are independent in time."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from dimflow.core.arrays import IntArray
from dimflow.core.errors import InputError
from dimflow.core.seeds import generator

SURROGATES = 999


def surrogate_p(statistic: Callable[[np.ndarray], float], values: np.ndarray, in_time: bool) -> float:
    """How often rearranged values give as large a statistic.

    A series is shifted circularly, which keeps its autocorrelation; shuffling would make chance look significant.
    """
    random, observed = generator(0, "surrogates"), statistic(values)
    if in_time:
        shifts = random.permutation(np.arange(1, len(values)))[:SURROGATES]
        null = [statistic(np.roll(values, shift)) for shift in shifts]
    else:
        null = [statistic(random.permutation(values)) for _ in range(SURROGATES)]
    return (1 + np.count_nonzero(np.array(null) >= observed - 1e-12)) / (1 + len(null))


def relate_groups(groups: IntArray, covariate: np.ndarray, in_time: bool) -> pd.DataFrame:
    """A row for each group (-1 is the uncertain one), with the share of the covariate's variation that they explain."""
    numeric = covariate.dtype.kind in "biuf"
    if pd.isna(covariate).any() or (numeric and not np.isfinite(covariate).all()):
        raise InputError("the covariate has missing values. Fill them, or drop those rows.")
    levels, codes = np.unique(covariate, return_inverse=True)
    if len(levels) < 2:
        raise InputError("the covariate has one value throughout. Choose another.")
    names, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)

    def explained(values: np.ndarray) -> float:
        """Eta squared; for categories, the same over their indicators (Goodman and Kruskal's tau)."""
        if numeric:
            return (np.bincount(members, values) ** 2 / sizes).sum() / (values @ values)
        counts = np.bincount(members * len(levels) + values, minlength=len(names) * len(levels)).reshape(
            len(names), -1
        )
        chance = (counts.sum(axis=0) ** 2).sum() / len(values)
        return ((counts**2 / sizes[:, None]).sum() - chance) / (len(values) - chance)

    values = covariate - covariate.mean() if numeric else codes
    grouped = pd.Series(covariate.astype(float) if numeric else covariate).groupby(groups)
    if numeric:
        table = pd.DataFrame(
            {
                "mean": grouped.mean(),
                "low": grouped.quantile(0.25),
                "median": grouped.median(),
                "high": grouped.quantile(0.75),
            }
        )
    else:
        table = pd.DataFrame(
            {
                "commonest": grouped.agg(lambda own: own.mode()[0]),
                "share": grouped.agg(lambda own: own.value_counts().max() / len(own)),
            }
        )
    table = table.assign(points=sizes, explained=explained(values), p=surrogate_p(explained, values, in_time))
    return table.rename_axis("component").reset_index()
