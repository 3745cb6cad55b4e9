"""Estimates and neighbours, from Python."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from dimflow.analyses.intervals import half_widths
from dimflow.analyses.measure import cells, measure
from dimflow.arrays import FloatArray, IntArray, unit_rows
from dimflow.errors import InputError, count
from dimflow.estimators import run
from dimflow.estimators.catalog import DEFAULT_ESTIMATORS, DEFAULT_K, ESTIMATORS
from dimflow.inputs import Sampling, as_sample, unpack
from dimflow.search.distinct import first_occurrences
from dimflow.search.exact import nearest

if TYPE_CHECKING:
    import pandas as pd


def neighbors(
    X: Any, k: int, *, metric: str = "euclidean", threads: int | None = None, device: Any = "auto"
) -> tuple[FloatArray, IntArray]:
    """Exact distances to, and indices of, each row's k nearest other rows: both n x k, nearest first.

    A repeated row is its twin's neighbour, at distance 0. With `metric="cosine"`, rows are normalised first.
    """
    if metric not in ("euclidean", "cosine"):
        raise InputError(f"metric must be 'euclidean' or 'cosine', not {metric!r}.")
    points = unpack(X)[0]
    distances, indices = nearest(
        unit_rows(points) if metric == "cosine" else points, count("k", k), threads=threads, device=device
    )
    return distances, indices.astype(np.int64, copy=False)


def estimate_rows(
    X: Any, estimators: str | Iterable[str], k: int | Iterable[int], interval: bool, **sampling: Any
) -> list[dict[str, Any]]:
    wanted = cells(estimators, k)
    sample = as_sample(X, **sampling)
    facts = {"n": len(sample.rows), "duplicates": sample.facts["duplicates"]}
    if "stride" in sample.facts:
        facts |= {"stride": sample.facts["stride"], "theiler_window": sample.window}
    if sample.queries:
        facts["queries"] = min(sample.queries, len(sample.rows))
    reaches = half_widths(sample, wanted)[0] if interval else None
    return [
        {"estimator": name, "k": size, "id": float(value)}
        | ({} if reaches is None else {"ci_low": value - reaches[at], "ci_high": value + reaches[at]})
        | facts
        for at, ((name, size), value) in enumerate(zip(wanted, measure(sample, wanted), strict=True))
    ]


def estimate(
    X: Any,
    estimators: str | Iterable[str] = DEFAULT_ESTIMATORS,
    k: int | Iterable[int] = DEFAULT_K,
    *,
    interval: bool = False,
    trials: bool = False,
    **sampling: Unpack[Sampling],
) -> "pd.DataFrame":
    """The intrinsic dimension of the rows of X: one table row for each estimator and k, from one search.

    Repeated rows count once; `n` is the number of points used and `duplicates` the number of repeats.
    `interval` adds 95% limits for sampling error. `temporal="auto"` takes the rows as consecutive times,
    and adds the `theiler_window` and `stride` that it chose. `trials` takes trials x time x units.
    """
    import pandas as pd

    table = pd.DataFrame(estimate_rows(X, estimators, k, interval, trials=trials, **sampling))
    return table.astype({"k": "Int64"}) if table["k"].isna().any() else table


def local_estimates(
    X: Any, estimator: str = "mle", k: int = 20, *, threads: int | None = None, device: Any = "auto"
) -> FloatArray:
    """The estimate at each row of X. Repeated rows share one value."""
    [(name, _)], sample = cells(estimator, k), as_sample(X, temporal="none", threads=threads, device=device)
    [local] = run.local_dimensions(ESTIMATORS[name].module, sample.neighbors(k), [k], threads)
    run.require_finite(name, k, local, local)
    return local[np.searchsorted(sample.rows, first_occurrences(sample.points))]
