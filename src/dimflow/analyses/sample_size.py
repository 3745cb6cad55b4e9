"""Dimension against n. An estimate that is still rising at the full n has not settled."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from dimflow.analyses.intervals import STILL_RISING
from dimflow.analyses.measure import cells, measure, refuse_endless
from dimflow.analyses.shown import shown
from dimflow.core.errors import InputError, count
from dimflow.inputs import Sampling, as_sample
from dimflow.sampling.sample import Sample

# Every dataset is measured at 125, 250, 500, ..., so that any two can be compared at a common n.
SMALLEST = 125


@shown("sample_size")
class SampleSize(NamedTuple):
    summary: pd.DataFrame
    curve: pd.DataFrame


def _part(sample: Sample, n: int, random: np.random.Generator) -> Sample:
    """A series is cut to a shorter stretch: scattered points of it would also lie further apart in time."""
    if sample.order != "series":
        return replace(sample.drawn(n, random), queries=sample.queries)
    first = random.integers(len(sample.rows) - n + 1)
    return replace(sample, rows=sample.rows[first : first + n], searched=None)


def sample_size_curve(
    X: Any,
    estimators: str | Iterable[str] = "mle",
    k: int = 20,
    *,
    draws: int = 5,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> SampleSize:
    """The estimate on subsets of rising size, and its gain from half of the data to all of it."""
    sample, wanted = as_sample(X, trials, **sampling), cells(estimators, k)
    refuse_endless(sample, 2 * count("draws", draws))
    sample = sample.for_subsets(k)
    total, random = len(sample.rows), sample.random("sample size")
    excluded = total - sample.most_neighbors
    grid = [SMALLEST << power for power in range((total // SMALLEST).bit_length())]
    sizes = sorted(n for n in {*grid, total // 2, total} if n >= 2 * (k + excluded))
    if total // 2 not in sizes:
        raise InputError(f"{total} points are too few to halve at k = {k}. Use a smaller k, or more data.")
    table, curve, scatter = pd.DataFrame(wanted, columns=["estimator", "k"]), {}, {}
    for n in sizes:
        ids = (
            [measure(_part(sample, n, random), wanted) for _ in range(draws)]
            if n < total
            else [measure(sample, wanted)]
        )
        scatter[n] = np.std(ids, axis=0, ddof=min(1, len(ids) - 1))
        curve[n] = table.assign(
            n=n, id=np.mean(ids, axis=0), low=np.min(ids, axis=0), high=np.max(ids, axis=0)
        )
    gain = curve[total]["id"] / curve[total // 2]["id"] - 1
    # On few points, the mean of the halves is itself unsure by several percent.
    chance = 3 * scatter[total // 2] / np.sqrt(draws) / curve[total // 2]["id"]
    rising = gain > np.maximum(STILL_RISING, chance)
    summary = table.assign(n=total, id=curve[total]["id"], gain_from_half=gain, lower_bound=rising)
    return SampleSize(summary, pd.concat(curve.values(), ignore_index=True))
