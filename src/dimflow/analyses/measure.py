"""Several estimators on one sample, from one search."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np

from dimflow.core.arrays import FloatArray
from dimflow.core.errors import InputError, count
from dimflow.estimators.catalog import ESTIMATORS, checked_name, ks_for
from dimflow.estimators.run import dimensions
from dimflow.sampling.sample import Sample

Cell = tuple[str, int | None]
# Distances x points that one request may ask for, in all: some hours of one core.
MOST_WORK = 1e15


def several(name: str, value: Any) -> list[Any]:
    values = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if not values:
        raise InputError(f"{name} is empty. Give at least one.")
    return values


def cells(estimators: str | Iterable[str], k: int | Iterable[int]) -> list[Cell]:
    ks = list(dict.fromkeys(count("k", value) for value in several("k", k)))
    names = dict.fromkeys(checked_name(str(name), ks) for name in several("estimators", estimators))
    return [(name, size) for name in names for size in ks_for(name, ks)]


def measure(sample: Sample, wanted: list[Cell]) -> FloatArray:
    near = sample.neighbors(max(k or 2 for _, k in wanted))
    by_name = [(name, [k for _, k in group]) for name, group in groupby(wanted, key=lambda cell: cell[0])]
    return np.concatenate(
        [dimensions(ESTIMATORS[name].module, name, near, ks, sample.threads) for name, ks in by_name]
    )


def refuse_endless(sample: Sample, searches: float) -> None:
    """Before resampling: refuse at once what would never finish."""
    n = len(sample.rows)
    work = searches * (min(sample.queries or n, n) * n * max(sample.points.shape[1], 64) + 1e9)
    if work > MOST_WORK:
        raise InputError(
            f"{searches:,.0f} searches of {n:,} points come to {work:.0e} operations, over the limit of "
            f"{MOST_WORK:.0e}. Set 'queries', or ask for fewer resamples."
        )
